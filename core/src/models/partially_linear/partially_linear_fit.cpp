#include "models/partially_linear/partially_linear_fit.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numbers>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "fit/regression_fit.hpp"
#include "fit/regression_objective.hpp"
#include "models/partially_linear/partially_linear_smoother.hpp"
#include "models/series/innovation.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr double max_abs_rho = 0.99;
constexpr double rho_search_radius = 0.15;
// A second minimum of the criterion is reported if n * log(its ratio to the first) is below this.
constexpr double min_criterion_gap = 6;

struct Candidate {
  double rho = 0;
  double bandwidth = PartiallyLinearSmoother::no_adjustment;
  double criterion = infinity;
};

Vector list_bandwidths(const PartiallyLinearProblem& problem, const LaggedSeries& series) {
  if (!std::isnan(problem.bandwidth)) return {problem.bandwidth};
  Vector all{PartiallyLinearSmoother::no_adjustment};
  if (problem.adjustment == Adjustment::none) return all;
  const double usual = series.sd() * std::pow(static_cast<double>(series.get_row_count()), -0.2);
  for (int k = 3; k >= -5; --k) {
    const double bandwidth = std::max(usual * std::exp2(0.5 * k), series.get_grid().get_spacing());
    if (bandwidth < all.back()) all.push_back(bandwidth);
  }
  return all;
}

// The best bandwidth for each rho that is tried, in order of rho.
std::vector<Candidate> cross_validate(const PartiallyLinearProblem& problem,
                                      const LaggedSeries& series) {
  std::vector<Candidate> all;
  for (int tenths = -9; std::isnan(problem.rho) && tenths <= 9; ++tenths)
    all.push_back({tenths / 10.0});
  if (all.empty()) all.push_back({problem.rho});
  const Vector bandwidths = list_bandwidths(problem, series);
  parallel_for(all.size(), problem.execution, [&](std::size_t i) {
    Candidate& best = all[i];
    best.bandwidth = bandwidths.front();
    PartiallyLinearSmoother smoother(problem, series, best.rho);
    for (const double bandwidth : bandwidths) {
      smoother.set_bandwidth(bandwidth);
      const double criterion = smoother.compute_cv_error();
      if (criterion < best.criterion) best = {best.rho, bandwidth, criterion};
    }
  });
  return all;
}

bool has_second_minimum(const std::vector<Candidate>& all, const Candidate& best, double rows) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double here = all[i].criterion;
    const bool is_minimum = (i == 0 || here < all[i - 1].criterion) &&
                            (i + 1 == all.size() || here < all[i + 1].criterion);
    if (is_minimum && &all[i] != &best &&
        rows * std::log(here / best.criterion) < min_criterion_gap) {
      return true;
    }
  }
  return false;
}

// The information is singular there, and all the curvature is the penalty's.
void report_zero_slant(Fit& fit) {
  if (std::abs(fit.estimates.back().value) > 1e-6) return;
  fit.estimates.back().value = 0;
  fit.covariance_inputs.estimate_gradients.back().clear();
  fit.notes.emplace_back(
      "The slant is 0, where the distribution is normal and the information is singular. It has no "
      "standard error.");
}

bool is_straight(const ParametricStart& parametric_start, const Grid& grid) {
  const Vector values =
      parametric_start.compute_values(grid.make_nodes(), parametric_start.start());
  const Interval range = arrays::finite_range(values);
  for (std::size_t i = 2; i < values.size(); ++i) {
    const double bend = values[i] - 2 * values[i - 1] + values[i - 2];
    if (std::abs(bend) > 1e-7 * (range.high - range.low)) return false;
  }
  return true;
}

class PartiallyLinearSearch {
 public:
  PartiallyLinearSearch(const PartiallyLinearProblem& problem, ConstSpan y)
      : problem_(problem),
        family_(*problem.family),
        slant_(family_.info().find(ParameterRole::slant)),
        series_(y, problem.lags),
        candidates_(cross_validate(problem, series_)),
        chosen_(*std::ranges::min_element(candidates_, {}, &Candidate::criterion)) {}

