#pragma once

#include <cstddef>

#include "base/design.hpp"
#include "model/regression.hpp"

// Tests of normal errors against Generalized Tukey Lambda ones. The
// null is the GTL shape that is nearest to the normal distribution. No statistic changes when the
// response is rescaled or a fitted value is added to it, so under normal errors their distributions
// depend on the design alone, and can be simulated exactly.

namespace skewfit {

/// The score test at the least-squares fit.
struct LagrangeMultiplier {
  double statistic = not_a_number;
  /// Rows that lie outside the null distribution's support, and so are left out.
  std::size_t range_violations = 0;
  /// True if the Hessian was not definite, so that the outer product of scores was used instead.
  bool used_outer_product = false;
};

/// NaN marks a statistic that a sample does not have.
struct NormalityStatistics {
  LagrangeMultiplier lm;
  double wald = not_a_number;
  double lr = not_a_number;
  double vuong = not_a_number;  ///< Negative values favour GTL.
  bool regular = true;          ///< Of the free GTL fit.
};

class NormalityTester {
 public:
  /// `design` has no offset. Unless `fits_gtl`, only the LM statistic is computed.
  NormalityTester(Design design, Information information, bool fits_gtl);

  /// If `is_normal`, as for a simulated sample, the fits start from the null and skip the
  /// multistart search.
  NormalityStatistics compute_statistics(const Array<double>& y, bool is_normal) const;
  /// The least-squares residuals of y.
  Vector compute_residuals(ConstSpan y) const;

 private:
  LagrangeMultiplier run_score_test(ConstSpan standardised) const;
  void compare_fits(const Array<double>& standardised, bool is_normal,
                    NormalityStatistics& found) const;

  Design design_;
  Predictor predictor_;
  Information information_;
  bool fits_gtl_;
};

}  // namespace skewfit
