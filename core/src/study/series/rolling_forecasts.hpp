#pragma once

#include "models/ar_garch/ar_garch_estimator.hpp"
#include "skewfit/backtest.hpp"

namespace skewfit {

/// The name of a column of the days that belongs to one level: "var_0.01".
std::string format_level_column(std::string_view kind, double level);

/// A table of some rows with only their row numbers, and their index if there is one.
Table make_row_label_table(const Table& rows, const std::string& index, std::size_t first,
                           std::size_t count);

/// See `backtest_part`. No data-dependent state of `model` is used.
///
/// Days are grouped into blocks with a fixed number of refits. A block's first fit is a cold start
/// and each later one is warm-started from its predecessor, so results do not depend on threads or
/// parts.
Table compute_rolling_forecasts(const ArGarchEstimator& model, const Table& rows,
                                const BacktestOptions& options, std::size_t part,
                                std::size_t parts);

}  // namespace skewfit
