// Regressions, and models of choice.
#include "model_routine.hpp"
#include "skewfit/choice.hpp"
#include "skewfit/fit.hpp"
#include "skewfit/iv.hpp"

namespace skewfit::r {

void add_models(Routines& routines) {
  add_model<FitOptions>(routines, "fit", [](const auto&... all) { return fit(all...); });
  add_model<BinaryOptions>(routines, "binary", [](const auto&... all) { return binary(all...); });
  add_model<SelectionOptions, 2>(routines, "selection",
                                 [](const auto&... all) { return selection(all...); });
  add_model<SwitchingOptions, 2>(routines, "switching",
                                 [](const auto&... all) { return switching(all...); });
  add_model<IvOptions, 2>(routines, "iv", [](const auto&... all) { return iv(all...); });
}

}  // namespace skewfit::r
