#include "api/row_order.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "base/date_text.hpp"
#include "base/date_values.hpp"
#include "base/input_error.hpp"
#include "base/numbers.hpp"
#include "formula/levels.hpp"
#include "skewfit/series_index.hpp"

namespace skewfit {
namespace {

// Parses integers such as 2024, 202401 or 20240131 as dates. Unset unless all are valid.
std::optional<Column> parse_numeric_dates(const Column& numbers) {
  const auto parse = [](const Column& column) -> std::optional<Column> {
    const Column text = notation::as_factor(column, "index");
    const ParsedDates parsed = parse_dates(text.levels(), DateFormats::all);
    if (parsed.status != ParsedDates::Status::valid) return std::nullopt;
    return expand_level_dates(text, parsed.dates);
  };
  if (numbers.size() == 0) return std::nullopt;
  const std::vector<std::size_t> end_rows{0, numbers.size() - 1};
  return parse(numbers.take(end_rows)) ? parse(numbers) : std::nullopt;
}

// The index as dates, parsed if necessary. Unset if it does not hold dates.
std::optional<Column> read_index_dates(const Column& index, std::string_view name) {
  if (index.is_date()) return index;
  if (!index.is_factor()) return parse_numeric_dates(index);
  const Column text = notation::drop_unused_levels(index);
  if (parse_dates(text.levels(), DateFormats::all).status == ParsedDates::Status::invalid) {
    return std::nullopt;
  }
  return require_dates(text, name);
}

std::string format_label(const Column& index, std::size_t row) {
  if (index.is_factor()) return index.levels()[index.codes()[row]];
  return index.is_date() ? format_date(index, row) : fmt::format("{}", index.values()[row]);
}

// `name` is empty for the row labels.
SeriesIndex describe_index(const Table& rows, const Column& index, const std::string& name) {
  SeriesIndex description{.name = name.empty() ? "the index" : fmt::format("the index '{}'", name),
                          .label = [&index](std::size_t row) { return format_label(index, row); },
                          .row_number = [&rows](std::size_t row) { return rows.row_number(row); }};
  for (std::size_t row = 0; row < index.size(); ++row) {
    if (index.is_missing(row)) {
      throw_input_error("{} is missing in row {}", description.name, rows.row_number(row));
    }
  }
  return description;
}

// Bare numbers and periods outside the years 1800 to 2199, such as "4711-2", may be identifiers.
bool are_date_labels(std::span<const std::string> texts) {
  constexpr double first_day = -62'091;
  constexpr double end_day = 84'006;
  if (parse_dates(texts, DateFormats::distinctive).status != ParsedDates::Status::invalid) {
    return true;
  }
  if (notation::parse_level_number(texts.front())) return false;
  const ParsedDates periods = parse_dates(texts, DateFormats::all);
  return periods.status == ParsedDates::Status::valid &&
         std::ranges::all_of(periods.dates, [](const ParsedDate& period) {
           const double day = period.seconds / seconds_per_day;
           return first_day <= day && day < end_day;
         });
}

}  // namespace

bool is_date_label(const std::string& text) { return are_date_labels({&text, 1}); }

bool has_date_labels(const Table& rows) {
  const Column* labels = rows.row_labels();
  if (labels == nullptr) return false;
  return labels->is_date() || (labels->is_factor() && are_date_labels(labels->levels()));
}

void check_series_index(const Table& rows, const std::string& index_name) {
  if (index_name.empty() && !has_date_labels(rows)) return;
  const Column& index = index_name.empty() ? *rows.row_labels() : rows[index_name];
  SeriesIndex description = describe_index(rows, index, index_name);
  const std::optional<Column> dates =
      read_index_dates(index, index_name.empty() ? "index" : index_name);
  if (dates) {
    check_order(dates->values(), description);
    // Intraday data skip nights and weekends, so their spacing is not checked.
    if (!has_time_of_day(*dates))
      check_spacing(list_microseconds(*dates, Clock::local), description);
  } else if (index.is_factor()) {
    description.hint = ", and write dates as 2024-01-31";
    check_order(Vector(index.codes().begin(), index.codes().end()), description);
  } else {
    check_order(index.values(), description);
    check_spacing(index.values(), description);
  }
}

void check_newey_west_order(const Table& rows) {
  if (!has_date_labels(rows)) return;
  const Column& labels = *rows.row_labels();
  const Column dates = labels.is_date() ? labels : require_dates(labels, "index");
  std::vector<std::size_t> run_starts;
  for (std::size_t row = 0; row < dates.size(); ++row) {
    if (row == 0 || dates.values()[row] != dates.values()[row - 1]) run_starts.push_back(row);
  }
  const Table runs = rows.select({}).take(run_starts);
  SeriesIndex description = describe_index(runs, *runs.row_labels(), "");
  description.hint = ", because se = 'newey-west' depends on their order";
  check_order(dates.take(run_starts).values(), description);
}

void check_date_column_order(const Table& rows, RequiredOrder order) {
  std::optional<std::string> unsorted_name;
  for (const std::string& name : rows.names()) {
    if (!rows[name].is_date()) continue;
    Vector dates(rows[name].values().begin(), rows[name].values().end());
    if (std::ranges::any_of(dates, [](double date) { return std::isnan(date); })) continue;
    if (std::ranges::is_sorted(dates) ||
        (order == RequiredOrder::monotonic && std::ranges::is_sorted(dates, std::greater()))) {
      if (!dates.empty() && dates.front() != dates.back()) return;
      continue;
    }
    // Repeated dates are those of a panel, whose rows have no single order in time.
    std::ranges::sort(dates);
    if (!unsorted_name && std::ranges::adjacent_find(dates) == dates.end()) unsorted_name = name;
  }
  if (!unsorted_name) return;
  throw_input_error(
      "{1} depends on the row order, but the dates in '{0}' are not sorted, oldest first; sort the "
      "rows by '{0}' or, if it is not their time index, remove that column or make it a factor",
      *unsorted_name,
      order == RequiredOrder::increasing ? "a time series model" : "se = 'newey-west'");
}

}  // namespace skewfit
