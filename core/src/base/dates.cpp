#include "skewfit/dates.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/date_text.hpp"
#include "base/date_values.hpp"
#include "base/input_error.hpp"
#include "base/numbers.hpp"

namespace skewfit {
namespace {

// About 27,000 years, which is within the range of std::chrono::year.
constexpr double max_calendar_days = 1e7;

std::string format_utc_offset(std::int32_t seconds) {
  if (seconds == 0) return "Z";
  const std::int32_t minutes = std::abs(seconds) / 60;
  return fmt::format("{}{:02}:{:02}", seconds < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

bool is_midnight(const Column& dates, std::size_t row) {
  return std::fmod(get_microseconds(dates, row, Clock::local), microseconds_per_day) == 0;
}

}  // namespace

DateOrder parse_date_order(std::string_view name) {
  if (name.empty()) return DateOrder::automatic;
  const std::vector<std::string> names{"dmy", "mdy", "ymd"};
  return static_cast<DateOrder>(require_name_index("date_order", name, names) + 1);
}

Column infer_dates(const Column& text, DateOrder order) {
  if (text.levels().empty()) return text;
  const ParsedDates parsed = parse_dates(text.levels(), DateFormats::distinctive, order);
  if (parsed.status == ParsedDates::Status::invalid) return text;
  if (parsed.status == ParsedDates::Status::ambiguous) return text.with_ambiguous_dates();
  return expand_level_dates(text, parsed.dates).with_source(text);
}

std::optional<double> parse_date(std::string_view text) {
  const std::string cell(text);
  const ParsedDates parsed = parse_dates({&cell, 1}, DateFormats::distinctive);
  if (parsed.status != ParsedDates::Status::valid) return std::nullopt;
  return parsed.dates[0].seconds / seconds_per_day;
}

Column convert_date_counts(const Array<double>& counts, double epoch, double units_per_day) {
  constexpr double milliseconds_per_day = 1000 * seconds_per_day;
  Vector days(counts.size());
  std::ranges::transform(counts, days.begin(), [&](double count) {
    const double milliseconds = std::round(count * (milliseconds_per_day / units_per_day));
    return (milliseconds + epoch * milliseconds_per_day) / 1000 / seconds_per_day;
  });
  return Column::date(std::move(days)).with_source(Column::numeric(counts));
}

double get_microseconds(const Column& dates, std::size_t row, Clock clock) {
  const double value = dates.values()[row];
  const double days = dates.date_unit() == DateUnit::days ? value : value / seconds_per_day;
  const bool has_offset = clock == Clock::local && !dates.utc_offsets().empty();
  // A double resolves less than a microsecond only near 1970, so whole seconds are restored first.
  const double seconds = days * seconds_per_day;
  const double whole_seconds = std::round(seconds);
  const double fraction = whole_seconds / seconds_per_day == days ? 0 : seconds - whole_seconds;
  return (whole_seconds + (has_offset ? dates.utc_offsets()[row] : 0)) * microseconds_per_second +
         std::round(fraction * microseconds_per_second);
}

Vector list_microseconds(const Column& dates, Clock clock) {
  Vector microseconds(dates.size());
  for (std::size_t row = 0; row < dates.size(); ++row) {
    microseconds[row] = get_microseconds(dates, row, clock);
  }
  return microseconds;
}

Column convert_date_unit(const Column& dates, DateUnit unit) {
  if (dates.date_unit() == unit) return dates;
  Vector counts(dates.size());
  for (std::size_t row = 0; row < counts.size(); ++row) {
    counts[row] = unit == DateUnit::days
                      ? dates.values()[row] / seconds_per_day
                      : get_microseconds(dates, row, Clock::utc) / microseconds_per_second;
  }
  return Column::date(std::move(counts), unit, dates.utc_offsets());
}

bool has_time_of_day(const Column& dates) {
  for (std::size_t row = 0; row < dates.size(); ++row) {
    if (!dates.is_missing(row) && !is_midnight(dates, row)) return true;
  }
  return false;
}

std::string format_date_time(const Column& dates, std::size_t row) {
  const double microseconds = get_microseconds(dates, row, Clock::local);
  if (!(std::abs(microseconds) < max_calendar_days * microseconds_per_day)) {
    return fmt::format("{}", dates.values()[row]);
  }
  const std::chrono::sys_time<std::chrono::microseconds> time{
      std::chrono::microseconds(static_cast<std::int64_t>(microseconds))};
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  std::string text =
      fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                  clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  if (clock.subseconds().count() != 0) text += fmt::format(".{:06}", clock.subseconds().count());
  if (!dates.utc_offsets().empty()) text += format_utc_offset(dates.utc_offsets()[row]);
  return text;
}

std::string format_date(const Column& dates, std::size_t row) {
  const std::string text = format_date_time(dates, row);
  return is_midnight(dates, row) ? text.substr(0, text.find('T')) : text;
}

}  // namespace skewfit
