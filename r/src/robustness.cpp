#include "skewfit/robustness.hpp"

#include "model_routine.hpp"

namespace skewfit::r {
namespace {

sexp write_robustness(const Robustness& diagnostics) {
  return make_report({{"estimator", to_r(diagnostics.estimator)},
                      {"gross_error_sensitivity", to_r(diagnostics.gross_error_sensitivity)},
                      {"standardised_sensitivity", to_r(diagnostics.standardised_sensitivity)},
                      {"breakdown_point", to_r(diagnostics.breakdown_point)},
                      {"breakdown_note", to_r(diagnostics.breakdown_note)},
                      {"parameters", to_r(diagnostics.parameters)},
                      {"functions", to_r(diagnostics.functions)}},
                     summary(diagnostics));
}

}  // namespace

void add_robustness(Routines& routines) {
  routines.add("law_robustness",
               [](const Distribution& distribution, const RobustnessOptions& options) {
                 return write_robustness(robustness(distribution, options));
               });
  routines.add("fit_robustness", [](const Result& fit, SEXP given) {
    std::vector<double> at;
    set_options({{"at", &at, ""}}, given);
    return write_robustness(robustness(fit, at));
  });
  routines.add("row_weights", [](const Result& fit) { return row_weights(fit); });
  routines.add("influence", [](const Result& fit) { return influence(fit); });
  routines.add("expected_order", [](const Result& fit, const ArtificialDataOptions& options) {
    return expected_order(fit, options);
  });
  routines.add("expected_counts", [](const Result& fit, const ArtificialDataOptions& options) {
    return expected_counts(fit, options);
  });
  add_model<SideBySideOptions>(routines, "side_by_side",
                               [](const auto&... all) { return side_by_side(all...); });
}

}  // namespace skewfit::r
