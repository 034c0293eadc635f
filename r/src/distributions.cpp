// Distribution objects, which reject invalid parameters, and d/p/q/r functions, which follow R's
// conventions.

#include <R_ext/Random.h>

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "routine.hpp"

namespace skewfit::r {
namespace {

using Parameters = Distribution::Parameters;
using In = Distribution::In;
using Out = Distribution::Out;

Array<double> read_argument(std::string_view name, SEXP values) {
  if (!Rf_isNumeric(values)) throw_input_error("{} must be numeric", name);
  return read_numbers(values);
}

Parameters read_parameters(SEXP list) {
  const std::vector<std::string> names = read_names(list);
  if (std::ssize(names) != Rf_xlength(list)) throw_input_error("every parameter needs its name");
  Parameters parameters;
  for (R_xlen_t k = 0; const std::string& name : names) {
    const bool is_new = parameters.emplace(name, read_argument(name, VECTOR_ELT(list, k++))).second;
    if (!is_new) throw_input_error("the parameter '{}' is given twice", name);
  }
  return parameters;
}

Distribution make_distribution(const std::string& family, const Parameters& parameters) {
  return {family, parameters};
}

Tail read_tail(SEXP lower) {
  return read_value<bool>("lower.tail", lower) ? Tail::lower : Tail::upper;
}

Scale read_scale(std::string_view name, SEXP is_log) {
  return read_value<bool>(name, is_log) ? Scale::log : Scale::plain;
}

// A single value stays single, since the core shares it between rows.
Array<double> recycle(const Array<double>& values, std::size_t size) {
  if (values.size() == 1 || values.size() == size) return values;
  std::vector<double> repeated(size, NA_REAL);
  for (std::size_t i = 0; i < size && !values.empty(); ++i) repeated[i] = values[i % values.size()];
  return repeated;
}

// One call of a d/p/q/r function, with its arguments recycled to the length of the output.
class RecycledCall {
 public:
  RecycledCall(std::string family, Parameters parameters, const Array<double>& x, std::size_t size)
      : family_(std::move(family)), parameters_(std::move(parameters)), x_(recycle(x, size)) {
    for (auto& [name, values] : parameters_) values = recycle(values, size);
  }

  /// A missing argument passes through. Any other NaN comes with a warning.
  template <class Function>
  void evaluate(const Function& function, Out out) {
    if (const auto distribution = try_make_distribution(parameters_)) {
      function(*distribution, x_, out);
    } else {
      evaluate_valid_rows(function, out);
    }
    bool has_new_nan = false;
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (!std::isnan(out[i])) continue;
      const std::optional<double> missing = find_missing_argument(i);
      out[i] = missing.value_or(R_NaN);
      has_new_nan |= !missing;
    }
    if (has_new_nan)
      cpp11::warning("NaNs produced%s%s", error_message_.empty() ? "" : ": ",
                     error_message_.c_str());
  }

 private:
  static double at(const Array<double>& values, std::size_t i) {
    return values[values.size() == 1 ? 0 : i];
  }

  std::optional<double> find_missing_argument(std::size_t i) const {
    if (std::isnan(at(x_, i))) return at(x_, i);
    for (const auto& [name, values] : parameters_) {
      if (std::isnan(at(values, i))) return at(values, i);
    }
    return std::nullopt;
  }

  std::optional<Distribution> try_make_distribution(const Parameters& parameters) {
    try {
      return make_distribution(family_, parameters);
    } catch (const InputError& error) {
      error_message_ = error.what();
      return std::nullopt;
    }
  }

  static Array<double> select_rows(const Array<double>& values, std::span<const std::size_t> rows) {
    return values.size() == 1 ? values : values.take(rows);
  }

  Parameters select_parameters(std::span<const std::size_t> rows) const {
    Parameters parameters = parameters_;
    for (auto& [name, values] : parameters) values = select_rows(values, rows);
    return parameters;
  }

  template <class Function>
  void evaluate_valid_rows(const Function& function, Out out) {
    std::ranges::fill(out, R_NaN);
    const auto is_shared = [](const auto& parameter) { return parameter.second.size() == 1; };
    if (std::ranges::all_of(parameters_, is_shared)) return;

    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < out.size(); ++i) {
      check_interrupt();
      if (!find_missing_argument(i) && try_make_distribution(select_parameters({&i, 1})))
        rows.push_back(i);
    }
    if (rows.empty()) return;
    std::vector<double> values(rows.size());
    function(make_distribution(family_, select_parameters(rows)), select_rows(x_, rows), values);
    for (std::size_t i = 0; i < rows.size(); ++i) out[rows[i]] = values[i];
  }

  std::string family_;
  Parameters parameters_;
  Array<double> x_;
  std::string error_message_;
};

