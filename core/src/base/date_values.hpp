#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "skewfit/dates.hpp"

// The values of a date column in a common unit.
namespace skewfit {

inline constexpr double microseconds_per_second = 1e6;
inline constexpr double microseconds_per_day = seconds_per_day * microseconds_per_second;

enum class Clock { utc, local };

/// A row's whole microseconds since 1970-01-01 00:00 on the given clock, or NaN if it is missing.
/// Rounding makes equal times compare equal, whatever their units.
double get_microseconds(const Column& dates, std::size_t row, Clock clock);
std::vector<double> list_microseconds(const Column& dates, Clock clock);

/// Whether any row is at another local time than midnight.
bool has_time_of_day(const Column& dates);

/// Like `format_date`, but with the time of day even at midnight.
std::string format_date_time(const Column& dates, std::size_t row);

/// The same dates, counted in `unit`.
Column convert_date_unit(const Column& dates, DateUnit unit);

}  // namespace skewfit
