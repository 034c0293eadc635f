#include "formula/date_functions.hpp"

#include <functional>

#include "base/date_text.hpp"
#include "base/date_values.hpp"

namespace skewfit::notation {
namespace {

bool is_number(const Column& column) { return !column.is_date() && !column.is_factor(); }

}  // namespace

Column read_dates(const Operand& operand) {
  if (operand.column.is_date()) return operand.column;
  const Node& node = *operand.node;
  return require_dates(operand.column, node.kind == Node::Kind::string ? node.text : deparse(node));
}

Column convert_to_day(std::span<const Operand> operands) {
  const Operand& operand = operands[0];
  const Column dates =
      is_number(operand.column) ? Column::date(operand.get_numbers()) : read_dates(operand);
  Vector days(dates.size());
  for (std::size_t row = 0; row < days.size(); ++row) {
    days[row] = std::floor(get_microseconds(dates, row, Clock::local) / microseconds_per_day);
  }
  return Column::date(std::move(days));
}

Column convert_to_seconds(std::span<const Operand> operands) {
  const Operand& operand = operands[0];
  return is_number(operand.column) ? Column::date(operand.get_numbers(), DateUnit::seconds)
                                   : convert_date_unit(read_dates(operand), DateUnit::seconds);
}

Column apply_date_arithmetic(std::string_view symbol, const Operand& left, const Operand& right) {
  const Column* reference = left.column.is_date() ? &left.column : &right.column;
  const Array<double> left_counts = convert_to_unit_of(left, reference);
  const Array<double> right_counts = convert_to_unit_of(right, reference);
  if (symbol == "+") {
    const bool is_shift = is_number(left.column) || is_number(right.column);
    return make_column_like(zip(left_counts, right_counts, std::plus{}),
                            is_shift ? reference : nullptr);
  }
  return make_column_like(zip(left_counts, right_counts, std::minus{}),
                          is_number(right.column) ? reference : nullptr);
}

const Column* find_date_operand(std::span<const Operand> operands) {
  const auto found = std::ranges::find_if(
      operands, [](const Operand& operand) { return operand.column.is_date(); });
  return found == operands.end() ? nullptr : &found->column;
}

Array<double> convert_to_unit_of(const Operand& operand, const Column* reference) {
  if (reference == nullptr || is_number(operand.column) ||
      operand.column.value_labels() != nullptr) {
    return operand.get_numbers();
  }
  return convert_date_unit(read_dates(operand), reference->date_unit()).values();
}

Column make_column_like(Array<double> counts, const Column* reference) {
  if (reference == nullptr) return Column::numeric(std::move(counts));
  Array<std::int32_t> offsets = reference->utc_offsets();
  if (offsets.size() != counts.size()) {
    offsets = offsets.take(std::vector<std::size_t>(counts.size(), 0));  // of a constant
  }
  return Column::date(std::move(counts), reference->date_unit(), std::move(offsets));
}

}  // namespace skewfit::notation
