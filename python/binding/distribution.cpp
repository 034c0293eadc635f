#include "skewfit/distribution.hpp"

#include "binding.hpp"

namespace skewfit::python {
namespace {

using In = Input<double>;
using Out = nb::ndarray<double, nb::c_contig, nb::device::cpu>;

std::span<double> to_mutable_span(const Out& array) { return {array.data(), array.size()}; }
Tail to_tail(bool is_upper) { return is_upper ? Tail::upper : Tail::lower; }
Scale to_scale(bool is_log) { return is_log ? Scale::log : Scale::plain; }

void construct(Distribution* distribution, const std::string& family, const nb::dict& given,
               const nb::dict& options) {
  Execution execution;
  set_options({{"threads", &execution.threads}}, options);
  Distribution::Parameters parameters;
  for (const auto& [name, values] : given) {
    parameters[nb::cast<std::string>(name)] =
        Array<double>::borrow(to_span(nb::cast<In>(values, false)));
  }
  new (distribution)
      Distribution(without_gil([&] { return Distribution(family, parameters, execution); }));
}

nb::dict get_parameters(const Distribution& distribution) {
  nb::dict parameters;
  for (const auto& [name, values] : distribution.parameters()) {
    parameters[name.c_str()] = to_numpy<double>(values);
  }
  return parameters;
}

}  // namespace

// Arrays are one-dimensional, and the caller allocates the output: _distribution.py handles
// broadcasting.
void bind_distribution(nb::module_& module) {
  nb::class_<Distribution>(module, "Distribution")
      .def("__init__", construct)
      .def("family", &Distribution::family)
      .def("parameters", get_parameters)
      .def("information", &Distribution::information, ReleasesGil())
      .def("property",
           [](const Distribution& distribution, const std::string& name) {
             return to_numpy<double>(without_gil([&] { return distribution.property(name); }));
           })
      .def("density",
           [](const Distribution& distribution, const In& x, const Out& out, bool is_log) {
             without_gil(
                 [&] { distribution.density(to_span(x), to_scale(is_log), to_mutable_span(out)); });
           })
      .def("probability",
           [](const Distribution& distribution, const In& x, const Out& out, bool is_upper,
              bool is_log) {
             without_gil([&] {
               distribution.probability(to_span(x), to_tail(is_upper), to_scale(is_log),
                                        to_mutable_span(out));
             });
           })
      .def("mass",
           [](const Distribution& distribution, const In& x, const Out& out) {
             without_gil([&] { distribution.mass(to_span(x), to_mutable_span(out)); });
           })
      .def("quantile",
           [](const Distribution& distribution, const In& p, const Out& out, bool is_upper,
              bool is_log) {
             without_gil([&] {
               distribution.quantile(to_span(p), to_tail(is_upper), to_scale(is_log),
                                     to_mutable_span(out));
             });
           })
      .def("tail_mean",
           [](const Distribution& distribution, const In& p, const Out& out, bool is_upper) {
             without_gil([&] {
               distribution.tail_mean(to_span(p), to_tail(is_upper), to_mutable_span(out));
             });
           })
      .def("sample", [](const Distribution& distribution, const Out& out, const nb::dict& options) {
        std::uint64_t seed = 0;
        set_options({{"seed", &seed}}, options);
        without_gil([&] { distribution.sample(seed, to_mutable_span(out)); });
      });
  module.def("families", families);
  module.def("family_parameters", family_parameters);
}

}  // namespace skewfit::python
