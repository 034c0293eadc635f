#pragma once

#include "base/numbers.hpp"
#include "skewfit/backtest.hpp"

namespace skewfit {

/// Adds the tests and the warnings to all the days of `compute_rolling_forecasts`.
Backtest evaluate_backtest(Table days, ConstSpan levels);

}  // namespace skewfit
