#include "inference/wald.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/input_error.hpp"
#include "base/interrupt.hpp"
#include "inference/confidence_curve.hpp"
#include "numeric/special.hpp"
#include "numeric/working_unit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Below this many degrees of freedom, Satterthwaite's approximation is poor (Tipton 2015).
constexpr double min_reliable_df = 4;

double compute_link_centre(const ParameterEstimate& estimate) {
  return apply_link(estimate.link, estimate.value) + estimate.shift;
}

double compute_interval_centre(const ParameterEstimate& estimate) {
  return estimate.shift == 0 ? estimate.value
                             : apply_inverse_link(estimate.link, compute_link_centre(estimate));
}

double compute_quadratic_statistic(const Contrasts& contrasts) {
  if (!std::isfinite(arrays::sum(contrasts.covariance.entries()))) return not_a_number;
  const ModifiedCholeskySolver solver(contrasts.covariance);
  if (!solver.is_definite()) return not_a_number;
  return arrays::dot(contrasts.values, solver.solve(contrasts.values));
}

}  // namespace

void check_level(double level) {
  if (!(level > 0 && level < 1))
    throw_input_error("level is {}, but must lie between 0 and 1", level);
}

Interval compute_wald_interval(const ParameterEstimate& estimate, double level) {
  check_level(level);
  if (estimate.confidence_curve) return estimate.confidence_curve->compute_interval(level);
  if (std::isnan(estimate.std_error)) return {not_a_number, not_a_number};
  const double index = compute_link_centre(estimate);
  const double half_width =
      SmallSampleCorrection::from_estimate(estimate).compute_critical_value((1 - level) / 2) *
      estimate.std_error / compute_inverse_link_derivative(estimate.link, estimate.value);
  const auto end = [&](double move) {
    // The standard error of 1 / df is about proportional to 1 / df + 0.2, so the interval is
    // symmetric in its logarithm.
    const double size = index + 0.2;
    const double at = estimate.link == Link::reciprocal
                          ? std::max(0.0, index + size * std::expm1(move / size))
                          : index + move;
    return std::clamp(apply_inverse_link(estimate.link, at), estimate.range.low,
                      estimate.range.high);
  };
  return {end(-half_width), end(half_width)};
}

std::vector<LinearForm> rescale_forms(std::span<const LinearForm> forms,
                                      const Covariance& covariance) {
  std::vector<LinearForm> rescaled(forms.begin(), forms.end());
  for (LinearForm& form : rescaled) {
    double magnitude = 0;
    for (const auto& [i, weight] : form.weights) {
      magnitude = std::max(magnitude, std::abs(weight) * covariance.get_unit(i));
    }
    const double unit = choose_unit(magnitude);
    form.constant /= unit;
    for (auto& [i, weight] : form.weights) weight /= unit;
  }
  return rescaled;
}

Contrasts build_contrasts(std::span<const LinearForm> given, const Fit& fit,
                          const Covariance& covariance) {
  const std::vector<LinearForm> forms = rescale_forms(given, covariance);
  const auto get_factor = [&](std::size_t i) {
    return fit.estimates[i].se_multiplier * covariance.get_unit(i);
  };
  const std::size_t count = forms.size();
  Contrasts contrasts{Vector(count), Matrix(count, count), Vector(count, infinity)};
  std::set<std::size_t> used;
  for (const LinearForm& form : forms) {
    for (const auto& [i, weight] : form.weights) used.insert(i);
  }
  Vector with_estimate(fit.estimates.size());  // one form's covariance with each used estimate
  for (std::size_t a = 0; a < count; ++a) {
    poll_interrupt();
    for (const std::size_t j : used) with_estimate[j] = 0;
    contrasts.values[a] = forms[a].constant;
    for (const auto& [i, left] : forms[a].weights) {
      const ParameterEstimate& estimate = fit.estimates[i];
      contrasts.values[a] += left * compute_interval_centre(estimate);
      contrasts.df[a] = std::min(contrasts.df[a], estimate.df);
      for (const std::size_t j : used)
        with_estimate[j] += left * get_factor(i) * covariance.get_scaled(i, j);
    }
    contrasts.shares_one_variance &= contrasts.df[a] == fit.residual_df;
    for (std::size_t b = 0; b < count; ++b) {
      for (const auto& [j, right] : forms[b].weights) {
        contrasts.covariance(a, b) += right * get_factor(j) * with_estimate[j];
      }
    }
  }
  return contrasts;
}

double compute_wald_statistic(std::span<const LinearForm> forms, const Fit& fit,
                              const Covariance& covariance) {
  return compute_quadratic_statistic(build_contrasts(forms, fit, covariance));
}

Test make_chi_square_test(std::string name, double statistic, double df) {
  return {std::move(name), statistic, df, chi_square_upper_tail(statistic, df), "chi-square"};
}

std::vector<bool> flag_unreliable_variances(ConstSpan df) {
  const double limit = std::min(min_reliable_df, std::ranges::max(df) / min_reliable_df);
  std::vector<bool> flags;
  for (const double contrast_df : df) flags.push_back(contrast_df < limit);
  return flags;
}

// The Wishart approximation misses the long tail that one unreliable variance gives the statistic.
// So such a variance is multiplied by the squared ratio of its own t quantile to the common one,
// and does not lower the degrees of freedom of the others.
Test run_wald_test(std::string name, Contrasts contrasts) {
  const std::vector<bool> is_unreliable = flag_unreliable_variances(contrasts.df);
  Vector inverse_df;
  for (std::size_t a = 0; a < is_unreliable.size(); ++a) {
    if (!is_unreliable[a]) inverse_df.push_back(1 / contrasts.df[a]);
  }
  const double common_df = std::isnan(contrasts.joint_df)
                               ? static_cast<double>(inverse_df.size()) / arrays::sum(inverse_df)
                               : contrasts.joint_df;
  for (std::size_t a = 0; a < is_unreliable.size(); ++a) {
    if (!is_unreliable[a]) continue;
    contrasts.covariance(a, a) *= square(std::max(
        student_quantile(0.975, contrasts.df[a]) / student_quantile(0.975, common_df), 1.0));
  }

  const auto count = static_cast<double>(contrasts.values.size());
  Test test = make_chi_square_test(std::move(name), compute_quadratic_statistic(contrasts), count);
  if (std::isinf(common_df)) return test;
  const bool is_hotelling = !contrasts.shares_one_variance && count > 1;
  const double denominator_df = is_hotelling ? std::max(common_df - count + 1, 1.0) : common_df;
  if (is_hotelling) test.statistic *= denominator_df / (denominator_df + count - 1);
  test.p_value = scaled_f_upper_tail(test.statistic, count, denominator_df);
  test.method = fmt::format("{}F({:g}, {:g}){}", is_hotelling ? "HTZ, " : "", count, denominator_df,
                            count > 1 ? fmt::format(" of statistic / {:g}", count) : "");
  return test;
}

}  // namespace skewfit
