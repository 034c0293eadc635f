#include "base/date_text.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "base/input_error.hpp"
#include "base/numbers.hpp"
#include "base/string_utils.hpp"
#include "base/unicode.hpp"

namespace skewfit {
namespace {

using Status = ParsedDates::Status;

// No date is longer, so that long text is rejected without being copied.
constexpr std::size_t max_date_length = 64;
// POSIX's rule for a year of two digits: 69 is 1969, and 68 is 2068.
constexpr int first_two_digit_year = 1969;

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});

constexpr std::string_view digits = "0123456789";

class Scanner {
 public:
  explicit Scanner(std::string_view text) : remaining_(text) {}

  bool is_at_end() const { return remaining_.empty(); }

  bool consume(std::string_view prefix) {
    if (!remaining_.starts_with(prefix)) return false;
    remaining_.remove_prefix(prefix.size());
    return true;
  }

  // The longest run, up to `max_length`, of the given characters.
  std::string_view consume_run(std::string_view characters,
                               std::size_t max_length = max_date_length) {
    const std::string_view run =
        remaining_.substr(0, std::min(remaining_.find_first_not_of(characters), max_length));
    remaining_.remove_prefix(run.size());
    return run;
  }

  // A number of one or two digits, up to `max_value`.
  std::optional<int> consume_number(int max_value) {
    const std::optional<double> number = parse_double(consume_run(digits, 2));
    if (!number || *number > max_value) return std::nullopt;
    return static_cast<int>(*number);
  }

 private:
  std::string_view remaining_;
};

// --- The time of day ---

struct TimeOfDay {
  double seconds = 0;
  std::optional<std::int32_t> utc_offset;
};

// "z", "utc", "+01:00", "-0500" or "+01".
std::optional<std::int32_t> scan_utc_offset(Scanner& scanner) {
  if (scanner.consume("z") || scanner.consume("utc") || scanner.consume("gmt")) return 0;
  const int sign = scanner.consume("+") ? 1 : scanner.consume("-") ? -1 : 0;
  const std::optional<int> hours = scanner.consume_number(23);
  scanner.consume(":");
  const std::optional<int> minutes = scanner.is_at_end() ? 0 : scanner.consume_number(59);
  if (sign == 0 || !hours || !minutes) return std::nullopt;
  return sign * (*hours * 3600 + *minutes * 60);
}

// "10:30", "10:30:05.25" or "9:30 pm", with an optional UTC offset.
std::optional<TimeOfDay> parse_time_of_day(std::string_view text) {
  Scanner scanner(text);
  std::optional<int> hours = scanner.consume_number(24);
  if (!hours || !scanner.consume(":")) return std::nullopt;
  const std::optional<int> minutes = scanner.consume_number(59);
  const std::optional<double> seconds =
      scanner.consume(":") ? parse_double(scanner.consume_run("0123456789.")) : 0.0;
  if (!minutes || !seconds || *seconds >= 61) return std::nullopt;

  scanner.consume(" ");
  if (const bool is_pm = scanner.consume("pm"); is_pm || scanner.consume("am")) {
    if (*hours > 12) return std::nullopt;
    hours = *hours % 12 + (is_pm ? 12 : 0);
    scanner.consume(" ");
  }
  TimeOfDay time{.seconds = *hours * 3600 + *minutes * 60 + *seconds};
  if (scanner.is_at_end()) return time;
  time.utc_offset = scan_utc_offset(scanner);
  if (!time.utc_offset || !scanner.is_at_end()) return std::nullopt;
  return time;
}

// --- The calendar date ---

struct Field {
  int value = 0;
  std::size_t digit_count = 0;  // 0 for the name of a month

  bool is_month_name() const { return digit_count == 0; }
  bool is_full_year() const { return digit_count == 4; }
};

// A date whose fields have no roles yet.
struct DateFields {
  std::array<Field, 3> fields;
  bool is_distinctive = true;
  bool needs_order = false;  // distinctive only if the user has given an order
  TimeOfDay time;
};

std::optional<Field> scan_field(Scanner& scanner) {
  if (const std::string_view run = scanner.consume_run(digits, 8); !run.empty()) {
    return Field{static_cast<int>(parse_double(run).value_or(0)), run.size()};
  }
  const std::string_view word = scanner.consume_run("abcdefghijklmnopqrstuvwxyz");
  const auto month = std::ranges::find_if(
      month_names, [&](std::string_view name) { return name.starts_with(word); });
  if (word.size() < 3 || month == month_names.end()) return std::nullopt;
  return Field{static_cast<int>(month - month_names.begin()) + 1, 0};
}

