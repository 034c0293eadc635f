#include "options.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/input_error.hpp"
#include "data.hpp"

namespace skewfit::r {
namespace {

// Element i of a list or of an atomic vector, as a value of its own.
sexp get_element(SEXP vector, R_xlen_t i) {
  if (TYPEOF(vector) == VECSXP) return VECTOR_ELT(vector, i);
  if (Rf_isString(vector)) return safe[Rf_ScalarString](get_elements<SEXP>(vector)[i]);
  return to_r(read_numbers(vector)[i]);
}

struct Reader {
  std::string_view name;

  void require(bool holds, std::string_view expected) const {
    if (!holds) throw_input_error("{} must be {}", name, expected);
  }

  static double read_number_or_nan(SEXP given) {
    const bool is_number = (Rf_isReal(given) || Rf_isInteger(given)) && Rf_xlength(given) == 1;
    return is_number ? read_numbers(given)[0] : NA_REAL;
  }

  void read(SEXP given, bool& value) const {
    const bool is_flag = Rf_isLogical(given) && Rf_xlength(given) == 1;
    require(is_flag && get_elements<int>(given)[0] != NA_LOGICAL, "TRUE or FALSE");
    value = get_elements<int>(given)[0] != 0;
  }

  void read(SEXP given, double& value) const {
    value = read_number_or_nan(given);
    require(!std::isnan(value), "a number");
  }

  template <std::integral T>
  void read(SEXP given, T& value) const {
    using Limits = std::numeric_limits<T>;
    const double number = read_number_or_nan(given);
    if (number != std::floor(number) || number < Limits::min() ||
        number >= std::ldexp(1, Limits::digits)) {
      throw_input_error("{} must be a whole number from 0 to {}", name, Limits::max());
    }
    value = static_cast<T>(number);
  }

  void read(SEXP given, std::string& value) const {
    const bool is_string = Rf_isString(given) && Rf_xlength(given) == 1;
    require(is_string && get_elements<SEXP>(given)[0] != NA_STRING, "a string");
    value = read_string(get_elements<SEXP>(given)[0]);
  }

  template <class T>
  void read(SEXP given, std::optional<T>& value) const {
    read(given, value.emplace());
  }

  static bool is_collection(SEXP given) {
    return TYPEOF(given) == VECSXP || Rf_isString(given) || Rf_isReal(given) || Rf_isInteger(given);
  }

  template <class T>
  void read(SEXP given, std::vector<T>& values) const {
    require(is_collection(given), std::is_arithmetic_v<T> ? "numbers" : "strings");
    values.resize(Rf_xlength(given));
    const std::string each = fmt::format("each of {}", name);
    for (R_xlen_t i = 0; T & value : values) Reader{each}.read(get_element(given, i++), value);
  }

  template <class T>
  void read(SEXP given, std::map<std::string, T>& values) const {
    const std::vector<std::string> keys = read_names(given);
    require(is_collection(given) && std::ssize(keys) == Rf_xlength(given) &&
                std::ranges::count(keys, "") == 0,
            "a vector or a list with a name for each value");
    for (R_xlen_t i = 0; const std::string& key : keys) {
      if (std::ranges::count(keys, key) > 1) throw_input_error("{} gives '{}' twice", name, key);
      Reader{fmt::format("{}['{}']", name, key)}.read(get_element(given, i++), values[key]);
    }
  }
};

}  // namespace

void set_option(const Option& option, SEXP given) {
  if (Rf_isNull(given)) return;
  std::visit([&](auto* field) { Reader{option.name}.read(given, *field); }, option.field);
}

void set_options(const Options& options, SEXP given) {
  const std::vector<std::string> names = read_names(given);
  if (std::ssize(names) != Rf_xlength(given) || std::ranges::count(names, "") > 0) {
    throw_input_error("every option needs its name, as in level = 0.9");
  }
  for (R_xlen_t i = 0; const std::string& name : names) {
    const Option& option = find_option(options, name);
    if (std::ranges::count(names, name) > 1)
      throw_input_error("the option '{}' is given twice", name);
    set_option(option, VECTOR_ELT(given, i++));
  }
}

}  // namespace skewfit::r
