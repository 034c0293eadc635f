#include "fit/convergence_diagnostics.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "fit/peak_smoothing.hpp"
#include "fit/regression_identification.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A run along a recession direction counts as converged if its Newton decrement is below this.
constexpr double max_remaining_decrement = 1e-3;

class ConvergenceDiagnostics {
 public:
  ConvergenceDiagnostics(const OptimizationProblem& optimization, const SearchResult& search_result,
                         Fit& fit)
      : optimization_(optimization),
        model_(optimization.get_model()),
        info_(optimization.info()),
        search_result_(search_result),
        x_(search_result.optimum.x),
        identification_(check_identification(optimization, search_result.optimum)),
        fit_(fit) {}

  void run(double loglik_shift) {
    fit_.status = Status::converged;
    if (!check_exactly_fitted_groups() || !check_degeneracy() || !check_any_identified() ||
        !check_truncation() || !check_diverging_shapes() || !check_termination(loglik_shift)) {
      fit_.regular = false;
      return;
    }
    for (const NamedConstraint& edge : optimization_.get_constraints()) {
      if (edge.is_active(x_) && !is_redundant(edge)) report_active_constraint(edge);
    }
    check_zero_dispersion();
    report_null_directions();
    check_slant(loglik_shift);
    check_varying_shapes();
    check_peak();
    if (search_result_.has_higher_degenerate_optimum) {
      add_warning(
          "The likelihood is higher at a degenerate point that fits a few rows exactly with a "
          "scale near 0. The estimates are the best non-degenerate local maximum.");
    }
    FitDiagnostics diagnostics = model_.get_family().diagnose_fit(model_.get_parameters(x_));
    fit_.regular = diagnostics.is_regular;
    std::ranges::move(diagnostics.warnings, std::back_inserter(fit_.warnings));
  }

 private:
  template <class... Args>
  void add_warning(fmt::format_string<Args...> text, Args&&... args) {
    fit_.warnings.push_back(fmt::format(text, std::forward<Args>(args)...));
  }

  void clear_standard_errors(std::size_t parameter, Estimate::Kind kind) {
    for (std::size_t i = 0; i < fit_.estimates.size(); ++i) {
      ParameterEstimate& estimate = fit_.estimates[i];
      if (estimate.parameter != info_.parameters[parameter].name) continue;
      if (estimate.kind == Estimate::Kind::free) estimate.kind = kind;
      fit_.covariance_inputs.estimate_gradients[i].clear();
    }
  }

  void mark_boundary(std::size_t parameter) {
    fit_.status = Status::boundary;
    clear_standard_errors(parameter, Estimate::Kind::boundary);
  }

  bool has_zero_dispersion() const {
    const auto dispersion = optimization_.find_free_parameter(ParameterRole::dispersion);
    return dispersion && x_[model_.get_variable_index(*dispersion)] == -infinity;
  }

  bool is_redundant(const NamedConstraint& edge) const {
    return has_zero_dispersion() && edge.parameter;
  }