DateFields make_indistinct_date(int year, int month, int day = 1) {
  return {.fields = {{{year, 4}, {month, 2}, {day, 2}}}, .is_distinctive = false};
}

// "2021", "202103", "20210304", "2021q1", "2021m3", "2021-03", "03/2021" or "mar 2021".
std::optional<DateFields> scan_short_date(Scanner scanner) {
  const std::optional<Field> first = scan_field(scanner);
  if (!first) return std::nullopt;
  const int value = first->value;
  if (scanner.is_at_end()) {
    if (first->is_full_year()) return make_indistinct_date(value, 1);
    if (first->digit_count == 6) return make_indistinct_date(value / 100, value % 100);
    if (first->digit_count != 8) return std::nullopt;
    return make_indistinct_date(value / 10'000, value / 100 % 100, value % 100);
  }
  scanner.consume_run("-/ ", 1);
  const bool is_quarter = scanner.consume("q");
  if (!is_quarter) scanner.consume("m");
  const std::optional<Field> second = scan_field(scanner);
  if (!second || !scanner.is_at_end()) return std::nullopt;
  if (first->is_full_year() && second->digit_count <= 2) {
    return make_indistinct_date(value, is_quarter ? 3 * second->value - 2 : second->value);
  }
  if (is_quarter || !second->is_full_year() || first->digit_count > 2) return std::nullopt;
  return make_indistinct_date(second->value, value);
}

std::optional<DateFields> scan_three_fields(std::string_view text) {
  Scanner scanner(text);
  DateFields date;
  std::array<std::string_view, 3> separators;
  for (std::size_t i = 0; i < date.fields.size(); ++i) {
    const std::optional<Field> field = scan_field(scanner);
    if (!field) return std::nullopt;
    date.fields[i] = *field;
    separators[i] = scanner.consume_run("-/., ", 2);
  }
  if (!scanner.is_at_end() || !separators[2].empty()) return std::nullopt;
  if (std::ranges::any_of(date.fields, &Field::is_month_name)) return date;
  if (separators[0] != separators[1]) return std::nullopt;
  // "1.2.10" and "10-11-12" are as likely to be codes.
  date.needs_order =
      separators[0] != "/" && std::ranges::none_of(date.fields, &Field::is_full_year);
  return date;
}

std::optional<DateFields> split_date(std::string_view original) {
  if (original.size() > max_date_length || !is_ascii(original) ||
      original.find_first_of(digits) == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string folded = fold_case(original);
  std::string_view text = folded;

  TimeOfDay time;
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    const std::size_t separator = text.find_last_of("t ", colon);
    if (separator == std::string_view::npos) return std::nullopt;
    const std::optional<TimeOfDay> parsed = parse_time_of_day(text.substr(separator + 1));
    if (!parsed) return std::nullopt;
    time = *parsed;
    text = text.substr(0, separator);
    text = text.substr(0, text.find_last_not_of(", ") + 1);
  }
  std::optional<DateFields> date = scan_three_fields(text);
  if (!date) date = scan_short_date(Scanner(text));
  if (date) date->time = time;
  return date;
}

// A year of four digits or a month's name may determine the field order, overriding `order`.
DateOrder resolve_order(const std::array<Field, 3>& fields, DateOrder order, bool is_given) {
  if (fields[0].is_full_year()) return DateOrder::year_month_day;
  if (fields[0].is_month_name()) return DateOrder::month_day_year;
  const bool starts_with_year =
      is_given && order == DateOrder::year_month_day && !fields[2].is_full_year();
  return fields[1].is_month_name() && !starts_with_year ? DateOrder::day_month_year : order;
}

std::optional<ParsedDate> assemble_date(const DateFields& date, DateOrder order) {
  const auto& [first, second, third] = date.fields;
  const auto [year, month, day] =
      order == DateOrder::day_month_year   ? std::array{third, second, first}
      : order == DateOrder::month_day_year ? std::array{third, first, second}
                                           : date.fields;
  if ((year.digit_count != 2 && !year.is_full_year()) || month.digit_count > 2 ||
      day.is_month_name() || day.digit_count > 2) {
    return std::nullopt;
  }
  const int full_year =
      year.is_full_year()
          ? year.value
          : first_two_digit_year + (year.value + 100 - first_two_digit_year % 100) % 100;
  const auto calendar_date = std::chrono::year(full_year) / month.value / day.value;
  if (!calendar_date.ok()) return std::nullopt;
  const auto days = std::chrono::sys_days(calendar_date).time_since_epoch().count();
  return ParsedDate{days * seconds_per_day - date.time.utc_offset.value_or(0) + date.time.seconds,
                    date.time.utc_offset};
}

// Blank texts have no fields.
using SplitDates = std::vector<std::optional<DateFields>>;

ParsedDates assemble_dates(const SplitDates& split, DateOrder order, bool is_given) {
  ParsedDates parsed;
  parsed.dates.reserve(split.size());
  for (const std::optional<DateFields>& fields : split) {
    const std::optional<ParsedDate> date =
        fields ? assemble_date(*fields, resolve_order(fields->fields, order, is_given))
               : ParsedDate{not_a_number};
    if (!date) return {.status = Status::invalid, .failed_index = parsed.dates.size()};
    parsed.dates.push_back(*date);
  }
  return parsed;
}

// The result of the orders that are valid for every date, if they all agree.
ParsedDates assemble_dates_in_any_order(const SplitDates& split) {
  ParsedDates best{.status = Status::invalid};
  for (const DateOrder order :
       {DateOrder::day_month_year, DateOrder::month_day_year, DateOrder::year_month_day}) {
    ParsedDates parsed = assemble_dates(split, order, false);
    if (best.status == Status::invalid) {
      if (parsed.status == Status::valid || parsed.failed_index > best.failed_index) {
        best = std::move(parsed);
      }
      continue;
    }
    for (std::size_t i = 0; i < parsed.dates.size(); ++i) {
      if (split[i] && parsed.dates[i] != best.dates[i]) {
        return {.status = Status::ambiguous, .failed_index = i};
      }
    }
  }
  return best;
}

}  // namespace

