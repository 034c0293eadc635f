#include "io/stored_dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <regex>

#include "base/input_error.hpp"
#include "skewfit/dates.hpp"

namespace skewfit::io {
namespace {

constexpr double milliseconds_per_day = 1000 * seconds_per_day;

// Days since 1970-01-01.
constexpr double count_days(int year, int month, int day) {
  return static_cast<double>(
      std::chrono::sys_days(std::chrono::year(year) / month / day).time_since_epoch().count());
}

constexpr int epoch_year = 1960;
constexpr double epoch = count_days(epoch_year, 1, 1);

bool matches_format(std::string_view display_format, const std::regex& pattern) {
  return std::regex_match(display_format.begin(), display_format.end(), pattern);
}

// Matches any of `names`, with an optional width and number of decimals, as in "DATETIME20.3".
std::regex compile_format_pattern(std::string_view names) {
  return std::regex(fmt::format(R"(({})\d*\.?\d*)", names), std::regex::icase);
}

double remove_leap_seconds(double milliseconds) {
  // The year and month that began directly after each leap second (IERS Bulletin C).
  static constexpr std::array months = {197207, 197301, 197401, 197501, 197601, 197701, 197801,
                                        197901, 198001, 198107, 198207, 198307, 198507, 198801,
                                        199001, 199101, 199207, 199307, 199407, 199601, 199707,
                                        199901, 200601, 200901, 201207, 201507, 201701};
  for (const int month : months) {
    const double start = (count_days(month / 100, month % 100, 1) - epoch) * milliseconds_per_day;
    if (milliseconds >= start + 1000) milliseconds -= 1000;
  }
  return milliseconds;
}

double find_period_start(double count, int periods_per_year, int first_year) {
  constexpr int weeks_per_year = 52;
  constexpr double max_year = 9999;
  if (std::isnan(count)) return count;
  const double years = std::floor(count / periods_per_year);
  if (!(std::abs(first_year + years) <= max_year)) {
    throw_input_error("{} is out of range for the variable's date format", count);
  }
  const int year = first_year + static_cast<int>(years);
  const auto period = static_cast<int>(count - years * periods_per_year);
  return periods_per_year == weeks_per_year
             ? count_days(year, 1, 1) + 7 * period
             : count_days(year, 1 + period * 12 / periods_per_year, 1);
}

template <class Function>
std::vector<double> transform_counts(const Array<double>& counts, const Function& function) {
  std::vector<double> transformed(counts.size());
  std::ranges::transform(counts, transformed.begin(), function);
  return transformed;
}

Column decode_periods(const Array<double>& counts, int periods_per_year, int first_year) {
  const auto to_days = [&](double x) { return find_period_start(x, periods_per_year, first_year); };
  return Column::date(transform_counts(counts, to_days)).with_source(Column::numeric(counts));
}

}  // namespace

std::optional<DateEncoding> parse_stata_format(std::string_view display_format) {
  if (!display_format.starts_with('%')) return std::nullopt;
  display_format.remove_prefix(display_format.starts_with("%-") ? 2 : 1);
  if (display_format.starts_with('d')) return DateEncoding::days;  // %td before Stata 10
  using enum DateEncoding;
  for (const auto& [prefix, encoding] : {std::pair{"td", days},
                                         {"tc", milliseconds},
                                         {"tC", milliseconds_with_leap_seconds},
                                         {"tw", weeks},
                                         {"tm", months},
                                         {"tq", quarters},
                                         {"th", half_years},
                                         {"ty", calendar_years}}) {
    if (display_format.starts_with(prefix)) return encoding;
  }
  return std::nullopt;
}

std::optional<DateEncoding> parse_spss_format(std::string_view display_format) {
  static const std::regex dates =
      compile_format_pattern("[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR");
  if (matches_format(display_format, dates)) return DateEncoding::seconds_since_1582;
  return std::nullopt;
}

std::optional<DateEncoding> parse_sas_format(std::string_view display_format) {
  // A final B, C, D, N, P or S selects the separator.
  static const std::regex dates = compile_format_pattern(
      "DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|YEAR|YYMON|MINGUO|NENGO|"
      "(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|"
      "(B|E|IS)8601DA|NLDATE[A-Z]*|EURDF(DD|DE|DN|DWN|MN|MY|WDX|WKX)");
  static const std::regex date_times = compile_format_pattern(
      "DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(D[NTXZ]|LX)|"
      "NLDATM[A-Z]*|EURDFDT");
  if (matches_format(display_format, dates)) return DateEncoding::days;
  if (matches_format(display_format, date_times)) return DateEncoding::seconds;
  return std::nullopt;
}

Column decode_dates(const Array<double>& counts, DateEncoding encoding) {
  switch (encoding) {
    case DateEncoding::days:
      return convert_date_counts(counts, epoch, 1);
    case DateEncoding::seconds:
      return convert_date_counts(counts, epoch, seconds_per_day);
    case DateEncoding::milliseconds:
      return convert_date_counts(counts, epoch, milliseconds_per_day);
    case DateEncoding::milliseconds_with_leap_seconds:
      return decode_dates(transform_counts(counts, remove_leap_seconds), DateEncoding::milliseconds)
          .with_source(Column::numeric(counts));
    case DateEncoding::seconds_since_1582:
      return convert_date_counts(counts, count_days(1582, 10, 14), seconds_per_day);
    case DateEncoding::weeks:
      return decode_periods(counts, 52, epoch_year);
    case DateEncoding::months:
      return decode_periods(counts, 12, epoch_year);
    case DateEncoding::quarters:
      return decode_periods(counts, 4, epoch_year);
    case DateEncoding::half_years:
      return decode_periods(counts, 2, epoch_year);
    case DateEncoding::calendar_years:
      break;
  }
  return decode_periods(counts, 1, 0);
}

}  // namespace skewfit::io
