#include <algorithm>

#include "base/input_error.hpp"
#include "binding.hpp"
#include "skewfit/dates.hpp"

namespace skewfit::python {
namespace {

// If `is_owned`, the array was created by the conversion and is shared, which avoids a copy in the
// result.
template <class T>
Array<T> read_array(nb::handle given, bool is_owned) {
  const auto array = nb::cast<Input<T>>(given, false);
  if (!is_owned) return Array<T>::borrow(to_span(array));
  return {to_span(array), std::make_shared<Input<T>>(array)};
}

DateOrder read_date_order(nb::handle name) {
  return parse_date_order(nb::cast<std::string>(nb::str(name)));
}

}  // namespace

Column read_column(nb::handle column) {
  const auto kind = nb::cast<std::string>(column[0]);
  const nb::object values = column[1];
  const bool is_owned = nb::cast<bool>(column[3]);
  if (kind == "numeric") return Column::numeric(read_array<double>(values, is_owned));
  if (kind == "logical") return Column::logical(read_array<double>(values, is_owned));
  if (kind == "date") {
    return Column::date(read_array<double>(values, is_owned), DateUnit::days,
                        read_array<std::int32_t>(column[4], is_owned));
  }
  auto levels = nb::cast<std::vector<std::string>>(column[2]);
  return Column::factor(read_array<std::int32_t>(values, is_owned), std::move(levels));
}

Table read_table(nb::handle columns) {
  Table table;
  for (const auto& [name, column] : nb::cast<nb::dict>(columns)) {
    table.add(nb::cast<std::string>(name), read_column(column).owned());
  }
  return table;
}

Table read_table(nb::handle columns, nb::handle labels) {
  Table table = read_table(columns);
  const Table packed = read_table(labels);
  if (!packed.columns().empty()) table.set_row_labels(packed.columns()[0]);
  return table;
}

Table pack_row_labels(const Table& rows) {
  return rows.row_labels() == nullptr ? Table() : Table().add("labels", *rows.row_labels());
}

std::vector<Table> read_tables(const nb::list& tables) {
  std::vector<Table> all;
  for (const nb::handle table : tables) all.push_back(read_table(table));
  return all;
}

Data::Data(nb::handle source)
    : source_(source),
      names_(nb::cast<std::vector<std::string>>(source.attr("names"))),
      date_order_(read_date_order(source.attr("date_order"))) {}

Column Data::convert_column(nb::handle column) {
  borrowed_.append(column);
  Column converted = read_column(column);
  if (!nb::cast<bool>(column.attr("is_text"))) return converted;
  // Unicode normalisation may have changed the order of the levels.
  if (!std::ranges::is_sorted(converted.levels())) {
    const Column& original = converted.source() != nullptr ? *converted.source() : converted;
    converted = Column::text({original.codes().begin(), original.codes().end()},
                             {original.levels().begin(), original.levels().end()});
  }
  return infer_dates(converted, date_order_);
}

Table Data::load(std::span<const std::string> names) {
  if (names.empty()) return Table::without_columns(nb::len(source_));
  Table table;
  for (const std::string& name : names) {
    table.add(name,
              convert_column(source_.attr("column")(require_name_index("column", name, names_))));
  }
  const auto candidates =
      nb::cast<nb::dict>(source_.attr("convert_index_candidates")(table.names()));
  for (const auto [name, values] : candidates) {
    Column column = convert_column(values);
    if (column.is_date() && column.size() == table.rows()) {
      table.add(nb::cast<std::string>(name), std::move(column));
    }
  }
  const nb::object labels = source_.attr("get_row_labels")();
  if (!labels.is_none() && nb::len(nb::object(labels[1])) == table.rows()) {
    table.set_row_labels(convert_column(labels));
  }
  return table;
}

}  // namespace skewfit::python
