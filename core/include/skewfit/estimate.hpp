#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace skewfit {

/// The convergence status of a fit.
enum class Status {
  converged,   ///< An interior maximum of the parameter space.
  boundary,    ///< The optimum is on the boundary of that space, or at infinity.
  degenerate,  ///< The likelihood has no maximum, as when the scale collapses on tied values.
  failed,      ///< The optimiser did not converge.
};

std::string_view name_of(Status status);

/// True if the estimates are valid: `status` is converged or boundary.
constexpr bool is_usable(Status status) {
  return status == Status::converged || status == Status::boundary;
}

/// One number that a fit reports: a coefficient, or a parameter that is the same on every row.
struct Estimate {
  enum class Kind {
    free,
    fixed,     ///< Given by the user.
    boundary,  ///< At a bound, or diverging to infinity. It has no standard error.
    aliased,   ///< Its column is a combination of others. Its value is NaN.
  };

  std::string parameter;  ///< "loc", "alpha"
  std::string term;       ///< "log(lotsize)". Empty for a parameter on its natural scale.
  std::string name;       ///< Unique in the fit: "log(lotsize)", "alpha", "scale:age".
  double value = std::numeric_limits<double>::quiet_NaN();
  double std_error = std::numeric_limits<double>::quiet_NaN();
  Kind kind = Kind::free;
  /// Degrees of freedom of the t distribution behind its interval and p-value. Infinite: normal.
  double df = std::numeric_limits<double>::infinity();
};

std::string_view name_of(Estimate::Kind kind);

/// The outcome of a test of a hypothesis.
struct Test {
  std::string name;
  double statistic = std::numeric_limits<double>::quiet_NaN();
  double df = std::numeric_limits<double>::quiet_NaN();
  double p_value = std::numeric_limits<double>::quiet_NaN();
  std::string method;  ///< Where the p-value comes from: "chi-square", "simulated, 999 samples".
  std::string note;    ///< Caveats. Often empty.
};

/// Numbers with names, in the order in which they are shown.
using NamedValues = std::vector<std::pair<std::string, double>>;

}  // namespace skewfit
