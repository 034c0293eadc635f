#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "skewfit/table.hpp"

// Date columns from text and from stored counts, and dates as text.
namespace skewfit {

inline constexpr double seconds_per_day = 86'400;

/// The order of the fields in text such as "03/04/2021". `automatic` takes the only order that
/// makes every cell of a column a date.
enum class DateOrder { automatic, day_month_year, month_day_year, year_month_day };

/// Reads the option `date_order`: "dmy", "mdy", "ymd" or, for `automatic`, "".
DateOrder parse_date_order(std::string_view name);

/// A date column if every cell of `text` is blank or a date with a day, such as "2021-03-04",
/// "2021-03-04T10:30:00+01:00", "25/03/2021" or "4 Mar 2021". Otherwise `text` itself, marked with
/// `has_ambiguous_dates` if only the order of the fields is ambiguous. An interface calls this on
/// all text that was not declared to be a factor.
Column infer_dates(const Column& text, DateOrder order = DateOrder::automatic);

/// The days since 1970-01-01 UTC of one date. Nothing if `text` is no date, or is ambiguous.
std::optional<double> parse_date(std::string_view text);

/// A date column, rounded to milliseconds, from `counts` since the day `epoch`, which is itself
/// counted from 1970-01-01. Stata's %tc has `epoch` -3653 and `units_per_day` 86,400,000.
Column convert_date_counts(const Array<double>& counts, double epoch, double units_per_day);

/// A row of a date column in ISO 8601, in the column's time zone: "2021-03-04" at midnight, and
/// otherwise "2021-03-04T10:30:00", with any microseconds and UTC offset.
std::string format_date(const Column& dates, std::size_t row);

}  // namespace skewfit
