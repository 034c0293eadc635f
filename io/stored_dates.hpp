#pragma once

#include <optional>
#include <string_view>

#include "skewfit/table.hpp"

// Stata, SPSS and SAS store a date as a number, and only its display format says so.
namespace skewfit::io {

/// What the number counts. Each counts from the start of 1960, unless stated otherwise.
enum class DateEncoding {
  days,
  seconds,
  milliseconds,
  milliseconds_with_leap_seconds,
  seconds_since_1582,  ///< from 1582-10-14, as in SPSS
  weeks,               ///< 52 in each year; the last one has 8 or 9 days
  months,
  quarters,
  half_years,
  calendar_years,  ///< 2021 is the year 2021
};

/// Each is unset unless `display_format` shows a date. Times of day and durations are not dates.
std::optional<DateEncoding> parse_stata_format(std::string_view display_format);
std::optional<DateEncoding> parse_spss_format(std::string_view display_format);
std::optional<DateEncoding> parse_sas_format(std::string_view display_format);

/// A date column. A period, such as a month, becomes its first day.
Column decode_dates(const Array<double>& counts, DateEncoding encoding);

}  // namespace skewfit::io
