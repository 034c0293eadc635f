#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "inference/covariance.hpp"
#include "skewfit/result.hpp"

// Inference after the copula was selected by AIC.

namespace skewfit {

/// The usable fits among which the copula was selected.
struct CopulaSelection {
  /// Each vector has an entry for each estimate of the selected fit.
  struct Candidate {
    double akaike_weight = 0;
    /// The candidate's estimate minus the selected one. NaN for a theta, whose meaning depends on
    /// the copula.
    Vector differences;
    /// The candidate's standard error over the selected one, or 1 if either has none.
    Vector std_error_ratios;
  };

  /// `selected` is one of `fits`, and usable.
  static CopulaSelection from_fits(std::span<const Result> fits, const Result& selected);

  void to_json(nlohmann::json& saved) const;
  /// Throws InputError if `saved` is damaged.
  static CopulaSelection from_json(const nlohmann::json& saved, std::size_t estimate_count);

  std::vector<Candidate> candidates;
};

/// Turns each standard error into the unconditional one of Buckland, Burnham and Augustin (1997):
/// the mean of sqrt(variance + difference^2) over the candidates, by Akaike weights.
void add_selection_variance(const CopulaSelection& selection, const Covariance& covariance,
                            Fit& fit);

/// Multiplies the p-value of independence by the number of copulas that could have rejected it.
void correct_independence_test(const CopulaSelection& selection, Fit& fit);

}  // namespace skewfit
