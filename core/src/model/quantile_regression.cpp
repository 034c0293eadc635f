#include "model/quantile_regression.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The residuals of the basic rows end at about the mean complementarity divided by the mean cost.
constexpr double complementarity_tolerance = 1e-12;
// An iteration usually gains one or two digits, and max_residual is 42 digits above the tolerance.
constexpr int max_iterations = 150;
// Larger residuals are clamped, which keeps their signs and prevents overflow in their squares.
constexpr double max_residual = 1e30;
// The fraction of the distance to the boundary that a step covers.
constexpr double step_fraction = 0.9995;
// The first active set has this many times sqrt(row count * coefficient count) rows.
constexpr double active_set_factor = 2;
// A smaller residual of the wrong sign is a tie.
constexpr double sign_tolerance = 1e-9;

// The Frisch-Newton interior point method, with Mehrotra's predictor-corrector steps.
//
//   primal   minimise c+ . u + c- . v   subject to   X b + u - v = y,   u >= 0,   v >= 0
//   dual     maximise y . d             subject to   X'd = 0,   s = c+ - d >= 0,   t = c- + d >= 0
//
// Each Newton step is a weighted least squares problem, so a wide factor costs linear time. Tied
// rows make the vertices degenerate, which does not affect an interior method.
class FrischNewtonSolver {
 public:
  FrischNewtonSolver(const LinearPredictorModel& design, ConstSpan response, const CheckLoss& loss)
      : design_(design),
        rows_(response.size()),
        coefficients_(design.size()),
        weights_(response.size()),
        targets_(response.size()),
        working_response_(response.size()) {
    double total_cost = 0;
    double total_loss = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      row.residual = row.y = std::clamp(response[i], -max_residual, max_residual);
      row.s = loss.positive_cost[i];
      row.t = loss.negative_cost[i];
      total_cost += row.s + row.t;
      total_loss += (row.s + row.t) * std::abs(row.residual);
    }
    max_gap_ = complementarity_tolerance * total_cost;
    // Every product u s and v t starts at or above the mean loss, so the start is well centred.
    const double mean_loss = total_loss / static_cast<double>(2 * rows_.size());
    for (Row& row : rows_) {
      const double margin = mean_loss / std::min(row.s, row.t);
      row.u = std::max(row.residual, 0.0) + margin;
      row.v = std::max(-row.residual, 0.0) + margin;
    }
  }

  Vector solve() && {
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      const double gap = compute_gap({});
      if (!(gap > max_gap_)) break;
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        weights_[i] = 1 / (rows_[i].u / rows_[i].s + rows_[i].v / rows_[i].t);
        targets_[i] = {};
      }
      const double predicted_gap = compute_gap(compute_step().lengths);
      const double barrier =
          std::pow(predicted_gap / gap, 3) * gap / static_cast<double>(2 * rows_.size());
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const Row& row = rows_[i];
        targets_[i] = {barrier + row.du * row.dd, barrier - row.dv * row.dd};
      }
      const Step step = compute_step();
      if (!std::isfinite(arrays::sum(step.coefficients))) break;
      apply_step(step);
    }
    return std::move(coefficients_);
  }

 private:
  struct Row {
    double y = 0;
    double residual = 0;  // y - X b
    double u = 0;
    double v = 0;
    double d = 0;
    double s = 0;
    double t = 0;
    double du = 0;  // the components of the current step
    double dv = 0;
    double dd = 0;
  };
  // The values that a step aims at for u s and v t.
  struct Target {
    double us = 0;
    double vt = 0;
  };
  struct StepLengths {
    double primal = 0;
    double dual = 0;
  };
  struct Step {
    Vector coefficients;
    StepLengths lengths;
  };

  double compute_gap(StepLengths lengths) const {
    double gap = 0;
    for (const Row& row : rows_) {
      gap += (row.u + lengths.primal * row.du) * (row.s - lengths.dual * row.dd) +
             (row.v + lengths.primal * row.dv) * (row.t + lengths.dual * row.dd);
    }
    return gap;
  }

  double compute_centred_residual(std::size_t i) const {
    return rows_[i].residual - targets_[i].us / rows_[i].s + targets_[i].vt / rows_[i].t;
  }

  Step compute_step() {
    // The term in d removes the rounding error that X'd has accumulated.
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      working_response_[i] = compute_centred_residual(i) + rows_[i].d / weights_[i];
    }
    Step step{.coefficients = solve_least_squares(design_, working_response_, weights_)};
    const Vector fitted = design_.compute_predictor(step.coefficients, 0);

    // The largest relative decrease of any primal and any dual variable.
    double primal_decrease = step_fraction;
    double dual_decrease = step_fraction;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      row.dd = weights_[i] * (compute_centred_residual(i) - fitted[i]);
      row.du = (targets_[i].us + row.u * row.dd) / row.s - row.u;
      row.dv = (targets_[i].vt - row.v * row.dd) / row.t - row.v;
      primal_decrease = std::max({primal_decrease, -row.du / row.u, -row.dv / row.v});
      dual_decrease = std::max({dual_decrease, row.dd / row.s, -row.dd / row.t});
    }
    step.lengths = {step_fraction / primal_decrease, step_fraction / dual_decrease};
    return step;
  }

  void apply_step(const Step& step) {
    const auto [primal, dual] = step.lengths;
    arrays::add_multiple(primal, step.coefficients, coefficients_);
    // An outlier makes the early iterates huge, so updated residuals would keep a large error.
    const Vector fitted = design_.compute_predictor(coefficients_, 0);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      row.residual = row.y - fitted[i];
      row.u += primal * row.du;
      row.v += primal * row.dv;
      row.d += dual * row.dd;
      row.s -= dual * row.dd;
      row.t += dual * row.dd;
    }
  }

  const LinearPredictorModel& design_;
  std::vector<Row> rows_;
  Vector coefficients_;
  Vector weights_;
  std::vector<Target> targets_;
  Vector working_response_;
  double max_gap_ = 0;
};

