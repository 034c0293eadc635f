#include "skewfit/series.hpp"

#include "model_routine.hpp"
#include "skewfit/backtest.hpp"
#include "skewfit/predict.hpp"

namespace skewfit::r {

void add_series(Routines& routines) {
  add_model<GarchOptions>(routines, "garch", [](const auto&... all) { return garch(all...); });
  add_model<ArOptions>(routines, "ar_regression",
                       [](const auto&... all) { return ar_regression(all...); });
  add_model<PartiallyLinearOptions>(routines, "partially_linear_ar",
                                    [](const auto&... all) { return partially_linear_ar(all...); });
  add_model<BacktestOptions>(routines, "backtest", [](const auto&... all) {
    const Backtest found = backtest(all...);
    return make_report({{"days", to_r(found.days)},
                        {"tests", to_r(found.tests)},
                        {"warnings", to_r(found.warnings)}},
                       summary(found));
  });

  routines.add("fitted_series", [](const Result& fit) { return fitted_series(fit); });
  routines.add("risk", [](const Result& fit, SEXP given, const RiskOptions& options) {
    if (Rf_isNull(given)) return risk(fit, {}, options);
    const Data future(given);
    return risk(fit, future.load(columns_for(fit, future.names())), options);
  });
}

}  // namespace skewfit::r
