#pragma once

#include "inference/confidence_curve.hpp"
#include "models/iv/instrument_moments.hpp"
#include "skewfit/estimate.hpp"

namespace skewfit {

/// The conditional likelihood ratio test (Moreira 2003) of s'd = t, where d is the difference of
/// the endogenous coefficients from their estimates. It keeps its size however weak the instruments
/// are. With as many instruments as endogenous terms it is the test of Anderson and Rubin (1949).
///
/// This is the form of Kleibergen (2005), for any sandwich covariance. The Anderson-Rubin statistic
/// is split into a score statistic K and an overidentification statistic J, which are combined
/// given a statistic r of the instruments' strength:
///
///   CLR = (K + J - r + sqrt((K + J - r)^2 + 4 K r)) / 2.
///
/// CLR gives J little weight, so it can accept a value that both Anderson-Rubin and Wald reject. As
/// in Kleibergen's J-K test, a fraction of the level is therefore spent on that case: a value is
/// also rejected if Wald rejects it at level a and Anderson-Rubin at a / 4. By Bonferroni's
/// inequality the size is at most 1.25 a, and with strong instruments, where CLR is Wald, it is a.
///
/// With several endogenous terms, the directions of d that are not tested take their restricted
/// limited-information maximum likelihood values, and each uses up an instrument. The test is
/// conservative if those directions are weakly identified (Kleibergen 2021).
class ConditionalLikelihoodRatio {
 public:
  /// `moments` must outlive this object. `contrast` is s, and s'd must have a standard error of 1.
  ConditionalLikelihoodRatio(const InstrumentMoments& moments, Vector contrast);

  /// "Anderson-Rubin" or "conditional likelihood ratio"
  static std::string get_method_name(const InstrumentMoments& moments);

  /// The statistic, the number of instruments behind it, the p-value and the method.
  Test run_test(double null_value) const;
  /// See ConfidenceCurve::tabulate.
  ConfidenceCurve tabulate_curve(double exact_null_value) const;
  /// At each node of a curve, the norm of the structural residuals under that null hypothesis, over
  /// their norm at the estimates.
  Vector compute_residual_ratios(const ConfidenceCurve& curve) const;

 private:
  struct Components {
    double score = 0;
    double overidentification = 0;
    double strength = 0;
  };

  Vector make_constraint(double null_value) const;
  Components compute_components(double null_value) const;
  Vector find_weakest_direction(ConstSpan constraint) const;

  const InstrumentMoments& moments_;
  Vector contrast_;
  Matrix explained_products_;  // V'Z Z'V
  Matrix inverse_products_;    // (V'V)^-1
  double instrument_df_;       // the instruments that the untested directions leave
};

}  // namespace skewfit
