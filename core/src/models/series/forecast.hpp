#pragma once

#include "models/series/forecast_process.hpp"
#include "skewfit/predict.hpp"
#include "skewfit/series.hpp"

// The first step is exact, and later ones are simulated.

namespace skewfit {

/// The number of forecast steps, from `horizon` or the rows of `future`. Either may be absent.
std::size_t resolve_horizon(std::optional<int> horizon, const Table& future, bool needs_rows);

/// Simulates one path.
Vector simulate_path(const ForecastProcess& process, const RandomKey& key);

/// The columns of a prediction table, followed by sd and step if the options need the full
/// distribution. Unless `width_factors` is empty, it multiplies the distance of each step's limits
/// from its mean.
Table make_forecast_table(const ForecastProcess& process, ConstSpan width_factors,
                          const PredictOptions& options);

/// Value at risk and expected shortfall.
struct TailRisk {
  double var = not_a_number;
  double es = not_a_number;
};

void check_risk_levels(ConstSpan levels);
/// The value at risk and expected shortfall of one distribution.
TailRisk compute_risk_at_level(const Distribution& distribution, double level);
/// See `risk`.
Table make_risk_table(const ForecastProcess& process, const RiskOptions& options);

}  // namespace skewfit
