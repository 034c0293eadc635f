#include "binding.hpp"

namespace skewfit::python {

nb::object to_python(const Table& table) {
  nb::dict columns;
  for (std::size_t j = 0; j < table.names().size(); ++j) {
    const Column& column = table.columns()[j];
    nb::list levels;
    if (column.is_date()) {
      columns[nb::cast(table.names()[j])] =
          nb::make_tuple("date", to_numpy<double>(column.values()), levels, true,
                         to_numpy<std::int32_t>(column.utc_offsets()));
      continue;
    }
    for (const std::string& level : column.levels()) levels.append(level);
    const char* kind = column.is_factor()                       ? "factor"
                       : column.kind() == Column::Kind::logical ? "logical"
                                                                : "numeric";
    const nb::object values = column.is_factor() ? to_numpy<std::int32_t>(column.codes())
                                                 : to_numpy<double>(column.values());
    columns[nb::cast(table.names()[j])] = nb::make_tuple(kind, values, levels, true);
  }
  return columns;
}

nb::object to_python(const Test& test) {
  return nb::make_tuple(test.name, test.statistic, test.df, test.p_value, test.method, test.note);
}

nb::object to_python(const Matrix& matrix) {
  return to_numpy(matrix.entries()).attr("reshape")(matrix.rows(), matrix.columns());
}

}  // namespace skewfit::python
