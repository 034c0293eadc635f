#include "fit/classical_algorithms.hpp"

#include <algorithm>
#include <cmath>

#include "fit/start_generator.hpp"
#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t scale_index = 1;
constexpr std::size_t asymmetry_index = 2;  // the skew or the slant
constexpr int max_pass_count = 20'000;

// The current variables of either algorithm, with the update steps that both use.
class IterationState {
 public:
  explicit IterationState(const OptimizationProblem& optimization)
      : optimization_(optimization),
        model_(optimization.get_model()),
        line_({model_.get_predictor_model().get_predictors()[0]},
              model_.get_predictor_model().get_row_count(),
              model_.get_predictor_model().get_counts(),
              model_.get_predictor_model().get_execution()),
        y_(model_.get_predictor_model().get_row_count()) {
    std::ranges::transform(model_.get_response().y, y_.begin(),
                           [&](double y) { return model_.to_working_units(y); });
    const StartGenerator starts(optimization);
    x_ = starts.make_start(starts.get_shapes().front());
  }

  ParameterVector point() const { return model_.get_parameters(x_); }
  bool is_fixed(std::size_t k) const {
    return optimization_.get_parameter_map().get_settings().is_fixed(k);
  }
  void set(std::size_t k, double value) {
    if (!is_fixed(k)) x_[model_.get_variable_index(k)] = apply_link(model_.get_link(k), value);
  }

  template <class Term>
  double mean(const Term& term) const {
    const ConstSpan counts = line_.get_counts();
    double sum = 0;
    for (std::size_t i = 0; i < y_.size(); ++i) sum += term(i) * (counts.empty() ? 1 : counts[i]);
    return sum / model_.get_observation_count();
  }

  Vector residuals() const {
    Vector r = y_;
    arrays::add_multiple(-1, model_.get_predictor_model().compute_predictor(x_, 0), r);
    return r;
  }

  // The derivative of the log density in the location, at each residual.
  Vector compute_location_scores(ConstSpan residuals) const {
    ParameterVector centred = point();
    centred[0] = 0;
    const auto kernel =
        model_.get_family().make_kernel({.shared = centred, .needs_derivatives = true});
    Vector scores(residuals.size());
    Tile tile;
    for (std::size_t first = 0; first < scores.size(); first += tile_rows) {
      const RowRange rows{first, std::min(tile_rows, scores.size() - first)};
      kernel->compute_derivatives(rows.slice(residuals), {}, tile);
      std::copy_n(tile.gradient[0].begin(), rows.count, &scores[first]);
    }
    return scores;
  }

  // Moves the location by `fraction` of the step to the weighted least-squares fit of y - shift.
  void refit_location(ConstSpan shift, ConstSpan weight, double fraction) {
    if (is_fixed(0)) return;
    Vector target = y_;
    if (!shift.empty()) arrays::add_multiple(-1, shift, target);
    const Vector best = solve_least_squares(line_, target, weight);
    for (std::size_t local_index = 0; local_index < best.size(); ++local_index) {
      double& variable = x_[model_.get_predictor_model().get_variable_index(0, local_index)];
      variable += fraction * (best[line_.get_variable_index(0, local_index)] - variable);
    }
  }

  EvaluationSettings get_shape_only_settings() const {
    return optimization_.get_parameter_map()
        .get_settings()
        .with_fixed(0)
        .with_fixed(scale_index)
        .with_fixed(asymmetry_index);
  }
  void refit_shapes() { x_ = optimization_.run_newton(x_, {get_shape_only_settings()}).x; }

  // Repeats `pass` until the variables change by at most 1e-10 in the L1 norm.
  template <class Pass>
  SearchResult run(const Pass& pass) {
    LocalOptimum optimum{{}, optimization_.get_parameter_map().get_settings()};
    optimum.termination = Termination::iteration_limit;
    for (;
         optimum.iteration_count < max_pass_count && optimum.termination != Termination::converged;
         ++optimum.iteration_count) {
      const Vector before = x_;
      pass();
      double move = 0;
      for (std::size_t i = 0; i < x_.size(); ++i) move += std::abs(x_[i] - before[i]);
      if (!std::isfinite(move)) x_ = before;
      if (!(move > 1e-10)) optimum.termination = Termination::converged;
    }
    optimum.x = x_;
    optimum.derivatives.value = model_.compute_value(x_);
    optimum.derivatives.negative_hessian =
        model_.compute_information(x_, optimum.settings, Information::observed);
    return {std::move(optimum)};
  }

