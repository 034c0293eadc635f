#include "skewfit/choice.hpp"

#include "binding.hpp"
#include "skewfit/iv.hpp"

namespace skewfit::python {

void bind_choice(nb::module_& module) {
  module.def("binary", wrap_formula_model(binary));
  module.def("selection", wrap_two_formula_model(selection));
  module.def("switching", wrap_two_formula_model(switching));
  module.def("iv", wrap_two_formula_model(iv));
}

}  // namespace skewfit::python
