#include "column_conversion.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/input_error.hpp"
#include "data.hpp"
#include "skewfit/dates.hpp"

namespace skewfit::r {
namespace {

// The core knows a time zone only by each row's offset, which this attribute carries back to R.
constexpr const char* utc_offsets_attribute = "utc_offsets";

SEXP get_attribute(SEXP object, const char* name) {
  return Rf_getAttrib(object, safe[Rf_install](name));
}

Column read_factor(SEXP factor) {
  const auto given = get_elements<int>(factor);
  std::vector<std::int32_t> codes(given.size());
  std::ranges::transform(given, codes.begin(), [](int code) {
    return code == NA_INTEGER ? Column::missing_code : code - 1;
  });
  return Column::factor(std::move(codes), read_strings(Rf_getAttrib(factor, R_LevelsSymbol)));
}

// R keeps one copy of each string, so addresses tell them apart. The core merges those that differ
// only in their encoding.
Column read_text(SEXP strings) {
  std::unordered_map<SEXP, std::int32_t> code_of{{NA_STRING, Column::missing_code}};
  std::vector<std::int32_t> codes;
  std::vector<std::string> levels;
  codes.reserve(Rf_xlength(strings));
  for (const SEXP cell : get_elements<SEXP>(strings)) {
    const auto [entry, is_new] = code_of.try_emplace(cell, levels.size());
    if (is_new) levels.push_back(read_string(cell));
    codes.push_back(entry->second);
  }
  return Column::text(std::move(codes), std::move(levels));
}

// The source is the plain count, which a model saved without column types was fitted to.
Column read_dates(SEXP values, DateUnit unit) {
  const SEXP stored_offsets = get_attribute(values, utc_offsets_attribute);
  sexp offsets = stored_offsets;
  if (Rf_isNull(stored_offsets) && unit == DateUnit::seconds) {
    offsets = call_function("compute_utc_offsets", values);
  }
  const std::span<const int> seconds = get_elements<int>(offsets);
  const Array<double> counts = read_numbers(values);
  return Column::date(counts, unit, std::vector<std::int32_t>(seconds.begin(), seconds.end()))
      .with_source(Column::numeric(counts));
}

// As in lm, a labelled variable enters a formula as its codes.
Column read_labelled(SEXP values) {
  const sexp cleared = call_function("clear_user_missing", values);
  if (Rf_isString(values)) return read_text(cleared);
  const SEXP codes = get_attribute(values, "labels");
  ValueLabels labels;
  for (std::size_t i = 0; const std::string& label : read_names(codes)) {
    const double code = read_numbers(codes)[i++];
    if (!std::isnan(code)) labels.emplace(code, label);
  }
  const Array<double> numbers = read_numbers(cleared);
  if (labels.empty()) return Column::numeric(numbers);
  return Column::labelled(numbers, std::move(labels), LabelledAs::numeric);
}

sexp write_factor(const Column& column) {
  const sexp codes = allocate(INTSXP, column.size());
  std::ranges::transform(column.codes(), INTEGER(codes), [](int code) {
    return code == Column::missing_code ? NA_INTEGER : code + 1;
  });
  const std::vector<std::string> levels(column.levels().begin(), column.levels().end());
  set_attribute(codes, R_LevelsSymbol, to_r(levels));
  return with_class(codes, {"factor"});
}

sexp write_date_times(std::span<const double> seconds) {
  const sexp vector = to_r(seconds);
  set_attribute(vector, safe[Rf_install]("tzone"), to_r(std::string_view("UTC")));
  return with_class(vector, {"POSIXct", "POSIXt"});
}

sexp write_dates(const Column& dates) {
  if (dates.date_unit() == DateUnit::seconds) return write_date_times(dates.values());
  return with_class(to_r(dates.values()), {"Date"});
}

sexp write_labelled(const Column& column) {
  NamedValues labels;
  for (const auto& [code, label] : *column.value_labels()) labels.emplace_back(label, code);
  const sexp vector = to_r(column.values());
  set_attribute(vector, safe[Rf_install]("labels"), to_r(labels));
  return with_class(vector, {"haven_labelled", "vctrs_vctr", "double"});
}

}  // namespace

Column read_column(const std::string& name, SEXP values) {
  if (Rf_isArray(values) && Rf_xlength(values) != Rf_nrows(values)) {
    throw_input_error("'{}' is a matrix; give each of its columns a name of its own in the data",
                      name);
  }
  if (Rf_inherits(values, "Date")) return read_dates(values, DateUnit::days);
  if (Rf_inherits(values, "POSIXt")) return read_dates(values, DateUnit::seconds);
  if (Rf_inherits(values, "haven_labelled")) return read_labelled(values);
  if (Rf_isFactor(values)) return read_factor(values);
  if (Rf_isString(values)) return read_text(values);
  if (Rf_isLogical(values)) return Column::logical(read_numbers(values));
  if (Rf_isReal(values) || Rf_isInteger(values)) return Column::numeric(read_numbers(values));
  throw_input_error(
      "'{}' is of type {}, but must hold numbers, truth values, text, dates or a factor", name,
      Rf_type2char(TYPEOF(values)));
}

sexp write_column(const Column& column) {
  if (column.is_factor()) return write_factor(column);
  if (column.value_labels() != nullptr) return write_labelled(column);
  if (column.kind() == Column::Kind::logical) {
    return safe[Rf_coerceVector](to_r(column.values()), LGLSXP);
  }
  if (!column.is_date()) return to_r(column.values());
  const sexp dates = write_dates(column);
  if (!column.utc_offsets().empty()) {
    const sexp offsets = allocate(INTSXP, column.size());
    std::ranges::copy(column.utc_offsets(), INTEGER(offsets));
    set_attribute(dates, safe[Rf_install](utc_offsets_attribute), offsets);
  }
  return dates;
}

sexp write_result_column(const Column& column) {
  if (column.is_factor()) return safe[Rf_asCharacterFactor](write_factor(column));
  if (!column.is_date()) return write_column(column);
  const auto has_time_of_day = [](double days) { return days > std::floor(days); };
  if (column.date_unit() == DateUnit::seconds ||
      std::ranges::none_of(column.values(), has_time_of_day)) {
    return write_dates(column);
  }
  std::vector<double> seconds(column.size());
  std::ranges::transform(column.values(), seconds.begin(), [](double days) {
    return std::round(days * seconds_per_day * 1e6) / 1e6;
  });
  return write_date_times(seconds);
}

}  // namespace skewfit::r
