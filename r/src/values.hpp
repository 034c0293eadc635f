#pragma once

#include <cpp11/protect.hpp>
#include <cpp11/sexp.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skewfit/distribution.hpp"
#include "skewfit/result.hpp"

// Conversions from core types to R values, and from basic R values to C++.
//
// R reports an error by a long jump, which would skip destructors. So whatever can fail in R's API
// is called through cpp11::safe, which turns the jump into an exception. See routine.hpp.

namespace skewfit::r {

using cpp11::safe;
using cpp11::sexp;
using Fields = std::vector<std::pair<std::string_view, sexp>>;

sexp allocate(SEXPTYPE type, std::size_t size);
void set_attribute(SEXP object, SEXP name, SEXP value);
sexp make_named_list(const Fields& fields);
/// A list of results, which prints as `text`.
sexp make_report(Fields fields, std::string_view text);
sexp with_class(const sexp& object, const std::vector<std::string>& classes);
/// Calls a function of one argument, as the package's own code would find it.
sexp call_function(const char* name, SEXP argument);

/// The elements of a vector, which R may have to compute first.
template <class T>
std::span<const T> get_elements(SEXP vector) {
  const std::size_t size = Rf_xlength(vector);
  if (size == 0) return {};
  const void* data = ALTREP(vector) ? safe[DATAPTR_RO](vector) : DATAPTR_RO(vector);
  return {static_cast<const T*>(data), size};
}

/// One element of a character vector, in UTF-8 whatever its own encoding.
std::string read_string(SEXP cell);
std::vector<std::string> read_strings(SEXP strings);
/// The system takes a path in the session's own encoding.
std::string read_path(SEXP path);
/// Empty if there are none.
std::vector<std::string> read_names(SEXP object);

// The core marks what is missing with NaN, and R with NA. These give NA.

inline sexp to_r(const sexp& value) { return value; }
sexp to_r(bool value);
sexp to_r(double value);
sexp to_r(std::string_view text);
sexp to_r(std::span<const double> values);
sexp to_r(const std::vector<std::string>& texts);
sexp to_r(const NamedValues& values);
sexp to_r(const Matrix& matrix);
/// An "htest".
sexp to_r(const Test& test);
sexp to_r(const std::vector<Test>& tests);
/// A data frame, in which the core's factors are text.
sexp to_r(const Table& table);
sexp to_r(const Distribution& distribution);
/// A list of a fit's attributes, whose element `handle` owns the Result. See handle.hpp.
sexp to_r(const Result& result);

template <class T>
sexp to_r(const std::optional<T>& value) {
  return value ? to_r(*value) : sexp();
}

/// A data frame, in which the core's factors are factors.
sexp write_data_frame(const Table& table);

/// A list with an element for each item. `entry` gives an item's name and value.
template <class Items, class Entry>
sexp make_named_list(const Items& items, const Entry& entry) {
  const sexp list = allocate(VECSXP, std::size(items));
  std::vector<std::string> names;
  for (const auto& item : items) {
    const auto& [name, value] = entry(item);
    SET_VECTOR_ELT(list, std::ssize(names), value);
    names.emplace_back(name);
  }
  set_attribute(list, R_NamesSymbol, to_r(names));
  return list;
}

}  // namespace skewfit::r
