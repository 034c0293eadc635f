#include "models/ar_garch/garch_fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "fit/optimization_problem.hpp"
#include "fit/peak_smoothing.hpp"
#include "models/ar_garch/garch_search.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A conditional variance below this fraction of the residual variance marks a degenerate fit.
constexpr double collapsed_variance = 1e-11;
constexpr double min_tied_fraction = 0.1;

class ConvergenceDiagnostics {
 public:
  ConvergenceDiagnostics(const GarchOptimizationProblem& optimization, const SolverResult& result,
                         Fit& fit)
      : optimization_(optimization),
        offsets_(optimization.get_offsets()),
        result_(result),
        fit_(fit) {}

  void run() {
    fit_.status = Status::converged;
    if (is_degenerate() || has_failed()) {
      fit_.regular = false;
      return;
    }
    check_active_constraints();
    check_identification();
    check_peak();
    if (has_many_ties()) {
      fit_.warnings.push_back(fmt::format(
          "{}, which is inconsistent with a continuous distribution. The estimates may be biased.",
          describe_ties()));
    }
    const GarchLikelihood& likelihood = *optimization_.get_likelihood();
    FitDiagnostics diagnostics = likelihood.family().diagnose_fit(likelihood.get_shapes(result_.x));
    fit_.regular = diagnostics.is_regular;
    std::ranges::move(diagnostics.warnings, std::back_inserter(fit_.warnings));
  }

 private:
  std::size_t get_estimate_index(std::size_t variable) const {
    return fit_.estimates.size() - offsets_.size + variable;
  }

  void mark_boundary(std::size_t estimate) {
    if (fit_.estimates[estimate].kind != Estimate::Kind::free) return;
    fit_.status = Status::boundary;
    fit_.estimates[estimate].kind = Estimate::Kind::boundary;
    fit_.covariance_inputs.estimate_gradients[estimate].clear();
  }

  bool has_many_ties() const {
    return optimization_.get_mode().fraction >= min_tied_fraction &&
           optimization_.get_mode().count > 2;
  }

  std::string describe_ties() const {
    return fmt::format("{:g} of the {} values are tied at {}", optimization_.get_mode().count,
                       optimization_.get_problem().y.size(), optimization_.get_mode().value);
  }

  bool is_degenerate() {
    GarchLikelihood& likelihood = *optimization_.get_likelihood();
    if (!std::isfinite(likelihood.compute_value(result_.x))) return false;
    const bool has_collapsed =
        arrays::finite_range(likelihood.get_variances()).low < collapsed_variance;
    // With many ties, a peak power at its lower bound is degenerate: only the bound keeps the
    // likelihood finite.
    const bool is_cusp_on_ties =
        has_many_ties() && optimization_.get_peak_power(result_.x) <= 0.5 + 1e-9;
    if (is_cusp_on_ties || optimization_.compute_degenerate_loglik() > result_.derivatives.value) {
      fit_.warnings.push_back(fmt::format(
          "The likelihood has no maximum: {}, and it is unbounded as the distribution concentrates "
          "on them. Choose a family with lighter tails, or use longer periods.",
          describe_ties()));
    } else if (has_collapsed && std::isnan(optimization_.get_parameter(offsets_.omega).value)) {
      fit_.warnings.push_back(fmt::format(
          "The likelihood has no maximum: it grows without limit as the variance shrinks onto a "
          "run of rows that are fitted exactly{}.",
          optimization_.get_mode().count > 1 ? fmt::format(" ({})", describe_ties()) : ""));
    } else {
      return false;
    }
    fit_.status = Status::degenerate;
    return true;
  }

  bool has_failed() {
    if (result_.termination == Termination::converged) return false;
    fit_.status = Status::failed;
    fit_.warnings.push_back(
        result_.termination == Termination::undefined
            ? "No parameters were found that give every row a positive density and the innovations "
              "a finite variance. Check any fixed values."
            : fmt::format("The search stopped after {} steps with the likelihood still rising, so "
                          "the estimates are not a maximum. Try fewer lags, or fix a shape.",
                          result_.iteration_count));
    return true;
  }

  void check_active_constraints() {
    const std::vector<LinearConstraint>& limits = optimization_.get_region().constraints;
    for (std::size_t i = 0; i < limits.size(); ++i) {
      const SparseVector& function = limits[i].coefficients;
      const std::size_t last = function.back().first;
      if (limits[i].compute_slack(result_.x) > (last == offsets_.omega ? 1e-13 : 1e-9)) continue;
      fit_.covariance_inputs.active_constraints.push_back(function);
      for (const auto& [variable, weight] : function) mark_boundary(get_estimate_index(variable));
      if (function.size() == 1 && limits[i].bound == 0) {
        ParameterEstimate& estimate = fit_.estimates[get_estimate_index(last)];
        estimate.value = last < offsets_.shapes ? 0 : apply_inverse_link(estimate.link, 0);
      }
      fit_.warnings.push_back(
          fmt::format("Boundary estimate: {}. Standard errors are not available for the parameters "
                      "at this bound.",
                      optimization_.get_constraint_descriptions()[i]));
    }
  }