ParsedDates parse_dates(std::span<const std::string> texts, DateFormats formats, DateOrder order) {
  const auto is_accepted = [&](const DateFields& date) {
    return formats == DateFormats::all ||
           (date.is_distinctive && (!date.needs_order || order != DateOrder::automatic));
  };
  SplitDates split;
  for (const std::string& text : texts) {
    const std::string_view cell = trim_whitespace(text);
    const std::optional<DateFields>& fields = split.emplace_back(split_date(cell));
    if (!cell.empty() && !(fields && is_accepted(*fields))) {
      return {.status = Status::invalid, .failed_index = split.size() - 1};
    }
  }
  if (std::ranges::count(split, true, &std::optional<DateFields>::has_value) == 0 &&
      !texts.empty()) {
    return {.status = Status::invalid};
  }
  return order == DateOrder::automatic ? assemble_dates_in_any_order(split)
                                       : assemble_dates(split, order, true);
}

bool has_distinctive_date(std::span<const std::string> texts) {
  return std::ranges::any_of(texts, [](const std::string& text) {
    return parse_dates({&text, 1}, DateFormats::distinctive).status != Status::invalid;
  });
}

Column require_dates(const Column& text, std::string_view name) {
  const ParsedDates parsed = parse_dates(text.levels(), DateFormats::all);
  if (parsed.status == Status::valid) return expand_level_dates(text, parsed.dates);
  const std::string& level = text.levels()[parsed.failed_index];
  const std::string subject =
      level == name ? fmt::format("\"{}\"", level) : fmt::format("\"{}\" in '{}'", level, name);
  if (parsed.status == Status::invalid) {
    throw_input_error(
        "{} is not a date, or not in the format of the others; write dates as 2021-03-04", subject);
  }
  throw_input_error(
      "the order of day and month is ambiguous for the date {}; {}write dates as 2021-03-04",
      subject, level == name ? "" : "set date_order (--date-order) to 'dmy', 'mdy' or 'ymd', or ");
}

Column expand_level_dates(const Column& factor, std::span<const ParsedDate> level_dates) {
  const bool has_offsets = std::ranges::any_of(
      level_dates, [](const ParsedDate& date) { return date.utc_offset.has_value(); });
  Vector days(factor.size(), not_a_number);
  std::vector<std::int32_t> offsets(has_offsets ? factor.size() : 0);
  for (std::size_t row = 0; row < factor.size(); ++row) {
    const std::int32_t code = factor.codes()[row];
    if (code == Column::missing_code) continue;
    days[row] = level_dates[code].seconds / seconds_per_day;
    if (has_offsets) offsets[row] = level_dates[code].utc_offset.value_or(0);
  }
  return Column::date(std::move(days), DateUnit::days, std::move(offsets));
}

}  // namespace skewfit
