#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "family/info.hpp"
#include "family/kernel.hpp"
#include "skewfit/matrix.hpp"
#include "skewfit/tail.hpp"

namespace skewfit {

/// A moment that diverges is infinite, and one that has no sign or no meaning is NaN.
struct Moments {
  double mean = not_a_number;
  double variance = not_a_number;
  double skewness = not_a_number;
  double excess_kurtosis = not_a_number;
};

/// The point masses of a distribution.
struct Atoms {
  enum class Kind {
    none,
    zero,     ///< One at 0, and a density above it.
    lattice,  ///< At 0, spacing, 2 spacing, ..., and nothing between them.
  };
  Kind kind = Kind::none;
  double spacing = 0;
};

/// Moments of the residuals of a preliminary least-squares fit to the response, or to its logarithm
/// if the family has positive support.
struct ResidualMoments {
  double sd = 1;
  double skewness = 0;
  double excess_kurtosis = 0;
};

/// Warnings about a fitted distribution, and whether the regularity conditions hold.
struct FitDiagnostics {
  std::vector<std::string> warnings;  ///< Plain sentences.
  bool is_regular = true;             ///< False if the usual standard errors and tests fail.
};

/// An immutable distribution family. All other code uses families only through this interface.
/// Every method except `check_parameters` requires valid parameters.
class Family {
 public:
  virtual ~Family() = default;

  virtual const FamilyInfo& info() const = 0;
  virtual std::unique_ptr<Kernel> make_kernel(const KernelPlan& plan) const = 0;

  /// True if its kernels have exact derivatives of the tails: see
  /// Kernel::compute_log_odds_derivatives.
  virtual bool has_log_odds_derivatives() const { return false; }

  /// Throws InputError for invalid parameters, naming the parameter, its value and the allowed
  /// range. By default each parameter must lie in its Domain. For given values of the
  /// must_be_shared parameters, the valid set must be a box, because RowDistributions checks only
  /// two corners.
  virtual void check_parameters(const ParameterVector& point) const;

  /// None, unless overridden.
  virtual Atoms atoms(const ParameterVector& /*point*/) const { return {}; }

  /// The whole line for a location-scale family, else from 0 up, unless overridden.
  virtual Interval support(const ParameterVector& point) const;

  virtual Moments moments(const ParameterVector& point) const = 0;
  /// Called on every row of a prediction. Override it if the other moments are expensive.
  virtual double mean(const ParameterVector& point) const { return moments(point).mean; }

  /// The conditional mean of the tail of probability p (expected shortfall), for 0 < p < 1 and a
  /// tail whose mean exists. Computed by quadrature unless overridden.
  virtual double tail_mean(const ParameterVector& point, double p, Tail tail) const;

  /// Minus the expected log density. By quadrature, unless overridden.
  virtual double entropy(const ParameterVector& point) const;

  /// The Fisher information of one observation, in the parameters' coordinates. By quadrature,
  /// unless overridden.
  virtual Matrix information(const ParameterVector& point) const;

  /// Starting values, most promising first. Only the shapes are used: the fit estimates the initial
  /// location and scale, or mean and dispersion, from the data.
  virtual std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& /*sketch*/) const {
    return {ParameterVector{}};
  }

  virtual FitDiagnostics diagnose_fit(const ParameterVector& /*fitted*/) const { return {}; }
};

/// Formats a domain to complete "must be ...": "finite and above 0", "any finite number".
std::string format_domain(const Domain& domain);

/// Every family, in the order of list.def.
std::vector<const Family*> list_families();

/// Throws InputError for an unknown name, and suggests the nearest match.
const Family& find_family(std::string_view name);

/// The index of a parameter. Throws InputError for an unknown name, and suggests the nearest match.
std::size_t find_parameter(const FamilyInfo& family, std::string_view name);

}  // namespace skewfit