  PartiallyLinearFit run() {
    if (!(chosen_.criterion > 1e-20 * square(series_.sd())) || chosen_.criterion == infinity) {
      throw_input_error(
          "the past determines the series exactly, so there are no innovations to fit");
    }
    const PartiallyLinearSmoother smoother =
        make_smoother(std::isnan(problem_.rho) ? optimise_rho() : problem_.rho);
    const RegressionProblem regression = make_partial_regression(smoother);
    Fit linear = fit_regression(regression);
    if (is_slant_penalised()) report_zero_slant(linear);
    const Vector values = linear.get_values();
    if (std::isnan(values[1]) && std::isnan(problem_.beta)) {
      throw_input_error(
          "the curve already determines the linear term, so beta cannot be estimated");
    }
    const double beta = std::isnan(problem_.beta) ? values[1] : problem_.beta;
    const ParameterVector distribution =
        make_centred_distribution(family_, ConstSpan(values).last(family_.info().size() - 1));

    Vector target = smoother.response();
    arrays::add_multiple(-beta, smoother.regressor(), target);
    Vector curve = smoother.smooth_response(target);
    arrays::standardise(curve, (distribution[0] - values[0]) / (1 - smoother.rho()), 1, curve);
    if (linear.status == Status::converged)
      apply_scoring_step(smoother, target, distribution, curve);
    const Vector innovations = smoother.subtract_curve(std::move(target), curve);

    PartiallyLinearFit result{
        add_rho_estimate(smoother, regression, std::move(linear), beta, curve), series_.get_grid()};
    Fit& fit = result.fit;
    // The support bound of a one-sided limit is at a data value, which rounding may put outside.
    const double loglik = LocationTerms(family_, distribution, innovations).loglik;
    if (std::isfinite(loglik)) fit.loglik = loglik;
    const double effective_df = smoother.compute_effective_df();
    fit.free_parameter_count += static_cast<std::size_t>(std::lround(effective_df));
    fit.statistics = {
        {"loc", distribution[0]},
        {"rmse", std::sqrt(arrays::dot(innovations, innovations) / fit.observation_count)},
        {"bandwidth", chosen_.bandwidth},
        {"curve_df", effective_df}};
    add_warnings(smoother, fit);

    const PartiallyLinearSums nearest{smoother.sums().gram, product(smoother.sums().gram, curve),
                                      Vector(curve.size())};
    result.theta = fit_parametric_start(problem_.parametric_start, series_, nearest, beta).theta;
    arrays::standardise(curve, series_.mean() * (beta - 1), 1, curve);
    result.curve = std::move(curve);
    return result;
  }

 private:
  PartiallyLinearSmoother make_smoother(double rho) const {
    PartiallyLinearSmoother smoother(problem_, series_, rho);
    smoother.set_bandwidth(chosen_.bandwidth);
    return smoother;
  }

  bool is_slant_penalised() const {
    return slant_ && std::isnan(problem_.fixed[*slant_]) && problem_.algorithm == Algorithm::newton;
  }

  // The partial regression: the response on the regressor, both with their smooths subtracted.
  RegressionProblem make_partial_regression(const PartiallyLinearSmoother& smoother) const {
    Vector response =
        smoother.subtract_curve(smoother.response(), smoother.smooth_response(smoother.response()));
    Vector regressor =
        smoother.subtract_curve(smoother.regressor(), smoother.smooth_column(smoother.regressor()));
    RegressionProblem regression{
        .family = &family_,
        .fixed = problem_.fixed,
        .slant_penalty = is_slant_penalised() ? SlantPenalty::always : SlantPenalty::never,
        .algorithm = problem_.algorithm,
        .execution = problem_.execution};
    regression.designs[0] = Design{.row_count = series_.get_row_count()};
    add_column(*regression.designs[0], "(Intercept)", {});
    if (std::isnan(problem_.beta)) {
      add_column(*regression.designs[0], "beta", std::move(regressor));
    } else {
      arrays::add_multiple(-problem_.beta, regressor, response);
    }
    regression.response.y = std::move(response);
    return regression;
  }

  double optimise_rho() const {
    Vector warm_start;
    const auto cost = [&](double rho) {
      const Fit fit = fit_regression(make_partial_regression(make_smoother(rho)), warm_start);
      if (!std::isfinite(fit.loglik)) return std::numeric_limits<double>::max();
      warm_start = fit.status == Status::converged ? fit.get_values() : Vector();
      return (is_slant_penalised() ? compute_slant_penalty(fit.estimates.back().value) : 0) -
             fit.loglik;
    };
    constexpr int bits = 16;
    constexpr double margin = 1e-3;
    double rho = chosen_.rho;
    for (int move = 0; move < 2 / rho_search_radius; ++move) {
      const double centre = rho;
      rho = boost::math::tools::brent_find_minima(
                cost, std::max(centre - rho_search_radius, -max_abs_rho),
                std::min(centre + rho_search_radius, max_abs_rho), bits)
                .first;
      if (std::abs(rho) > max_abs_rho - margin) return std::copysign(max_abs_rho, rho);
      if (std::abs(rho - centre) < rho_search_radius - margin) break;
    }
    return rho;
  }

  // One Fisher scoring step for the curve, since least squares is inefficient for non-normal
  // innovations.
  void apply_scoring_step(const PartiallyLinearSmoother& smoother, ConstSpan target,
                          const ParameterVector& distribution, Vector& curve) const {
    const auto innovations_of = [&](ConstSpan f) {
      return smoother.subtract_curve({target.begin(), target.end()}, f);
    };
    const Vector innovations = innovations_of(curve);
    const LocationTerms terms(family_, distribution, innovations);
    const auto rows = static_cast<double>(target.size());
    const double information = family_.info().prefers_expected_information
                                   ? arrays::dot(terms.scores, terms.scores)
                                   : terms.curvature;
    Vector working(target.begin(), target.end());
    arrays::add_multiple(-1, innovations, working);
    arrays::add_multiple(rows / information, terms.scores, working);
    Vector better = smoother.smooth_response(working);
    if (slant_) {
      const double mean = arrays::sum(innovations_of(better)) / rows;
      arrays::standardise(better, -mean / (1 - smoother.rho()), 1, better);
    } else if (!(LocationTerms(family_, distribution, innovations_of(better)).loglik >
                 terms.loglik)) {
      return;  // with a heavy tail, a corner or an edge, the step may overshoot
    }
    curve = std::move(better);
  }