// The output is as long as the longest argument, and has its names and dimensions.
template <class Function>
sexp evaluate(const std::string& family, SEXP parameters, SEXP x, const Function& function) {
  const Array<double> values = read_argument("the first argument", x);
  SEXP longest = x;
  bool is_empty = values.empty();
  for (R_xlen_t k = 0; k < Rf_xlength(parameters); ++k) {
    const SEXP parameter = VECTOR_ELT(parameters, k);
    if (Rf_xlength(parameter) > Rf_xlength(longest)) longest = parameter;
    is_empty |= Rf_xlength(parameter) == 0;
  }
  if (is_empty) return allocate(REALSXP, 0);

  const std::size_t size = Rf_xlength(longest);
  const sexp out = allocate(REALSXP, size);
  RecycledCall(family, read_parameters(parameters), values, size)
      .evaluate(function, {REAL(out), size});
  for (const SEXP name : {R_DimSymbol, R_DimNamesSymbol, R_NamesSymbol}) {
    const SEXP value = Rf_getAttrib(longest, name);
    if (!Rf_isNull(value)) set_attribute(out, name, value);
  }
  return out;
}

// A seed for the core from R's generator, so that set.seed() governs it.
double draw_seed() {
  return cpp11::unwind_protect([] {
    GetRNGstate();
    const double seed = 1 + R_unif_index(0x1p50);
    PutRNGstate();
    return seed;
  });
}

void add_dpqr(Routines& routines) {
  routines.add("density", [](const std::string& family, SEXP parameters, SEXP x, SEXP is_log) {
    return evaluate(family, parameters, x, [&](const Distribution& distribution, In in, Out out) {
      distribution.density(in, read_scale("log", is_log), out);
    });
  });
  routines.add("probability", [](const std::string& family, SEXP parameters, SEXP q, SEXP lower,
                                 SEXP is_log) {
    return evaluate(family, parameters, q, [&](const Distribution& distribution, In in, Out out) {
      distribution.probability(in, read_tail(lower), read_scale("log.p", is_log), out);
    });
  });
  routines.add("quantile", [](const std::string& family, SEXP parameters, SEXP p, SEXP lower,
                              SEXP is_log) {
    return evaluate(family, parameters, p, [&](const Distribution& distribution, In in, Out out) {
      distribution.quantile(in, read_tail(lower), read_scale("log.p", is_log), out);
    });
  });
  routines.add("mass", [](const std::string& family, SEXP parameters, SEXP x) {
    return evaluate(family, parameters, x, [](const Distribution& distribution, In in, Out out) {
      distribution.mass(in, out);
    });
  });
  routines.add("tail_mean", [](const std::string& family, SEXP parameters, SEXP p, SEXP lower) {
    return evaluate(family, parameters, p, [&](const Distribution& distribution, In in, Out out) {
      distribution.tail_mean(in, read_tail(lower), out);
    });
  });
  routines.add("sample", [](const std::string& family, SEXP parameters, SEXP n, SEXP seed) {
    const std::size_t size = read_value<std::uint64_t>("n", n);
    const auto key = Rf_isNull(seed) ? static_cast<std::uint64_t>(draw_seed())
                                     : read_value<std::uint64_t>("seed", seed);
    const sexp draws = allocate(REALSXP, size);
    if (size == 0) return draws;
    RecycledCall(family, read_parameters(parameters), {0.0}, size)
        .evaluate(
            [&](const Distribution& distribution, In, Out out) { distribution.sample(key, out); },
            {REAL(draws), size});
    return draws;
  });
}

}  // namespace

Distribution read_distribution(SEXP distribution) {
  if (TYPEOF(distribution) != VECSXP || Rf_xlength(distribution) != 2 ||
      TYPEOF(VECTOR_ELT(distribution, 1)) != VECSXP) {
    throw_input_error("a distribution is needed, such as distribution() returns");
  }
  return make_distribution(read_value<std::string>("family", VECTOR_ELT(distribution, 0)),
                           read_parameters(VECTOR_ELT(distribution, 1)));
}

void add_distributions(Routines& routines) {
  add_dpqr(routines);
  routines.add("draw_seed", [] { return draw_seed(); });
  routines.add("families", [] { return families(); });
  routines.add("family_parameters", [](SEXP family) {
    return family_parameters(read_value<std::string>("family", family));
  });
  routines.add("distribution", [](const Distribution& distribution) { return distribution; });
  routines.add("property_names", [] { return Distribution::property_names(); });
  routines.add("property", [](const Distribution& distribution, const std::string& name) {
    return distribution.property(name);
  });
  routines.add("information",
               [](const Distribution& distribution) { return distribution.information(); });
}

}  // namespace skewfit::r
