#pragma once

#include "inference/result_state.hpp"

namespace skewfit {

/// Twice the fall in log-likelihood at the ends of a profile interval of the estimate `index`.
double compute_deviance_limit(const Result::State& state, std::size_t index, double level);

/// The likelihood as a function of one estimate, with all the others fitted again at each value.
class ProfileLikelihood {
 public:
  /// Throws InputError for a fit for which the likelihood ratio has no chi-square distribution.
  ProfileLikelihood(const Result& result, std::size_t estimate);

  /// -infinity if `value` is invalid or puts a row outside the support; NaN if the refit fails.
  double compute_loglik(double value) const;

  /// The values that a likelihood ratio test would not reject. An end is that of the estimate's
  /// range if the likelihood never falls far enough, and NaN if a refit on the way there fails.
  Interval compute_interval(double level) const;

 private:
  double to_parameter_value(double index) const;
  double find_endpoint(double direction, double z) const;

  const Result::State& state_;
  const Table& rows_;
  std::size_t estimate_index_;
  const ParameterEstimate& estimate_;
  Vector warm_start_;
};

}  // namespace skewfit
