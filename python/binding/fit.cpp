#include "skewfit/fit.hpp"

#include "binding.hpp"

namespace skewfit::python {

void bind_fit(nb::module_& module) { module.def("fit", wrap_formula_model(fit)); }

}  // namespace skewfit::python
