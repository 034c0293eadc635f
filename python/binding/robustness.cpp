#include "skewfit/robustness.hpp"

#include "binding.hpp"

namespace skewfit::python {
namespace {

// The fields of `Robustness` in _robustness.py.
nb::tuple pack_robustness(const Robustness& diagnostics) {
  return nb::make_tuple(diagnostics.estimator, diagnostics.gross_error_sensitivity,
                        diagnostics.standardised_sensitivity, diagnostics.breakdown_point,
                        diagnostics.breakdown_note, summary(diagnostics), diagnostics.parameters,
                        diagnostics.functions);
}

}  // namespace

void bind_robustness(nb::module_& module) {
  module.def("law_robustness", [](const Distribution& distribution, const nb::dict& given) {
    const auto options = read_options<RobustnessOptions>(given);
    return pack_robustness(without_gil([&] { return robustness(distribution, options); }));
  });
  module.def("fit_robustness", [](const Result& result, const nb::dict& given) {
    std::vector<double> at;
    set_options({{"at", &at, {}}}, given);
    return pack_robustness(without_gil([&] { return robustness(result, at); }));
  });
  module.def("row_weights", &row_weights, ReleasesGil());
  module.def("influence", &influence, ReleasesGil());
  for (const auto& [name, check] : {std::pair{"expected_order", &expected_order},
                                    std::pair{"expected_counts", &expected_counts}}) {
    module.def(name, [check = check](const Result& result, const nb::dict& given) {
      const auto options = read_options<ArtificialDataOptions>(given);
      return without_gil([&] { return check(result, options); });
    });
  }
  module.def("side_by_side", wrap_formula_model(side_by_side));
}

}  // namespace skewfit::python
