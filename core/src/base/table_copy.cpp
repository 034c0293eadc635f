#include "base/table_copy.hpp"

#include <algorithm>
#include <vector>

#include "base/large_block.hpp"
#include "base/numbers.hpp"
#include "base/parallel.hpp"

namespace skewfit {
namespace {

// Whether `values()` is all that a column holds.
bool has_only_values(const Column& column) {
  return !column.is_factor() && !column.is_date() && column.value_labels() == nullptr;
}

// Adds each column of `table` to `copy`. Those that pass `is_written` share one block of memory,
// which `write` fills. `copy_other` copies the remaining columns.
template <class Predicate, class Write, class CopyOther>
Table copy_columns(Table copy, const Table& table, const Execution& execution,
                   const Predicate& is_written, const Write& write, const CopyOther& copy_other) {
  const std::size_t rows = copy.rows();
  std::vector<Column> columns = table.columns();
  std::vector<std::size_t> offsets(columns.size() + 1);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    offsets[j + 1] = offsets[j] + (is_written(columns[j]) ? rows : 0);
  }
  const std::shared_ptr<double> block = allocate_large_block(offsets.back());

  for_each_column(table, execution, [&](std::size_t j) {
    Column& column = columns[j];
    if (!is_written(column)) {
      column = copy_other(column);
      return;
    }
    const MutableSpan values(block.get() + offsets[j], rows);
    write(column.values(), values);
    column = column.kind() == Column::Kind::logical ? Column::logical({values, block})
                                                    : Column::numeric({values, block});
  });
  for (std::size_t j = 0; j < columns.size(); ++j)
    copy.add(table.names()[j], std::move(columns[j]));
  return copy;
}

}  // namespace

void for_each_column(const Table& table, const Execution& execution,
                     const std::function<void(std::size_t)>& action) {
  constexpr std::size_t min_parallel_row_count = 50'000;
  const std::size_t columns = table.columns().size();
  if (table.rows() >= min_parallel_row_count) return parallel_for(columns, execution, action);
  for (std::size_t j = 0; j < columns; ++j) action(j);
}

Table make_owned_copy(const Table& table, const Execution& execution) {
  Table copy = table.select({});
  if (const Column* labels = table.row_labels()) copy.set_row_labels(labels->owned());
  return copy_columns(
      std::move(copy), table, execution,
      [](const Column& column) { return has_only_values(column) && column.values().is_borrowed(); },
      [](ConstSpan from, MutableSpan to) { std::ranges::copy(from, to.begin()); },
      [](const Column& column) { return column.owned(); });
}

Table copy_rows(const Table& table, std::span<const std::size_t> rows, const Execution& execution) {
  return copy_columns(
      table.select({}).take(rows), table, execution, has_only_values,
      [rows](ConstSpan from, MutableSpan to) {
        for (std::size_t i = 0; i < rows.size(); ++i) to[i] = from[rows[i]];
      },
      [rows](const Column& column) { return column.take(rows); });
}

}  // namespace skewfit