// A bound on |residual| that about `row_count` rows meet, from an evenly spaced sample.
double estimate_band(ConstSpan residuals, std::size_t row_count) {
  constexpr std::size_t sampled_rows_in_band = 64;
  const std::size_t stride = std::max<std::size_t>(row_count / sampled_rows_in_band, 1);
  Vector distances;
  for (std::size_t i = 0; i < residuals.size(); i += stride) {
    distances.push_back(std::abs(residuals[i]));
  }
  const auto bound = distances.begin() + static_cast<std::ptrdiff_t>(row_count / stride);
  std::ranges::nth_element(distances, bound);
  return *bound;
}

// Solves on the active rows, plus one row that is the signed, cost-weighted sum of the others. Its
// loss equals theirs while none of their residuals changes sign, and is otherwise lower.
Vector solve_on_active_set(const LinearPredictorModel& design, ConstSpan residuals,
                           const CheckLoss& loss, std::span<const std::size_t> active_rows) {
  Vector signed_costs(residuals.size());
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    signed_costs[i] = residuals[i] > 0 ? loss.positive_cost[i] : -loss.negative_cost[i];
  }
  Vector response;
  CheckLoss active_loss;
  for (const std::size_t row : active_rows) {
    signed_costs[row] = 0;
    response.push_back(residuals[row]);
    active_loss.positive_cost.push_back(loss.positive_cost[row]);
    active_loss.negative_cost.push_back(loss.negative_cost[row]);
  }
  response.push_back(arrays::dot(signed_costs, residuals));
  active_loss.positive_cost.push_back(1);
  active_loss.negative_cost.push_back(1);

  const Vector summed_row = compute_normal_equations(design, signed_costs).gradient;
  const LinearPredictorModel active_design = design.select_rows(active_rows, {});
  Predictor columns;
  for (std::size_t j = 0; j < design.size(); ++j) {
    Vector unit_vector(design.size());
    unit_vector[j] = 1;
    Vector column = active_design.compute_predictor(unit_vector, 0);
    column.push_back(summed_row[j]);
    columns.dense.push_back({.values = std::move(column)});
  }
  const LinearPredictorModel reduced({std::move(columns)}, response.size(), {},
                                     design.get_execution());
  return FrischNewtonSolver(reduced, response, active_loss).solve();
}

// Unset if the active set grows to a quarter of the rows, where it saves no time.
std::optional<Vector> solve_with_preprocessing(const LinearPredictorModel& design,
                                               ConstSpan residuals, const CheckLoss& loss) {
  const std::size_t row_count = residuals.size();
  auto band_size = static_cast<std::size_t>(
      active_set_factor * std::sqrt(static_cast<double>(row_count * design.size())));
  std::vector<bool> has_changed_sign(row_count);
  for (; 4 * band_size < row_count; band_size *= 2) {
    const double band = estimate_band(residuals, band_size);
    std::vector<std::size_t> active_rows;
    for (std::size_t i = 0; i < row_count; ++i) {
      if (std::abs(residuals[i]) <= band || has_changed_sign[i]) active_rows.push_back(i);
    }
    if (4 * active_rows.size() >= row_count) break;
    Vector coefficients = solve_on_active_set(design, residuals, loss, active_rows);

    const Vector fitted = design.compute_predictor(coefficients, 0);
    std::vector<std::size_t> violations;
    for (std::size_t i = 0; i < row_count; ++i) {
      const double distance = std::abs(residuals[i]);
      const double approach = residuals[i] > 0 ? fitted[i] : -fitted[i];
      if (approach > distance + sign_tolerance && distance > band && !has_changed_sign[i]) {
        violations.push_back(i);
      }
    }
    if (violations.empty()) return coefficients;
    // More violations than this mean that the band is too narrow, not that these rows are near.
    if (violations.size() > band_size) continue;
    for (const std::size_t row : violations) has_changed_sign[row] = true;
  }
  return std::nullopt;
}

}  // namespace

Vector solve_quantile_regression(Predictor design, ConstSpan residuals, const CheckLoss& loss,
                                 const Execution& execution) {
  design.offset = {};
  design.base = 0;
  const LinearPredictorModel model({std::move(design)}, residuals.size(), {}, execution);
  // The summed row would make the diagonal block of a wide factor dense.
  std::optional<Vector> solution;
  if (model.get_dense_size() == model.size())
    solution = solve_with_preprocessing(model, residuals, loss);
  if (!solution) solution = FrischNewtonSolver(model, residuals, loss).solve();

  Vector coefficients(model.size());
  for (std::size_t j = 0; j < coefficients.size(); ++j) {
    coefficients[j] = (*solution)[model.get_variable_index(0, j)];
  }
  return coefficients;
}

}  // namespace skewfit