  // The information on rho is that on a further regressor: the error of the row before.
  Fit add_rho_estimate(const PartiallyLinearSmoother& smoother, RegressionProblem regression,
                       Fit fit, double beta, ConstSpan curve) const {
    const double rho = smoother.rho();
    const bool rho_moves = std::isnan(problem_.rho) && std::abs(rho) < max_abs_rho;
    const Vector values = fit.get_values();
    if (rho_moves && is_usable(fit.status)) {
      Vector errors = series_.apply_ar_filter(1, 0);
      arrays::add_multiple(-beta, series_.apply_ar_filter(problem_.lags.linear + 1, 0), errors);
      for (std::size_t t = 0; t < errors.size(); ++t)
        errors[t] -= series_.get_positions(true)[t].interpolate(curve);
      add_column(*regression.designs[0], "rho",
                 smoother.subtract_curve(errors, smoother.smooth_column(errors)));
      const bool is_last_se_missing = fit.covariance_inputs.estimate_gradients.back().empty();
      fit.covariance_inputs = fit_regression(regression).covariance_inputs;
      if (is_last_se_missing) fit.covariance_inputs.estimate_gradients.back().clear();
    }

    std::vector<SparseVector>& slopes = fit.covariance_inputs.estimate_gradients;
    const auto insert = [&](std::size_t index, double value, bool has_slope, Estimate::Kind kind) {
      const auto at = static_cast<std::ptrdiff_t>(index);
      fit.estimates.insert(fit.estimates.begin() + at, {{.value = value, .kind = kind}});
      if (!has_slope) slopes.emplace(slopes.begin() + at);
    };
    const bool has_rho_slope = slopes.size() > values.size();
    if (!std::isnan(problem_.beta)) insert(1, beta, false, Estimate::Kind::fixed);
    if (problem_.lags.has_rho) {
      insert(2, rho, has_rho_slope,
             rho_moves
                 ? Estimate::Kind::free
                 : (std::isnan(problem_.rho) ? Estimate::Kind::boundary : Estimate::Kind::fixed));
    }
    fit.estimates.erase(fit.estimates.begin());
    slopes.erase(slopes.begin());
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      if (fit.estimates[i].kind != Estimate::Kind::free) slopes[i].clear();
    }
    fit.regular &= static_cast<bool>(fit.covariance_inputs.information);
    fit.free_parameter_count += (std::isnan(problem_.rho) ? 1 : 0);
    --fit.free_parameter_count;  // the intercept is part of the curve
    return fit;
  }

  void add_warnings(const PartiallyLinearSmoother& smoother, Fit& fit) const {
    if (smoother.has_multiplier_sign_change() &&
        chosen_.bandwidth != PartiallyLinearSmoother::no_adjustment) {
      fit.warnings.emplace_back(
          "The function given as guess changes sign, and a multiplicative adjustment cannot change "
          "the curve where it is 0. Use adjust = 'additive'.");
    }
    if (!std::isnan(problem_.rho)) return;
    if (std::abs(smoother.rho()) == max_abs_rho) {
      if (fit.status == Status::converged) fit.status = Status::boundary;
      fit.warnings.push_back(fmt::format(
          "rho is {}, the end of its range: the errors may have a unit root. It has no standard "
          "error.",
          smoother.rho()));
    }
    const bool is_linear = chosen_.bandwidth == PartiallyLinearSmoother::no_adjustment &&
                           is_straight(problem_.parametric_start, series_.get_grid());
    if (is_linear || has_second_minimum(candidates_, chosen_, fit.observation_count)) {
      fit.warnings.push_back(fmt::format(
          "rho is weakly identified: {}. Forecasts are valid, but beta and rho may be confounded "
          "with the slope of the curve.",
          is_linear
              ? "only the curvature of f distinguishes it from beta, and the fitted f is linear"
              : "the cross-validation error has a second minimum in rho of similar value"));
    }
  }

  const PartiallyLinearProblem& problem_;
  const Family& family_;
  std::optional<std::size_t> slant_;
  LaggedSeries series_;
  std::vector<Candidate> candidates_;
  const Candidate& chosen_;
};

}  // namespace

PartiallyLinearFit fit_partially_linear(const PartiallyLinearProblem& problem, ConstSpan y) {
  return PartiallyLinearSearch(problem, y).run();
}

ParameterVector make_centred_distribution(const Family& family, ConstSpan scale_and_shapes) {
  ParameterVector distribution{};
  std::ranges::copy(scale_and_shapes, distribution.begin() + 1);
  double centre = family.mean(distribution);
  if (!std::isfinite(centre)) {
    const Vector half{-std::numbers::ln2};
    family.make_kernel({.shared = distribution})->quantile({half, half}, {}, {&centre, 1});
  }
  distribution[0] = 0 - centre;
  return distribution;
}

}  // namespace skewfit
