#include "models/choice/selected_means.hpp"

#include <algorithm>
#include <cmath>

#include "models/choice/chain_rule.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

SelectedMeans::SelectedMeans(const Regime& regime, ConstSpan parameters)
    : copula_(*regime.copula),
      coordinate_(copula_.has_parameter() ? apply_link(regime.get_theta_link(), parameters.back())
                                          : 0) {
  // Log odds of 550 leave out less than 1e-12 of the mean of a tail with an index above 1.06.
  constexpr double max_abscissa = 7;
  TileBuffer lower;
  TileBuffer upper;
  for (std::size_t i = 0; i < tile_rows; ++i) {
    const double s = max_abscissa * (2 * static_cast<double>(i) / (tile_rows - 1) - 1);
    odds_[i] = std::sinh(s);
    lower[i] = -std::log1p(std::exp(-odds_[i]));
    upper[i] = -std::log1p(std::exp(odds_[i]));
    weights_[i] = std::exp(lower[i] + upper[i]) * std::cosh(s);
  }
  KernelPlan plan{.row_count = tile_rows};
  std::copy_n(parameters.begin(), regime.family->info().size() - 1, plan.shared.begin() + 1);
  regime.family->make_kernel(plan)->quantile({lower, upper}, {}, errors_);
  if (!std::isfinite(regime.family->mean(plan.shared))) errors_.fill(not_a_number);
}

double SelectedMeans::compute_conditional_mean(double side, double odds_against) const {
  TileBuffer shared;
  shared.fill(odds_against);
  Tile tile;
  copula_.compute_derivatives(shared, odds_, coordinate_, tile);
  shared.fill(side);
  odds_to_log_tail(shared, 0, tile);
  arrays::exp(tile.value, tile.value);
  arrays::multiply(tile.value, weights_, tile.value);
  return arrays::dot(tile.value, errors_) / arrays::sum(tile.value);
}

}  // namespace skewfit
