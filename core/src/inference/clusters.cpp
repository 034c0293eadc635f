#include "inference/clusters.hpp"

#include <cmath>
#include <unordered_map>

#include "base/input_error.hpp"
#include "formula/expression.hpp"

namespace skewfit {
namespace {

template <class Key>
Dependence group_rows_by(std::size_t rows, const Key& get_key) {
  std::unordered_map<double, std::int32_t> codes_by_key;
  std::vector<std::int32_t> codes(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const double key = get_key(i);
    const bool repeats = i > 0 && key == get_key(i - 1);
    codes[i] =
        repeats ? codes[i - 1] : codes_by_key.try_emplace(key, codes_by_key.size()).first->second;
  }
  return {.group = std::move(codes), .groups = codes_by_key.size()};
}

}  // namespace

Dependence find_clusters(const Table& rows, const std::string& by) {
  const Column column = Expression::parse(by, rows.names()).evaluate(rows);
  Dependence clusters = group_rows_by(rows.rows(), [&](std::size_t i) {
    if (column.is_missing(i))
      throw_input_error("cluster '{}' is missing in row {}", by, rows.row_number(i));
    return column.is_factor() ? column.codes()[i] : column.values()[i];
  });
  if (clusters.groups < 2)
    throw_input_error("cluster '{}' has one value, but needs at least two", by);
  return clusters;
}

Dependence intersect_clusters(const Dependence& a, const Dependence& b) {
  return group_rows_by(a.group.size(), [&](std::size_t i) {
    return static_cast<double>(a.group[i] * b.groups + b.group[i]);
  });
}

}  // namespace skewfit