  void check_identification() {
    const auto is_zero = [](double x) { return std::abs(x) <= 1e-9; };
    const ConstSpan shocks =
        ConstSpan(result_.x).subspan(offsets_.arch, offsets_.garch - offsets_.arch);
    if (offsets_.garch < offsets_.shapes && std::ranges::all_of(shocks, is_zero)) {
      for (std::size_t i = offsets_.garch; i < offsets_.shapes; ++i) {
        mark_boundary(get_estimate_index(i));
        fit_.covariance_inputs.active_constraints.push_back({{i, 1}});
      }
      mark_boundary(get_estimate_index(offsets_.omega));
      fit_.warnings.emplace_back(
          "All arch and gjr coefficients are 0, so omega and garch only describe a deterministic "
          "trend in the variance. Consider a model with a constant scale.");
      return;
    }
    std::vector<std::string> names;
    for (std::size_t i = offsets_.phi; i < result_.recession_direction.size(); ++i) {
      if (std::abs(result_.recession_direction[i]) <=
          1e-3 * result_.derivatives.get_variable_scale(i))
        continue;
      mark_boundary(get_estimate_index(i));
      names.push_back(optimization_.get_parameter(i).name);
    }
    if (names.empty()) return;
    fit_.warnings.push_back(
        fmt::format("No finite, unique estimate of {}: the log-likelihood is flat or increasing "
                    "along these parameters. Standard errors are not available.",
                    format_quoted_list(names)));
  }

  void check_peak() {
    const double power = optimization_.get_peak_power(result_.x);
    if (power >= 1 || offsets_.omega == 0) return;
    fit_.warnings.emplace_back(
        "At a power below 1, every row that can be fitted exactly is a local maximum. This is the "
        "best that was found, and a slightly higher one may exist.");
    if (power > 0.5 + 1e-9) return;
    for (std::size_t i = 0; i < get_estimate_index(offsets_.omega); ++i)
      fit_.covariance_inputs.estimate_gradients[i].clear();
    fit_.warnings.emplace_back("At a power of 1/2 or less the mean has no standard error.");
  }

  const GarchOptimizationProblem& optimization_;
  const GarchOffsets& offsets_;
  const SolverResult& result_;
  Fit& fit_;
};

BlockArrowheadMatrix compute_outer_product(const RowScores& scores) {
  BlockArrowheadMatrix sums(scores.dense_scores.size(), 0);
  for (std::size_t a = 0; a < sums.get_dense_size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      sums.dense_columns(a, b) = sums.dense_columns(b, a) =
          arrays::dot(scores.dense_scores[a], scores.dense_scores[b]);
    }
  }
  return sums;
}

void set_covariance_inputs(const GarchOptimizationProblem& optimization, const SolverResult& result,
                           CovarianceInputs& linear) {
  for (const std::size_t i : optimization.get_region().fixed_indices)
    linear.active_constraints.push_back({{i, 1}});
  const std::shared_ptr<GarchLikelihood>& shared = optimization.get_likelihood();
  const double power = optimization.get_peak_power(result.x);
  // The variables of the mean come before omega.
  const PeakBandwidths bandwidths = choose_peak_bandwidths(
      power, static_cast<double>(shared->get_row_count()), optimization.get_offsets().omega);
  linear.scores = [shared, x = result.x, bandwidths] {
    shared->set_smoothing(bandwidths.score);
    return shared->compute_row_scores(x);
  };
  linear.bread = [curvature = result.derivatives.negative_hessian] { return curvature; };
  if (bandwidths.hessian > 0) {
    linear.bread = [shared, x = result.x, bandwidths] {
      Derivatives local;
      shared->set_smoothing(bandwidths.hessian);
      shared->compute_derivatives(x, local);
      return std::move(local.negative_hessian);
    };
  }
  linear.information = linear.bread;
  if (power >= min_regular_power) return;
  linear.information = [scores = linear.scores] { return compute_outer_product(scores()); };
  linear.information_name = "outer product of scores";
}

}  // namespace

Fit fit_garch(const ArGarchProblem& problem, ConstSpan warm_start) {
  const GarchOptimizationProblem optimization(problem);
  if (optimization.get_unit() == 0)
    throw_input_error("the formula fits the response exactly, so it has no volatility");
  const SolverResult result = search_garch(optimization, warm_start);

  Fit fit = optimization.make_estimates(result.x);
  fit.observation_count = static_cast<double>(optimization.get_likelihood()->get_row_count());
  fit.loglik = result.derivatives.value - fit.observation_count * std::log(optimization.get_unit());
  fit.iteration_count = result.iteration_count;
  fit.free_parameter_count =
      std::ranges::count(fit.estimates, Estimate::Kind::free, &ParameterEstimate::kind);
  ConvergenceDiagnostics(optimization, result, fit).run();
  if (is_usable(fit.status)) set_covariance_inputs(optimization, result, fit.covariance_inputs);
  return fit;
}

}  // namespace skewfit