  // The rows that share the most frequent value, counted in full.
  std::string describe_ties() const {
    const double value = optimization_.get_parameter_map().get_preliminary_fit().mode.value;
    const ConstSpan y = model_.get_response().y;
    const ConstSpan counts = model_.get_predictor_model().get_counts();
    double tied = 0;
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (y[i] == value) tied += counts.empty() ? 1 : counts[i];
    }
    return fmt::format("{:g} of the {:g} values are tied at {}", tied,
                       model_.get_observation_count(), value);
  }

  // The number of exactly fitted rows if the peak power is at its lower bound and they far
  // outnumber the location's coefficients; otherwise 0. Such a fit is degenerate.
  double count_rows_at_cusp() const {
    const auto power = optimization_.find_free_parameter(ParameterRole::peak_power);
    if (!power ||
        model_.get_parameters(x_)[*power] > info_.parameters[*power].search_range.low + 1e-9)
      return 0;
    const Vector residuals = model_.compute_residuals(x_);
    const ConstSpan counts = model_.get_predictor_model().get_counts();
    double rows = 0;
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      const bool is_fitted = model_.get_response().is_exact(i) && std::abs(residuals[i]) < 1e-7;
      if (is_fitted) rows += counts.empty() ? 1 : counts[i];
    }
    const auto coefficients =
        static_cast<double>(model_.get_predictor_model().get_predictors()[0].size());
    return rows >= std::max(3 * coefficients, 0.1 * model_.get_observation_count()) ? rows : 0;
  }

  std::string list_names(const std::vector<std::size_t>& indices) const {
    std::vector<std::string> names;
    names.reserve(indices.size());
    for (const std::size_t i : indices) {
      const ParameterEstimate& estimate = fit_.estimates[i];
      const bool needs_prefix =
          !estimate.term.empty() &&
          estimate.parameter != info_.parameters[info_.primary_parameter()].name;
      names.push_back(needs_prefix ? estimate.parameter + ':' + estimate.term : estimate.name);
    }
    return format_quoted_list(names);
  }

  bool check_exactly_fitted_groups() {
    const std::optional<ExactlyFittedGroups> groups =
        find_exactly_fitted_groups(optimization_, search_result_);
    if (!groups) return true;
    fit_.status = Status::degenerate;
    add_warning(
        "The likelihood has no maximum: {0} can fit {1} {2} exactly, and it grows without limit as "
        "{3} narrows the distribution there. Merge levels with so few exact values, or simplify "
        "the "
        "model for {4}.",
        info_.parameters[info_.primary_parameter()].name, groups->row_count,
        groups->row_count == 1 ? "row" : "rows",
        list_names(
            find_moving_estimates(fit_.covariance_inputs.estimate_gradients, groups->directions)),
        info_.parameters[groups->parameter].name);
    return false;
  }

  // The fit is degenerate if every row is saturated, or if no estimate is identified.
  bool check_any_identified() {
    const std::vector<SparseVector>& slopes = fit_.covariance_inputs.estimate_gradients;
    std::vector<std::size_t> moving;
    std::ranges::set_union(find_moving_estimates(slopes, identification_.recessions),
                           find_moving_estimates(slopes, identification_.ridges),
                           std::back_inserter(moving));
    const auto is_primary = [&](std::size_t i) {
      return fit_.estimates[i].parameter == info_.parameters[info_.primary_parameter()].name;
    };
    const bool is_saturated =
        identification_.saturated_row_count == model_.get_predictor_model().get_row_count() &&
        std::ranges::any_of(moving, is_primary);
    if (moving.empty() || (!is_saturated && moving.size() < fit_.free_parameter_count)) return true;
    fit_.status = Status::degenerate;
    add_warning("The likelihood has no finite, unique maximum in {}: {}.", list_names(moving),
                model_.get_response().censoring.empty()
                    ? "no row determines them"
                    : "too few values are exact, and the censoring bounds do not determine them");
    return false;
  }

  bool check_degeneracy() {
    const bool has_collapsed = optimization_.has_collapsed(x_);
    const double cusp_row_count = count_rows_at_cusp();
    const PreliminaryFit& preliminary_fit = optimization_.get_parameter_map().get_preliminary_fit();
    if (!preliminary_fit.linear_fits.empty() &&
        preliminary_fit.linear_fits.front().scale_estimate == 0 && !model_.is_iid_sample() &&
        !optimization_.get_parameter_map().get_settings().is_fixed(
            info_.equivariance == Equivariance::scale ? 0 : 1)) {
      add_warning("The formula fits the response exactly, so the likelihood has no maximum.");
    } else if (search_result_.is_unbounded_on_ties && !has_collapsed &&
               optimization_.get_peak_power(x_) > 1) {
      add_warning(
          "The likelihood has no maximum: {}, and it grows without limit as the scale shrinks "
          "onto them. The estimates are those of a local maximum. Fix the shapes, or choose a "
          "family with lighter tails.",
          describe_ties());
    } else if (search_result_.is_unbounded_on_ties || cusp_row_count > 0) {
      const bool is_on_mode = search_result_.is_unbounded_on_ties || model_.is_constant(0);
      add_warning(
          "The likelihood has no maximum: {}, and it is unbounded as the distribution concentrates "
          "on them. Fix the shapes, or choose another family.",
          is_on_mode ? describe_ties()
                     : fmt::format("{:g} of the {:g} rows are fitted exactly", cusp_row_count,
                                   model_.get_observation_count()));
    } else if (has_collapsed) {
      add_warning(
          "The likelihood has no maximum: it grows without limit as the scale shrinks onto rows "
          "that are fitted exactly{}. Fix the shapes, or choose a family with lighter tails.",
          preliminary_fit.mode.count > 1 ? fmt::format(" ({})", describe_ties()) : "");
    } else {
      return true;
    }
    fit_.status = Status::degenerate;
    return false;
  }

  // If truncation leaves only a far tail, the parameters are weakly identified. The likelihood has
  // a ridge whose curvature is below the finite-difference error.
  bool check_truncation() {
    const LocalOptimum& optimum = search_result_.optimum;
    if (model_.get_response().truncation.empty() || optimum.termination == Termination::undefined)
      return true;
    std::vector<std::size_t> levels;
    for (std::size_t k = 0; k < info_.size(); ++k) {
      const SparseVector lift = optimization_.get_parameter_map().get_intercept_direction(k);
      const auto is_bound = [&](const NamedConstraint& edge) {
        return edge.parameter == k && edge.is_active(x_);
      };
      if (lift.size() == 1 && !optimum.settings.is_fixed(k) &&
          std::ranges::none_of(optimization_.get_constraints(), is_bound))
        levels.push_back(lift[0].first);
    }
    // At a cusp the observed information is not meaningful.
    const bool is_sharp = optimization_.get_peak_power(x_) < min_regular_power;
    const EvaluationSettings smoothed{optimum.settings.fixed_mask,
                                      choose_peak_bandwidths(optimization_, x_).score};
    const BlockArrowheadMatrix whole =
        is_sharp ? model_.compute_information(x_, smoothed, Information::outer_product)
                 : optimum.derivatives.negative_hessian;
    Matrix curvature(levels.size(), levels.size());
    for (std::size_t a = 0; a < levels.size(); ++a) {
      for (std::size_t b = 0; b < levels.size(); ++b) {
        curvature(a, b) = whole.dense_columns(levels[a], levels[b]) *
                          optimum.derivatives.get_variable_scale(levels[a]) *
                          optimum.derivatives.get_variable_scale(levels[b]);
      }
    }
    const Matrix variance = ModifiedCholeskySolver(curvature).compute_inverse();
    bool is_ridge = model_.compute_mean_log_inclusion_probability(x_) < -25;
    for (std::size_t a = 0; a < levels.size(); ++a)
      is_ridge |= variance(a, a) * model_.get_observation_count() > 1e6;
    if (!is_ridge) return true;
    for (std::size_t k = 0; k < info_.size(); ++k) mark_boundary(k);
    add_warning(
        "The parameters are not identified: the truncated data resemble the far tail of the "
        "distribution, and the log-likelihood is nearly flat. The fitted distribution is valid "
        "only within the truncation bounds. Fix a parameter, or choose another family.");
    return false;
  }

  // A shape formula is unconstrained, so a run towards a one-sided limit on some rows never
  // converges.
  bool check_diverging_shapes() {
    if (search_result_.optimum.termination == Termination::converged ||
        search_result_.optimum.termination == Termination::undefined)
      return true;
    check_varying_shapes();
    return fit_.status != Status::boundary;
  }

  bool check_termination(double loglik_shift) {
    const LocalOptimum& optimum = search_result_.optimum;
    const bool is_diverging =
        !identification_.recessions.moves.empty() && optimum.decrement < max_remaining_decrement;
    if ((optimum.termination == Termination::converged || is_diverging) &&
        !search_result_.default_search_loglik)
      return true;
    fit_.status = Status::failed;
    if (search_result_.default_search_loglik) {
      add_warning(
          "This algorithm stopped short of the maximum. The default algorithm reaches a "
          "log-likelihood of {:.6f}.",
          *search_result_.default_search_loglik + loglik_shift);
    } else if (optimum.termination == Termination::undefined) {
      add_warning(
          "No parameters were found that give every row a positive density. Check any fixed "
          "values against the range of the data.");
    } else {
      add_warning(
          "The search stopped after {} steps with the likelihood still rising, so the estimates "
          "are not a maximum. Try fewer terms, or fix a shape.",
          optimum.iteration_count);
    }
    return false;
  }

  void report_active_constraint(const NamedConstraint& edge) {
    fit_.covariance_inputs.active_constraints.push_back(edge.constraint.coefficients);
    if (!edge.parameter) {
      for (std::size_t k = 0; k < info_.size(); ++k) {
        const auto is_own = [&](const auto& term) {
          return term.first == model_.get_variable_index(k);
        };
        if (model_.is_constant(k) && std::ranges::any_of(edge.constraint.coefficients, is_own)) {
          mark_boundary(k);
        }
      }
      add_warning("Boundary estimate: {}. Fix the shapes, or choose another family.",
                  edge.description);
      return;
    }
    const std::size_t k = *edge.parameter;
    const ParameterInfo& parameter = info_.parameters[k];
    mark_boundary(k);
    fit_.estimates[fit_.find_estimate(parameter.name)].value = edge.value;
    if (parameter.role == ParameterRole::skew) {
      clear_standard_errors(0, Estimate::Kind::boundary);
      add_warning(
          "Boundary estimate skew = {}: the fitted distribution is one-sided, with no value {} "
          "loc. Standard errors for loc and skew are not available.",
          edge.value, edge.is_low ? "below" : "above");
    } else if (parameter.role == ParameterRole::variance_power && edge.is_low) {
      add_warning(
          "power is {:g}, the lower end of its range, where the response is nearly a Poisson count "
          "times the dispersion. If that only reflects rounding of the response, fix the power.",
          edge.value);
    } else {
      add_warning("{} is {:g}, the {} end of its range{}{}. It has no standard error.",
                  parameter.name, edge.value, edge.is_low ? "lower" : "upper",
                  edge.description.empty() ? "" : ", where the best fit is ", edge.description);
    }
  }

  void check_zero_dispersion() {
    if (!has_zero_dispersion()) return;
    mark_boundary(1);
    if (optimization_.find_free_parameter(ParameterRole::variance_power)) mark_boundary(2);
    add_warning("The best fit has dispersion 0: it is {}, whatever the power.",
                info_.parameters[1].low_limit_description);
  }

  std::string_view describe_saturation() const {
    if (model_.has_criterion()) return "only zeros or outliers change";
    if (!model_.get_response().censoring.empty()) return "only censored rows change";
    return info_.equivariance == Equivariance::mean_dispersion
               ? "only rows with a response of 0 change"
               : "a shape tends to a limit";
  }

  // The solver's recession direction adds the directions that end at a limiting family.
  void report_null_directions() {
    const auto report_directions = [&](const NullDirections& directions, std::string_view reason) {
      const auto moving =
          mark_unidentified(directions, model_.get_predictor_model().get_dense_size(), fit_);
      if (moving.empty()) return;
      add_warning(
          "No finite, unique estimate of {}: {}. These estimates are arbitrary and have no "
          "standard error. The other estimates are valid.",
          list_names(moving), reason);
    };
    report_directions(
        identification_.recessions,
        fmt::format("the log-likelihood approaches its supremum along a direction in which {}",
                    describe_saturation()));
    report_directions(identification_.ridges,
                      "the censoring bounds determine only a combination of them");
    report_directions(make_null_direction(search_result_.optimum.recession_direction,
                                          search_result_.optimum.derivatives),
                      "the log-likelihood is flat or increasing along these parameters");
  }

  void check_slant(double loglik_shift) {
    const bool is_asked =
        optimization_.get_parameter_map().get_problem().slant_penalty == SlantPenalty::always;
    if (search_result_.is_penalised && is_asked) {
      fit_.notes.emplace_back("The slant is penalised. The log-likelihood excludes the penalty.");
    } else if (search_result_.is_penalised) {
      mark_boundary(2);
      add_warning(
          "No finite MLE for slant: the log-likelihood increases towards the half-normal limit "
          "(log-likelihood {:.6f}). These are the penalised estimates of Azzalini and "
          "Arellano-Valle, which are finite.",
          search_result_.half_normal_loglik.value_or(not_a_number) + loglik_shift);
    } else if (search_result_.half_normal_loglik) {
      fit_.status = Status::boundary;
      add_warning(
          "This is the best maximum at a finite slant. The half-normal limit, at an infinite "
          "slant, has a higher log-likelihood: {:.6f}.",
          *search_result_.half_normal_loglik + loglik_shift);
    }
  }

  // A shape formula is unconstrained, so its range is checked after the fit.
  void check_varying_shapes() {
    for (std::size_t k = 0; k < info_.size(); ++k) {
      const std::optional<Interval> range = optimization_.find_out_of_range_values(k, x_);
      if (!range) continue;
      fit_.status = Status::boundary;
      add_warning(
          "The formula for {} gives values from {:.4g} to {:.4g}, outside the search range of that "
          "parameter, so the estimates may not be a maximum. Simplify the formula.",
          info_.parameters[k].name, range->low, range->high);
    }
  }

  void check_peak() {
    const double power = optimization_.get_peak_power(x_);
    if (optimization_.get_parameter_map().get_settings().is_fixed(0) || power >= 1) return;
    if (!model_.is_constant(0)) {
      add_warning(
          "At a power below 1, every set of rows that can be fitted exactly is a local maximum. "
          "This is the best that was found, and a slightly higher one may exist.");
    }
    if (power > 0.5 + 1e-9) return;
    clear_standard_errors(0, Estimate::Kind::free);
    add_warning("At a power of 1/2 or less the location has no standard error. Use the bootstrap.");
  }

  const OptimizationProblem& optimization_;
  const Regression& model_;
  const FamilyInfo& info_;
  const SearchResult& search_result_;
  const Vector& x_;
  Identification identification_;
  Fit& fit_;
};

}  // namespace

void diagnose_convergence(const OptimizationProblem& optimization,
                          const SearchResult& search_result, double loglik_shift, Fit& fit) {
  ConvergenceDiagnostics(optimization, search_result, fit).run(loglik_shift);
}

}  // namespace skewfit
