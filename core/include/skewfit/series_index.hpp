#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

// Validation of the times of a series. Every model applies it to its option `index`. A binding
// applies it to times that it holds apart from the columns, such as a pandas index.
namespace skewfit {

struct SeriesIndex {
  /// The name used in messages: "the index 'date'".
  std::string name;
  /// How messages show the time at a position, and that position's row in the user's data.
  std::function<std::string(std::size_t)> label;
  std::function<std::size_t(std::size_t)> row_number = [](std::size_t i) { return i + 1; };
  /// Appended to the error message after the advice to sort the rows.
  std::string hint;
};

/// Throws InputError for times that do not increase.
void check_order(std::span<const double> times, const SeriesIndex& index);

/// Throws InputError for a gap in `times`, in any unit, that are otherwise evenly spaced. A step is
/// long if it exceeds 1.5 times the shortest; long steps are gaps if they are at most a tenth of
/// all steps.
void check_spacing(std::span<const double> times, const SeriesIndex& index);

/// Whether a row label of this text is a date or a period, such as "2024-01-31" or "2024Q1".
bool is_date_label(const std::string& text);

}  // namespace skewfit
