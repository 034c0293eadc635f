#include "inference/cell_keys.hpp"

#include <algorithm>

#include "formula/levels.hpp"
#include "skewfit/dates.hpp"

namespace skewfit {
namespace {

// Whole milliseconds are the same whichever unit the dates count.
Array<double> count_milliseconds(const Column& dates) {
  const double factor = dates.date_unit() == DateUnit::days ? 1000 * seconds_per_day : 1000;
  std::vector<double> milliseconds(dates.size());
  std::ranges::transform(dates.values(), milliseconds.begin(),
                         [&](double count) { return std::round(count * factor); });
  return milliseconds;
}

}  // namespace

CellKeys::CellKeys(const Column& column) : values_(column.values()), codes_(column.codes()) {
  if (column.is_date()) values_ = count_milliseconds(column);
  if (!column.is_factor()) return;
  level_keys_.push_back(missing_key);
  for (const std::string& level : column.levels()) {
    const std::optional<double> number = notation::parse_level_number(level);
    level_keys_.push_back(number ? get_number_key(*number) : hash_text(level));
  }
}

}  // namespace skewfit
