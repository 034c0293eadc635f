// Routines that inspect the columns of the caller's data.
#include "skewfit/columns.hpp"

#include "column_conversion.hpp"
#include "routine.hpp"
#include "skewfit/dates.hpp"
#include "skewfit/design_matrix.hpp"

namespace skewfit::r {
namespace {

// The core sees only the count of a difftime, and not its units. Empty unless the values are read
// as numbers.
std::string describe_unit(SEXP values) {
  if (Rf_inherits(values, "Date") || Rf_inherits(values, "POSIXt")) return "";
  if (Rf_inherits(values, "difftime")) {
    const std::vector<std::string> units =
        read_strings(Rf_getAttrib(values, safe[Rf_install]("units")));
    return units.empty() ? "a difftime" : "a difftime in " + units.front();
  }
  return Rf_isReal(values) || Rf_isInteger(values) ? "numeric" : "";
}

sexp list_units(const Result& fit, const Data& data) {
  std::vector<std::string> names;
  std::vector<std::string> units;
  for (const std::string& name : fit.columns()) {
    std::string unit = describe_unit(data[name]);
    if (unit.empty()) continue;
    names.push_back(name);
    units.push_back(std::move(unit));
  }
  const sexp named = to_r(units);
  set_attribute(named, R_NamesSymbol, to_r(names));
  return named;
}

// Counted from 1.
sexp find_subset_rows(const Data& data, const std::string& subset) {
  const Table table = data.load(columns_in({&subset, 1}, data.names()));
  return write_row_numbers(table.select({}).take(rows_in_subset(table, subset)));
}

// NULL unless every value is a date.
sexp convert_text_dates(SEXP text, const std::string& date_order) {
  const Column dates = infer_dates(read_column("text", text), parse_date_order(date_order));
  return dates.is_date() ? write_result_column(dates) : sexp();
}

sexp write_indices(std::span<const std::size_t> indices) {
  const sexp vector = allocate(INTSXP, indices.size());
  std::ranges::copy(indices, INTEGER(vector));
  return vector;
}

// `data` is NULL for the fitted rows.
sexp write_design(const Result& fit, SEXP data) {
  const DesignMatrix design = build_design_matrix(
      fit, Rf_isNull(data) ? fit.data() : Data(data).load(list_design_columns(fit)));
  return make_named_list({{"values", to_r(design.values)},
                          {"row_numbers", write_indices(design.row_numbers)},
                          {"column_names", to_r(design.column_names)},
                          {"estimate_names", to_r(design.estimate_names)},
                          {"term_indices", write_indices(design.term_indices)}});
}

}  // namespace

void add_columns(Routines& routines) {
  routines.add("column_options", [] { return column_options(); });
  routines.add("formula_functions", [] { return list_formula_functions(); });
  routines.add("text_dates", [](SEXP text, SEXP date_order) {
    return convert_text_dates(text, read_value<std::string>("date_order", date_order));
  });
  routines.add("design", [](const Result& fit, SEXP data) { return write_design(fit, data); });
  routines.add("numbers",
               [](SEXP values) { return to_r(std::span<const double>(read_numbers(values))); });
  routines.add("units", [](const Result& fit, const Data& data) { return list_units(fit, data); });
  routines.add("subset_rows", [](const Data& data, const std::string& subset) {
    return find_subset_rows(data, subset);
  });
}

}  // namespace skewfit::r
