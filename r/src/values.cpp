#include "values.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "column_conversion.hpp"
#include "handle.hpp"

namespace skewfit::r {
namespace {

double nan_to_na(double value) { return std::isnan(value) ? NA_REAL : value; }

// May longjmp on an R error.
SEXP make_charsxp(std::string_view text) {
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

template <class Convert>
sexp make_frame(const Table& table, const Convert& convert) {
  const sexp frame = allocate(VECSXP, table.names().size());
  for (R_xlen_t j = 0; const Column& column : table.columns()) {
    SET_VECTOR_ELT(frame, j++, convert(column));
  }
  set_attribute(frame, R_NamesSymbol, to_r(table.names()));
  // R's short form of the row names 1, 2, 3, ...
  const sexp row_names = allocate(INTSXP, 2);
  INTEGER(row_names)[0] = NA_INTEGER;
  INTEGER(row_names)[1] = -static_cast<int>(table.rows());
  set_attribute(frame, R_RowNamesSymbol, row_names);
  return with_class(frame, {"data.frame"});
}

sexp write_count(std::size_t count) { return to_r(static_cast<double>(count)); }

}  // namespace

sexp allocate(SEXPTYPE type, std::size_t size) {
  return safe[Rf_allocVector](type, static_cast<R_xlen_t>(size));
}

void set_attribute(SEXP object, SEXP name, SEXP value) { safe[Rf_setAttrib](object, name, value); }

sexp make_named_list(const Fields& fields) { return make_named_list(fields, std::identity()); }

sexp make_report(Fields fields, std::string_view text) {
  fields.emplace_back("text", to_r(text));
  return with_class(make_named_list(fields), {"skewfit_report"});
}

sexp with_class(const sexp& object, const std::vector<std::string>& classes) {
  set_attribute(object, R_ClassSymbol, to_r(classes));
  return object;
}

sexp call_function(const char* name, SEXP argument) {
  const sexp package = safe[R_FindNamespace](to_r(std::string_view("skewfit")));
  const sexp call = safe[Rf_lang2](safe[Rf_install](name), argument);
  return safe[Rf_eval](call, package);
}

std::string read_string(SEXP cell) {
  const std::string_view bytes = CHAR(cell);
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 128; })) {
    return std::string(bytes);
  }
  const sexp text = call_function("as_utf8", sexp(safe[Rf_ScalarString](cell)));
  return CHAR(STRING_ELT(text, 0));
}

std::vector<std::string> read_strings(SEXP strings) {
  std::vector<std::string> texts;
  if (Rf_isNull(strings)) return texts;
  if (!Rf_isString(strings))
    throw_input_error("text is needed, not {}", Rf_type2char(TYPEOF(strings)));
  for (const SEXP cell : get_elements<SEXP>(strings)) texts.push_back(read_string(cell));
  return texts;
}

std::string read_path(SEXP path) { return safe[Rf_translateChar](STRING_ELT(path, 0)); }

std::vector<std::string> read_names(SEXP object) {
  return Rf_isVector(object) ? read_strings(Rf_getAttrib(object, R_NamesSymbol))
                             : read_strings(R_NilValue);
}

sexp to_r(bool value) { return Rf_ScalarLogical(value ? TRUE : FALSE); }

sexp to_r(double value) { return safe[Rf_ScalarReal](nan_to_na(value)); }

sexp to_r(std::string_view text) {
  return cpp11::unwind_protect([&] { return Rf_ScalarString(make_charsxp(text)); });
}

sexp to_r(std::span<const double> values) {
  const sexp vector = allocate(REALSXP, values.size());
  std::ranges::transform(values, REAL(vector), nan_to_na);
  return vector;
}

sexp to_r(const std::vector<std::string>& texts) {
  return cpp11::unwind_protect([&] {
    const SEXP vector = PROTECT(Rf_allocVector(STRSXP, std::ssize(texts)));
    for (R_xlen_t i = 0; i < std::ssize(texts); ++i)
      SET_STRING_ELT(vector, i, make_charsxp(texts[i]));
    UNPROTECT(1);
    return vector;
  });
}

sexp to_r(const NamedValues& values) {
  const sexp vector = allocate(REALSXP, values.size());
  std::vector<std::string> names;
  for (const auto& [name, value] : values) {
    REAL(vector)[names.size()] = nan_to_na(value);
    names.push_back(name);
  }
  set_attribute(vector, R_NamesSymbol, to_r(names));
  return vector;
}

sexp to_r(const Matrix& matrix) {
  const sexp by_columns = safe[Rf_allocMatrix](REALSXP, static_cast<int>(matrix.rows()),
                                               static_cast<int>(matrix.columns()));
  double* next = REAL(by_columns);
  for (std::size_t j = 0; j < matrix.columns(); ++j) {
    for (std::size_t i = 0; i < matrix.rows(); ++i) *next++ = nan_to_na(matrix(i, j));
  }
  return by_columns;
}

sexp to_r(const Test& test) {
  const bool has_df = !std::isnan(test.df);
  return with_class(
      make_named_list({{"statistic", to_r(NamedValues{{"statistic", test.statistic}})},
                       {"parameter", has_df ? to_r(NamedValues{{"df", test.df}}) : sexp()},
                       {"p.value", to_r(test.p_value)},
                       {"method", to_r(fmt::format("{} ({})", test.name, test.method))},
                       {"note", to_r(test.note)}}),
      {"skewfit_test", "htest"});
}

sexp to_r(const std::vector<Test>& tests) {
  return make_named_list(tests, [](const Test& test) { return std::pair(test.name, to_r(test)); });
}

sexp to_r(const Table& table) { return make_frame(table, write_result_column); }

sexp write_data_frame(const Table& table) { return make_frame(table, write_column); }

sexp to_r(const Distribution& distribution) {
  const sexp parameters = make_named_list(distribution.parameters(), [](const auto& parameter) {
    return std::pair(parameter.first, to_r(parameter.second));
  });
  return with_class(
      make_named_list({{"family", to_r(distribution.family())}, {"parameters", parameters}}),
      {"skewfit_distribution"});
}

sexp to_r(const Result& result) {
  const sexp tables = make_named_list(result.tables(), [](const auto& table) {
    return std::pair(table.first, to_r(table.second));
  });
  // By R convention `model` holds the model frame, so the model type is named `kind`.
  return with_class(make_named_list({{"kind", to_r(result.model())},
                                     {"family", to_r(result.family())},
                                     {"formula_text", to_r(result.formula())},
                                     {"status", to_r(name_of(result.status()))},
                                     {"warnings", to_r(result.warnings())},
                                     {"notes", to_r(result.notes())},
                                     {"loglik", to_r(result.loglik())},
                                     {"aic", to_r(result.aic())},
                                     {"bic", to_r(result.bic())},
                                     {"n", to_r(result.n())},
                                     {"free_parameters", write_count(result.free_parameters())},
                                     {"dropped_rows", write_count(result.dropped_rows())},
                                     {"coef", to_r(result.coefficients())},
                                     {"params", to_r(result.parameters())},
                                     {"error_method", to_r(result.error_method())},
                                     {"corrections", to_r(result.corrections())},
                                     {"statistics", to_r(result.statistics())},
                                     {"tests", to_r(result.tests())},
                                     {"tables", tables},
                                     {"has_data", to_r(result.has_data())},
                                     {"handle", make_handle(result)}}),
                    {"skewfit"});
}

}  // namespace skewfit::r
