#include "skewfit/series.hpp"

#include <nanobind/stl/tuple.h>

#include "binding.hpp"
#include "skewfit/backtest.hpp"
#include "skewfit/predict.hpp"
#include "skewfit/report.hpp"

namespace skewfit::python {
namespace {

void bind_backtest(nb::module_& module) {
  // The columns that a backtest reads, in a form that can be sent to another process.
  module.def(
      "backtest_rows", [](nb::handle source, const std::string& formula, const nb::dict& given) {
        Data data(source);
        const Table rows =
            data.load(columns_for(formula, read_options<BacktestOptions>(given), data.names()));
        return nb::make_tuple(rows, pack_row_labels(rows));
      });
  module.def("backtest_part", [](nb::handle rows, nb::handle labels, const std::string& formula,
                                 const nb::dict& given, std::pair<std::size_t, std::size_t> part) {
    const auto options = read_options<BacktestOptions>(given);
    const Table table = read_table(rows, labels);
    return without_gil(
        [&] { return backtest_part(table, formula, options, part.first, part.second); });
  });
  module.def("merge_backtest", [](const nb::list& parts, const nb::dict& given) {
    const Backtest result =
        merge_backtest(read_tables(parts), read_options<BacktestOptions>(given));
    return std::tuple(result.days, result.tests, result.warnings, summary(result));
  });
  module.def("backtest_report",
             [](nb::handle days, nb::handle tests, const std::vector<std::string>& warnings,
                const nb::dict& given) {
               return report(Backtest{read_table(days), read_table(tests), warnings},
                             read_options<PlotOptions>(given));
             });
}

}  // namespace

void bind_series(nb::module_& module) {
  module.def("garch", wrap_formula_model(garch));
  module.def("ar_regression", wrap_formula_model(ar_regression));
  module.def("partially_linear_ar", wrap_formula_model(partially_linear_ar));
  module.def("fitted_series", fitted_series, ReleasesGil());
  module.def("risk", [](const Result& result, nb::handle source, const nb::dict& given) {
    const auto options = read_options<RiskOptions>(given);
    Data data(source);
    const Table future = data.load(columns_for(result, data.names()));
    return without_gil([&] { return risk(result, future, options); });
  });
  bind_backtest(module);
}

}  // namespace skewfit::python
