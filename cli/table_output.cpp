#include "cli/table_output.hpp"

#include "base/input_error.hpp"
#include "cli/console.hpp"

namespace skewfit::cli {

Options TableOutput::options() {
  return {{"json", &json_, "Print JSON"},
          {"format", &format_, "Print the tables alone, as text, csv, markdown or latex"}};
}

void TableOutput::check() const {
  if (format() && json_) throw_input_error("--format and --json cannot be used together");
}

std::optional<TableFormat> TableOutput::format() const {
  if (format_.empty()) return std::nullopt;
  return table_format(format_);
}

void TableOutput::show(const Table& table, TableFormat default_format) const {
  check();
  if (json_) return print(to_json(table) + '\n');
  const TableFormat chosen = format().value_or(default_format);
  chosen == TableFormat::csv ? print_csv(table) : print(formatted(table, chosen));
}

}  // namespace skewfit::cli
