#include "skewfit/report.hpp"

#include "binding.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::python {
namespace {

// These follow the fields of the tuples in _report.py.
nb::tuple pack_axis(const Axis& axis) {
  return nb::make_tuple(axis.label, axis.is_log, axis.low, axis.high, axis.ticks, axis.tick_labels);
}

nb::list pack_plots(const Report& page) {
  nb::list all;
  for (const Plot& plot : page.plots) {
    nb::list layers;
    for (const Layer& layer : plot.layers) {
      layers.append(nb::make_tuple(name_of(layer.kind), layer.label, layer.x, layer.y, layer.y_low,
                                   layer.width, layer.colour, layer.dash));
    }
    all.append(nb::make_tuple(plot.name, plot.title, plot.caption, pack_axis(plot.x),
                              pack_axis(plot.y), layers));
  }
  return all;
}

}  // namespace

void bind_report(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def_ro("verdict", &Report::verdict)
      .def_ro("notes", &Report::notes)
      .def("plots", pack_plots)
      .def("html", to_html)
      .def("svg", [](const Report& page) { return to_svg(page.plots); });
  module.def("report", [](const Result& result, const nb::dict& given) {
    const auto options = read_options<PlotOptions>(given);
    return without_gil([&] { return report(result, options); });
  });
  module.def("model_table", [](const std::vector<NamedResult>& models, std::string_view format) {
    return model_table(models, table_format(format));
  });
  module.def("write_file",
             [](const nb::bytes& path, std::string_view text) { write_file(path.c_str(), text); });
}

}  // namespace skewfit::python
