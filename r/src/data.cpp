#include "data.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "base/input_error.hpp"
#include "column_conversion.hpp"
#include "skewfit/columns.hpp"
#include "skewfit/dates.hpp"
#include "skewfit/series_index.hpp"

namespace skewfit::r {
namespace {

// bit64 stores 64-bit integers in the bits of doubles. Decoding them here does not need that
// package.
std::vector<double> read_integer64(SEXP vector) {
  std::vector<double> values;
  for (const double bits : get_elements<double>(vector)) {
    const auto whole = std::bit_cast<std::int64_t>(bits);
    const auto value = static_cast<double>(whole);
    if (value >= 0x1p63 || static_cast<std::int64_t>(value) != whole) {
      throw_input_error(
          "the integer64 {} has more digits than a double, so different values could merge; "
          "convert identifiers to a factor, or amounts with as.double()",
          whole);
    }
    values.push_back(whole == std::numeric_limits<std::int64_t>::min() ? NA_REAL : value);
  }
  return values;
}

// Dates are ASCII. Other text may be invalid, which is no error unless the model uses it.
bool is_ascii_text(SEXP values) {
  return Rf_isString(values) && std::ranges::all_of(get_elements<SEXP>(values), [](SEXP cell) {
           return std::ranges::all_of(std::string_view(CHAR(cell)),
                                      [](unsigned char byte) { return byte < 0x80; });
         });
}

// Row names that are dates, as those of a converted xts object are, become row labels.
void add_date_labels(SEXP row_names, Table& table) {
  if (!is_ascii_text(row_names) || table.rows() == 0 ||
      std::cmp_not_equal(Rf_xlength(row_names), table.rows()) ||
      !is_date_label(read_string(STRING_ELT(row_names, 0)))) {
    return;
  }
  // No option settles the order of day and month in row names.
  Column labels = infer_dates(read_column("row names", row_names));
  if (!labels.has_ambiguous_dates()) table.set_row_labels(std::move(labels));
}

}  // namespace

Array<double> read_numbers(SEXP vector) {
  if (Rf_isReal(vector) && Rf_inherits(vector, "integer64")) return read_integer64(vector);
  if (Rf_isObject(vector)) {
    // Classed vectors, such as POSIXlt, need their R method for conversion.
    const sexp plain = call_function("plain_numbers", vector);
    return read_numbers(plain).owned();
  }
  if (Rf_isReal(vector)) return Array<double>::borrow(get_elements<double>(vector));
  if (!Rf_isInteger(vector) && !Rf_isLogical(vector)) {
    throw_input_error("numbers are needed, not {}", Rf_type2char(TYPEOF(vector)));
  }
  const auto given = get_elements<int>(vector);
  std::vector<double> values(given.size());
  std::ranges::transform(given, values.begin(),
                         [](int value) { return value == NA_INTEGER ? NA_REAL : value; });
  return values;
}

SEXP Data::operator[](std::string_view name) const {
  const auto match = std::ranges::find(names_, name);
  if (match == names_.end()) return R_NilValue;
  return VECTOR_ELT(columns_, match - names_.begin());
}

Table Data::load(std::span<const std::string> requested) const {
  Table table;
  for (const std::string& name : requested) {
    for (std::size_t j = 0; j < names_.size(); ++j) {
      if (names_[j] != name) continue;
      table.add(name, read_column(name, VECTOR_ELT(columns_, static_cast<R_xlen_t>(j))));
    }
  }
  const sexp row_names = safe[Rf_getAttrib](columns_, R_RowNamesSymbol);
  if (table.names().empty()) return Table::without_columns(Rf_xlength(row_names));
  add_date_labels(row_names, table);
  return table;
}

void Data::add_date_columns(Table& table) const {
  for (std::size_t j = 0; j < names_.size(); ++j) {
    const SEXP values = VECTOR_ELT(columns_, static_cast<R_xlen_t>(j));
    const bool is_date = Rf_inherits(values, "Date") || Rf_inherits(values, "POSIXt");
    if (table.has(names_[j]) || Rf_isArray(values) || (!is_date && !is_ascii_text(values)))
      continue;
    Column column = read_column(names_[j], values);
    if (!is_date) column = infer_dates(column);
    if (column.is_date() && column.size() == table.rows()) table.add(names_[j], std::move(column));
  }
}

void Data::warn_about_numeric_text(const Table& loaded,
                                   std::span<const std::string> formulas) const {
  for (const std::string& name : loaded.names()) {
    if (!loaded[name].is_factor() || !Rf_isString((*this)[name])) continue;
    if (const auto sentence = stray_text_warning(name, loaded[name], formulas, names_)) {
      call_function("emit_warnings", to_r(std::string_view(*sentence)));
    }
  }
}

sexp write_row_numbers(const Table& table) {
  const sexp numbers = allocate(INTSXP, table.rows());
  int* next = INTEGER(numbers);
  for (std::size_t i = 0; i < table.rows(); ++i) *next++ = static_cast<int>(table.row_number(i));
  return numbers;
}

}  // namespace skewfit::r