 private:
  const OptimizationProblem& optimization_;
  const Regression& model_;
  LinearPredictorModel line_;
  Vector y_;
  Vector x_;
};

}  // namespace

SearchResult fit_by_reweighting(const OptimizationProblem& optimization) {
  IterationState fit(optimization);
  const FamilyInfo& info = optimization.info();
  Vector r;
  Vector weight;
  // With these weights the likelihood equations are those of least squares.
  const auto update_weights = [&] {
    r = fit.residuals();
    const double scale = fit.point()[scale_index];
    for (double& residual : r)
      residual = std::copysign(std::max(std::abs(residual), 1e-12 * scale), residual);
    weight = fit.compute_location_scores(r);
    for (std::size_t i = 0; i < r.size(); ++i) weight[i] *= square(scale) / r[i];
  };

  SearchResult search_result = fit.run([&] {
    const auto k = info.find(ParameterRole::peak_power);
    const double power = k ? fit.point()[*k] : info.peak_power;
    update_weights();
    fit.refit_location({}, weight, 1 / std::max(1.0, power - 1));  // above 2 it would overshoot

    update_weights();
    const auto side = [&](double sign) {
      const double squares =
          fit.mean([&](std::size_t i) { return sign * r[i] > 0 ? weight[i] * square(r[i]) : 0; });
      const double width = 1 - sign * fit.point()[asymmetry_index];
      return std::pow(squares * std::pow(width, power), 1 / (power + 1));
    };
    fit.set(asymmetry_index, (side(-1) - side(1)) / (side(-1) + side(1)));

    update_weights();
    const double scale = fit.point()[scale_index];
    const double ratio = fit.mean([&](std::size_t i) { return weight[i] * square(r[i] / scale); });
    fit.set(scale_index, scale * std::pow(ratio, 1 / power));
    if (info.size() > asymmetry_index + 1) fit.refit_shapes();
  });
  update_weights();
  search_result.weights = std::move(weight);
  return search_result;
}

// A residual is shift * |N1| + sqrt(rest) * N2, for independent standard normals.
SearchResult fit_by_em(const OptimizationProblem& optimization, double sign) {
  IterationState fit(optimization);
  fit.set(asymmetry_index, std::copysign(fit.point()[asymmetry_index], sign));
  return fit.run([&] {
    const double scale = fit.point()[scale_index];
    const double slant = fit.point()[asymmetry_index];
    const double sd = 1 / std::hypot(1.0, slant);  // of |N1| before truncation, given the residual
    Vector r = fit.residuals();
    const Vector scores = fit.compute_location_scores(r);
    Vector first(r.size());
    Vector second(r.size());
    for (std::size_t i = 0; i < r.size(); ++i) {
      const double centre = slant * sd * r[i] / scale;
      const double mills_ratio = (r[i] / scale - scale * scores[i]) / slant;
      first[i] = centre + sd * mills_ratio;
      second[i] = centre * first[i] + square(sd);
    }

    Vector lift(r.size());
    arrays::standardise(first, 0, scale * slant * sd, lift);
    fit.refit_location(lift, {}, 1);
    r = fit.residuals();
    const double cross = fit.mean([&](std::size_t i) { return r[i] * first[i]; });
    const double shift = cross / fit.mean([&](std::size_t i) { return second[i]; });
    const double rest = fit.mean([&](std::size_t i) { return square(r[i]); }) - shift * cross;
    fit.set(scale_index, std::sqrt(rest + square(shift)));
    fit.set(asymmetry_index, shift / std::sqrt(rest));
  });
}

}  // namespace skewfit
