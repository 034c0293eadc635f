#include "skewfit/series_index.hpp"

#include <algorithm>
#include <vector>

#include "base/input_error.hpp"

namespace skewfit {
namespace {

std::string format_step(std::size_t i, const SeriesIndex& index) {
  return fmt::format("row {} has {} after {}", index.row_number(i), index.label(i),
                     index.label(i - 1));
}

}  // namespace

void check_order(std::span<const double> times, const SeriesIndex& index) {
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1]) continue;
    throw_input_error("{} must increase, but {}; sort the rows, oldest first{}", index.name,
                      format_step(i, index), index.hint);
  }
}

// Months differ in length by less than half. Among trading days a fifth of the steps are long.
void check_spacing(std::span<const double> times, const SeriesIndex& index) {
  if (times.size() < 2) return;
  std::vector<double> steps(times.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = times[i + 1] - times[i];
  const auto is_long = [min_step = std::ranges::min(steps)](double step) {
    return step > 1.5 * min_step;
  };
  const auto gap_count = std::ranges::count_if(steps, is_long);
  if (gap_count == 0 || 10 * gap_count > std::ssize(steps)) return;
  throw_input_error(
      "{} is evenly spaced, but {}, and a series cannot have a gap; fit the rows on one side of it "
      "or, if no value is missing there, leave out the index",
      index.name, format_step(std::ranges::find_if(steps, is_long) - steps.begin() + 1, index));
}

}  // namespace skewfit
