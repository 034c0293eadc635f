#include "criterion/breakdown.hpp"

#include <algorithm>

#include "criterion/huber.hpp"
#include "criterion/lid.hpp"

namespace skewfit {
namespace {

double get_peak_power(const FamilyInfo& info, const ParameterVector& distribution) {
  const auto k = info.find(ParameterRole::peak_power);
  return k ? distribution[*k] : info.peak_power;
}

// The tail index of a two-piece distribution: its df. Infinite for any other distribution.
double compute_tail_index(const FamilyInfo& info, const ParameterVector& distribution) {
  const std::size_t last = info.size() - 1;
  if (info.parameters[last].coordinate != Coordinate::reciprocal) return infinity;
  return distribution[last] *
         (info.find(ParameterRole::peak_power) ? get_peak_power(info, distribution) : 1);
}

}  // namespace

Breakdown get_breakdown_point(const FamilyInfo& info, const ParameterVector& distribution,
                              const EstimationMethod& method,
                              std::bitset<max_parameter_count> fixed_mask,
                              bool has_bounded_influence) {
  using Kind = EstimationMethod::Kind;
  const bool has_known_shapes = info.equivariance == Equivariance::location_scale &&
                                (fixed_mask >> 2U).count() == info.size() - 2;
  const bool is_location_only = has_known_shapes && fixed_mask[1];
  const bool is_likelihood = method.kind == Kind::ml || (method.kind == Kind::lq && method.q == 1);
  const bool is_symmetric = !info.find(ParameterRole::skew) || distribution[2] == 0;
  const bool is_like_median = is_symmetric && !info.find(ParameterRole::slant) &&
                              info.name != "gtl" &&
                              (has_bounded_influence || get_peak_power(info, distribution) <= 1);

  if (is_location_only && is_like_median && (is_likelihood || method.kind == Kind::huber)) {
    return {0.5, "For the location alone, with the scale and shapes known."};
  }
  if (method.kind == Kind::huber) {
    const double b = compute_clipped_variance(method.tuning);
    return {b / (b + square(method.tuning)),
            "Beyond this fraction of outliers the scale estimate is unbounded. In a regression it "
            "holds only for outliers in the response."};
  }
  if (const double df = compute_tail_index(info, distribution);
      is_likelihood && has_known_shapes && !fixed_mask[1] && df < infinity) {
    return {std::min(df, 1.0) / (df + 1),
            "With the shapes known. The scale breaks down beyond a fraction 1 / (df + 1) of "
            "outliers, or df / (df + 1) of tied values."};
  }
  if ((is_likelihood || method.kind == Kind::lid) && !has_bounded_influence) {
    return {0, "The influence of one value is unbounded."};
  }

  if (method.is_centred() && has_known_shapes && !fixed_mask[1] && is_exponential_power(info)) {
    const double h = 1 - method.q;
    return {h / std::pow(1 + h, 1 + 1 / get_peak_power(info, distribution)),
            "For the global maximum, with the shapes known: this fraction of tied values makes the "
            "scale collapse. A fit is the local maximum near a robust start, which often tolerates "
            "more."};
  }
  return {not_a_number, "None is known for this estimator."};
}

}  // namespace skewfit
