#include "binding.hpp"
#include "skewfit/report.hpp"

namespace skewfit::python {
namespace {

// The 0-based index in the caller's data of each fitted row.
nb::object get_row_positions(const Result& result) {
  const Table& rows = result.get_rows();
  std::vector<std::size_t> positions(rows.rows());
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = rows.row_number(i) - 1;
  return to_numpy<std::size_t>(positions);
}

Result with_data(const Result& result, nb::handle source, const Input<std::size_t>& order) {
  Data data(source);
  const Table table = data.load(result.columns_for_data(data.names()));
  return without_gil([&] { return result.with_data(table, to_span(order)); });
}

// For unpickling. These rows are already filtered, and may omit the columns of the subset
// expression.
Result with_rows(const Result& result, const nb::dict& columns, const Input<std::size_t>& positions,
                 nb::handle labels) {
  Table rows = Table().take(to_span(positions));
  const Table loaded = read_table(columns, labels);
  for (const std::string& name : loaded.names()) rows.add(name, loaded[name]);
  if (const Column* row_labels = loaded.row_labels()) rows.set_row_labels(*row_labels);
  return result.with_rows(rows);
}

}  // namespace

void bind_result(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def("model", &Result::model)
      .def("family", &Result::family)
      .def("formula", &Result::formula)
      .def("status", [](const Result& result) { return name_of(result.status()); })
      .def("is_usable", [](const Result& result) { return is_usable(result.status()); })
      .def("warnings", &Result::warnings)
      .def("notes", &Result::notes)
      .def("loglik", &Result::loglik)
      .def("aic", &Result::aic)
      .def("bic", &Result::bic)
      .def("n", &Result::n)
      .def("free_parameters", &Result::free_parameters)
      .def("dropped_rows", &Result::dropped_rows)
      .def("estimate_table", &Result::estimate_table)
      .def("coefficients", &Result::coefficients)
      .def("parameters", &Result::parameters)
      .def("covariance", &Result::covariance, ReleasesGil())
      .def("error_method", &Result::error_method)
      .def("corrections", &Result::corrections)
      .def("statistics", &Result::statistics)
      .def("tests", &Result::tests)
      .def("tables", &Result::tables)
      .def("has_data", &Result::has_data)
      .def("has_rows", &Result::has_rows)
      .def("get_rows", &Result::get_rows)
      .def("columns", &Result::columns)
      .def("is_series", &Result::is_series)
      .def("row_positions", get_row_positions)
      .def("pack_row_labels",
           [](const Result& result) { return pack_row_labels(result.get_rows()); })
      .def("with_data", with_data)
      .def("with_rows", with_rows)
      .def("summary", [](const Result& result) { return summary(result); })
      .def("summary_json", [](const Result& result) { return summary_json(result); });
}

}  // namespace skewfit::python
