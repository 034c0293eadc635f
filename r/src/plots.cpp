#include <algorithm>

#include "base/input_error.hpp"
#include "routine.hpp"
#include "skewfit/backtest.hpp"
#include "skewfit/compare.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::r {
namespace {

sexp write_axis(const Axis& axis) {
  return make_named_list({{"label", to_r(axis.label)},
                          {"is_log", to_r(axis.is_log)},
                          {"limits", to_r(std::vector{axis.low, axis.high})},
                          {"ticks", to_r(axis.ticks)},
                          {"tick_labels", to_r(axis.tick_labels)}});
}

sexp write_layer(const Layer& layer) {
  return make_named_list({{"kind", to_r(name_of(layer.kind))},
                          {"label", to_r(layer.label)},
                          {"x", to_r(layer.x)},
                          {"y", to_r(layer.y)},
                          {"y_low", to_r(layer.y_low)},
                          {"width", to_r(layer.width)},
                          {"colour", to_r(layer.colour)},
                          {"dash", to_r(static_cast<double>(layer.dash))}});
}

sexp write_plots(const std::vector<Plot>& plots) {
  return make_named_list(plots, [](const Plot& plot) {
    const sexp layers = make_named_list(
        plot.layers, [](const Layer& layer) { return std::pair(layer.label, write_layer(layer)); });
    return std::pair(plot.name, make_named_list({{"title", to_r(plot.title)},
                                                 {"caption", to_r(plot.caption)},
                                                 {"x", write_axis(plot.x)},
                                                 {"y", write_axis(plot.y)},
                                                 {"layers", layers}}));
  });
}

SEXP get_field(SEXP list, std::string_view name) {
  const std::vector<std::string> names = read_names(list);
  const auto match = std::ranges::find(names, name);
  if (match == names.end()) throw_input_error("the object has lost its element '{}'", name);
  return VECTOR_ELT(list, match - names.begin());
}

Table read_table(SEXP frame) {
  const Data data(frame);
  return data.load(data.names());
}

// R holds backtests and comparisons as lists. These convert them back to the core's types.

Backtest read_backtest(SEXP list) {
  return {read_table(get_field(list, "days")), read_table(get_field(list, "tests")),
          read_strings(get_field(list, "warnings"))};
}

Comparison read_comparison(SEXP list) {
  Comparison found;
  found.title = read_value<std::string>("title", get_field(list, "title"));
  found.table = read_table(get_field(list, "table"));
  found.notes = read_strings(get_field(list, "notes"));
  for (const std::string& name : read_names(list)) {
    const SEXP value = get_field(list, name);
    if (Rf_isReal(value)) found.values.emplace_back(name, read_value<double>(name, value));
  }
  const SEXP fits = get_field(list, "fits");
  for (const std::string& name : read_names(fits)) {
    NamedFit& named = found.fits.emplace_back();
    named.name = name;
    if (const SEXP fit = get_field(fits, name); !Rf_isNull(fit)) named.fit = read_result(fit);
  }
  if (found.fits.size() != found.table.rows())
    throw_input_error("the comparison's fits and table differ");
  if (const SEXP best = get_field(list, "best"); !Rf_isNull(best)) found.best = read_result(best);
  return found;
}

template <class Work>
auto visit_subject(SEXP object, const Work& work) {
  if (Rf_inherits(object, "skewfit_backtest")) return work(read_backtest(object));
  if (Rf_inherits(object, "skewfit_comparison")) return work(read_comparison(object));
  return work(read_result(object));
}

}  // namespace

void add_plots(Routines& routines) {
  routines.add("plot_names", [](const Result& fit) { return plot_names(fit); });
  routines.add("plots", [](SEXP object, const PlotOptions& options) {
    return write_plots(
        visit_subject(object, [&](const auto& subject) { return plots(subject, options); }));
  });
  routines.add("report", [](SEXP object, SEXP path, bool is_svg, const PlotOptions& options) {
    const Report page =
        visit_subject(object, [&](const auto& subject) { return report(subject, options); });
    write_file(read_path(path), is_svg ? to_svg(page.plots) : to_html(page));
    return sexp();
  });
  routines.add("model_table",
               [](SEXP fits, const std::vector<std::string>& labels, const std::string& format) {
                 std::vector<NamedResult> models;
                 models.reserve(labels.size());
                 for (const std::string& label : labels) {
                   models.emplace_back(label, read_result(VECTOR_ELT(fits, std::ssize(models))));
                 }
                 return model_table(models, table_format(format));
               });
}

}  // namespace skewfit::r
