#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "casters.hpp"
#include "data.hpp"
#include "gil.hpp"
#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

// Shared helpers of the extension: convert the arguments, call the core without the GIL, and
// convert the result.

namespace skewfit::python {

#define SKEWFIT_BINDING(name) void bind_##name(nb::module_& module);
#include "bindings.def"
#undef SKEWFIT_BINDING

/// Sets options from keyword arguments. None leaves the default.
void set_options(const Options& options, const nb::dict& given);

/// A struct of options from keyword arguments.
template <class Struct>
Struct read_options(const nb::dict& given) {
  Struct options;
  set_options(options_of(options), given);
  return options;
}

/// Makes a model into a function of a source, its formulas and a dict of options.
template <class Settings, class... Formulas, class Model>
auto wrap_model(Model* model) {
  return [model](nb::handle source, const Formulas&... formulas, const nb::dict& given) {
    const auto options = read_options<Settings>(given);
    Data data(source);
    const Table table = data.load(columns_for(formulas..., options, data.names()));
    return without_gil([&] { return model(table, formulas..., options); });
  };
}

template <class Output, class Settings>
auto wrap_formula_model(Output (*model)(const Table&, const std::string&, const Settings&)) {
  return wrap_model<Settings, std::string>(model);
}

template <class Settings>
auto wrap_two_formula_model(Result (*model)(const Table&, const std::string&, const std::string&,
                                            const Settings&)) {
  return wrap_model<Settings, std::string, std::string>(model);
}

}  // namespace skewfit::python
