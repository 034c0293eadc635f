#include "fit/subsample.hpp"

#include <algorithm>
#include <array>

namespace skewfit {
namespace {

constexpr std::size_t extremes_per_side = 32;

std::size_t get_stratum_start(std::size_t i, std::size_t rows, std::size_t size) {
  return i * rows / size;
}

}  // namespace

std::vector<std::size_t> draw_stratified_rows(std::size_t rows, std::size_t size) {
  std::vector<std::size_t> taken(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t first = get_stratum_start(i, rows, size);
    taken[i] = first + RandomStream({}, i).draw_index(get_stratum_start(i + 1, rows, size) - first);
  }
  return taken;
}

Regression make_weighted_subsample(const Regression& model, ConstSpan residuals, std::size_t size) {
  const auto cut = [&](auto order) {
    std::array<double, extremes_per_side + 1> extremes{};
    std::ranges::partial_sort_copy(residuals, extremes, order);
    return extremes.back();
  };
  const Interval ordinary{cut(std::less()), cut(std::greater())};

  const ConstSpan all_counts = model.get_predictor_model().get_counts();
  const std::vector<std::size_t> chosen = draw_stratified_rows(residuals.size(), size);
  std::vector<std::size_t> rows;
  Vector counts;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t first = get_stratum_start(i, residuals.size(), size);
    const std::size_t end = get_stratum_start(i + 1, residuals.size(), size);
    for (std::size_t row = first; row < end; ++row) {
      const bool is_ordinary = ordinary.contains(residuals[row]);
      if (is_ordinary && row != chosen[i]) continue;
      rows.push_back(row);
      counts.push_back((all_counts.empty() ? 1 : all_counts[row]) *
                       static_cast<double>(is_ordinary ? end - first : 1));
    }
  }
  return model.select_rows(rows, std::move(counts));
}

bool has_levels(const Predictor& predictor) {
  return !predictor.coded.empty() ||
         std::ranges::any_of(predictor.dense, [](const auto& c) { return !c.codes.empty(); });
}

}  // namespace skewfit
