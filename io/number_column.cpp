#include "io/number_column.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "io/text.hpp"

namespace skewfit::io {

bool NumberColumn::add_general(const Cell& cell, std::size_t line) {
  double value = 0;
  const bool is_typed = cell.kind != Cell::Kind::written;
  // If the decimal mark is unknown, pass '0' so that only integers parse: a digit is never read as
  // the mark.
  if (!parse_float(cell.text, is_typed ? '.' : decimal_.known.value_or('0'), value)) {
    return add_formatted(cell.text, line);
  }
  if (std::abs(value) >= 0x1p53 && !is_typed) record_if_rounded(value, cell.text, line);
  values_.push_back(value);
  return true;
}

bool NumberColumn::add_formatted(std::string_view text, std::size_t line) {
  if (is_missing_number(text)) {
    if (is_dash(text) && dash_ != Dash::missing) {
      if (dashes_.empty()) first_dash_line_ = line;
      dashes_.push_back(values_.values().size());
    }
    values_.push_back(missing_number);
    return true;
  }
  if (!decimal_.known) {
    if (const std::optional<char> decimal = infer_decimal_mark(text)) set_decimal_mark(*decimal);
  }
  const std::optional<Number> number = parse_number(text, decimal_.known.value_or('.'));
  if (!number) return false;

  if (!decimal_.known && text.find_first_of(".,") != no_position) {
    decimal_comma_values_.emplace_back(values_.values().size(),
                                       parse_number(text, ',').value().value);
    if (!first_ambiguous_ && (!decimal_.defaults_to_point || text.find(',') != no_position)) {
      first_ambiguous_ = {line, make_excerpt(text)};
    }
  }
  if (!number->unit.empty()) record_unit(*number, text, line);
  values_.push_back(number->value);
  return true;
}

void NumberColumn::record_unit(const Number& number, std::string_view text, std::size_t line) {
  if (unit_.empty()) {
    unit_ = number.unit;
    first_unit_ = {line, make_excerpt(text)};
  }
  if (number.unit != unit_) {
    throw_input_error("column '{}' mixes units: line {} has '{}' and line {} has '{}'", name_,
                      first_unit_.line, first_unit_.text, line, make_excerpt(text));
  }
  if (number.value != 0) ++nonzero_with_unit_;
  if (number.value == 0 && std::ranges::none_of(text, is_digit)) ++dashes_with_unit_;
}

void NumberColumn::record_if_rounded(double value, std::string_view text, std::size_t line) {
  if (first_rounded_) return;
  const std::string_view digits = text.substr(text.find_first_not_of("-0"));
  if (std::ranges::all_of(digits, is_digit) && digits != fmt::format("{:.0f}", std::abs(value))) {
    first_rounded_ = {line, make_excerpt(text)};
  }
}

void NumberColumn::set_decimal_mark(char decimal) {
  decimal_.known = decimal;
  if (decimal == ',') {
    for (const auto& [row, value] : decimal_comma_values_) values_.values()[row] = value;
  }
  decimal_comma_values_.clear();
  decimal_comma_values_.shrink_to_fit();
  first_ambiguous_.reset();
}

// In a currency column a dash is zero, unless the column also contains a numeric zero.
void NumberColumn::resolve_dashes() {
  if (dashes_.empty()) return;
  const bool is_money = !unit_.empty() && unit_ != "%";
  const bool has_numeric_zero =
      std::cmp_greater(std::ranges::count(values_.values(), 0.0), dashes_with_unit_);
  if (!dash_ && (!is_money || has_numeric_zero)) {
    throw_input_error(
        "column '{}' has a dash in {} cell{}, first on line {}; a dash may be zero or a missing "
        "value, so say which with --dash zero or --dash missing",
        name_, dashes_.size(), dashes_.size() == 1 ? "" : "s", first_dash_line_);
  }
  for (const std::size_t row : dashes_) values_.values()[row] = 0;
}

Column NumberColumn::finish() && {
  resolve_dashes();
  if (first_ambiguous_) {
    throw_input_error(
        "line {}, column '{}': '{}' may have a decimal mark or a thousands separator; say which "
        "with --decimal . or --decimal ,",
        first_ambiguous_->line, name_, first_ambiguous_->text);
  }
  if (first_rounded_) {
    throw_input_error(
        "line {}, column '{}': '{}' has more digits than a number can hold, so different values "
        "could merge; keep identifiers as a factor with --text, or write amounts with an exponent",
        first_rounded_->line, name_, first_rounded_->text);
  }
  const auto is_nonzero = [](double x) { return std::abs(x) > 0; };
  if (unit_ == "%" &&
      std::cmp_greater(std::ranges::count_if(values_.values(), is_nonzero), nonzero_with_unit_)) {
    throw_input_error(
        "line {}, column '{}': '{}' has a percent sign, but other numbers there have none",
        first_unit_.line, name_, first_unit_.text);
  }
  return Column::numeric(std::move(values_).release());
}

}  // namespace skewfit::io
