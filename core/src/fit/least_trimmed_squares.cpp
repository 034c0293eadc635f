#include "fit/least_trimmed_squares.hpp"

#include <algorithm>
#include <cmath>

#include "fit/subsample.hpp"
#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr double mad_to_sd = 1.4826;
constexpr double outlier_threshold = 3;  // spreads

constexpr std::size_t min_moment_row_count = 2000;
constexpr std::size_t min_subsample_size = 300;
constexpr std::size_t subsample_rows_per_variable = 30;
// Beyond this many variables a random subset of rows is too seldom free of outliers.
constexpr std::size_t max_subset_variable_count = 20;
// A trimmed row keeps this small weight, so that a level with no other rows stays identified.
constexpr double trimmed_row_weight = 1e-5;

// The median and the scaled median absolute deviation. If ties, or differences within `rounding`,
// make that 0, a higher quantile of the deviations is used.
PreliminaryFit::LinearFit compute_median_and_mad(ConstSpan values, ConstSpan counts,
                                                 double rounding) {
  const double median = estimate_quantile(values, counts, 0.5);
  Vector distance(values.size());
  std::ranges::transform(values, distance.begin(), [&](double v) { return std::abs(v - median); });
  for (const double p : {0.5, 0.75, 0.9, 0.98}) {
    const double threshold = estimate_quantile(distance, counts, p);
    if (threshold > rounding) return {{}, median, mad_to_sd * threshold};
  }
  const double largest = arrays::finite_range(distance).high;
  return {{}, median, largest > rounding ? largest : 0};
}

Vector compute_residuals(const LinearPredictorModel& model, ConstSpan y, ConstSpan x) {
  Vector residuals = model.compute_predictor(x, 0);
  arrays::standardise(residuals, 0, -1, residuals);
  arrays::add_multiple(1, y, residuals);
  return residuals;
}

// Least squares on the rows whose distance is at most `cut`.
Vector refit_within(const LinearPredictorModel& model, ConstSpan y, Vector distance, double cut) {
  const double inverse = cut > 0 ? 1 / cut : 1;
  for (double& d : distance)
    d = std::abs(d) <= cut ? 1 : trimmed_row_weight / (1 + square(d * inverse));
  return solve_least_squares(model, y, distance);
}

class LeastTrimmedSquares {
 public:
  LeastTrimmedSquares(LinearPredictorModel model, Vector y)
      : model_(std::move(model)),
        y_(std::move(y)),
        fraction_(0.5 + static_cast<double>(model_.size()) / static_cast<double>(2 * y_.size())) {}

  Vector run(Effort effort) const {
    std::vector<Candidate> candidates{concentrate(solve_least_squares(model_, y_), 3)};
    const Vector distance = compute_outlyingness();
    candidates.push_back(
        concentrate(refit_within(model_, y_, distance, compute_trimming_threshold(distance)), 3));
    const Vector base = std::ranges::min(candidates, {}, &Candidate::loss).x;
    for (std::size_t trial = 0; effort == Effort::full && trial < get_trial_count(); ++trial) {
      candidates.push_back(concentrate(fit_elemental_subset(base, trial), 1));
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::loss);
    candidates.resize(std::min<std::size_t>(candidates.size(), 3));
    for (Candidate& candidate : candidates) candidate = concentrate(candidate.x, 6);
    return std::ranges::min(candidates, {}, &Candidate::loss).x;
  }

 private:
  struct Candidate {
    Vector x;
    double loss = infinity;
  };

  // Enough for a clean subset 99 times in 100 when 30% of the rows are outliers, within a budget.
  std::size_t get_trial_count() const {
    if (model_.size() > max_subset_variable_count) return 0;
    const double clean = std::pow(0.7, static_cast<double>(model_.size()));
    return static_cast<std::size_t>(std::clamp(std::log(0.01) / std::log1p(-clean), 15.0, 80.0));
  }

  // The size below which just over half of the distances lie.
  double compute_trimming_threshold(Vector distance) const {
    for (double& d : distance) d = std::isnan(d) ? infinity : std::abs(d);
    if (!model_.get_counts().empty())
      return SampleSummary(distance, model_.get_counts()).quantile(fraction_);
    const auto last = static_cast<double>(distance.size() - 1);
    const auto index = distance.begin() + std::lround(std::min(fraction_, 1.0) * last);
    std::ranges::nth_element(distance, index);
    return *index;
  }

  Candidate concentrate(Vector x, int steps) const {
    for (;; --steps) {
      Vector residuals = compute_residuals(model_, y_, x);
      const double cut = compute_trimming_threshold(residuals);
      if (steps > 0) {
        x = refit_within(model_, y_, std::move(residuals), cut);
        continue;
      }
      for (double& r : residuals) r = std::min(std::abs(r), cut);
      const double loss = arrays::sum_of_squares(residuals, 0, model_.get_counts());
      return {std::move(x), std::isnan(loss) ? infinity : loss};
    }
  }

  // How far each row lies from the medians of the response and the numeric columns.
  Vector compute_outlyingness() const {
    Vector total(y_.size());
    const auto add = [&](ConstSpan column) {
      const PreliminaryFit::LinearFit centre =
          compute_median_and_mad(column, model_.get_counts(), 0);
      for (std::size_t i = 0; i < total.size() && centre.scale_estimate > 0; ++i) {
        total[i] += square((column[i] - centre.median) / centre.scale_estimate);
      }
    };
    add(y_);
    for (const DenseColumn& column : model_.get_predictors()[0].dense) {
      if (!column.values.empty() && column.codes.empty()) add(column.values);
    }
    return total;
  }

  // What those rows leave undetermined stays near `base`.
  Vector fit_elemental_subset(ConstSpan base, std::size_t trial) const {
    Vector target = model_.compute_predictor(base, 0);
    Vector weight(y_.size(), trimmed_row_weight / static_cast<double>(y_.size()));
    RandomStream stream({}, trial);
    for (std::size_t j = 0; j <= model_.size(); ++j) {
      const std::size_t row = stream.draw_index(y_.size());
      target[row] = y_[row];
      weight[row] = 1;
    }
    return solve_least_squares(model_, target, weight);
  }

  LinearPredictorModel model_;
  Vector y_;
  double fraction_;
};

PreliminaryFit compute_preliminary_lts_fit(const RegressionProblem& problem,
                                           const std::optional<Basis>& primary_basis,
                                           Effort effort) {
  const bool in_logs = problem.family->info().equivariance != Equivariance::location_scale;
  Array<double> y = problem.response.y;
  const SampleSummary summary(y, problem.counts);
  PreliminaryFit preliminary_fit{.mode = summary.find_mode()};
  preliminary_fit.origin =
      in_logs || (primary_basis && primary_basis->get_intercept_direction().empty())
          ? 0
          : summary.median();

  Predictor predictor = primary_basis ? primary_basis->make_predictor() : Predictor::constant();
  const std::size_t moment_row_count =
      std::max(min_moment_row_count, subsample_rows_per_variable * predictor.size());
  if ((!primary_basis || effort == Effort::quick) && !has_levels(predictor) &&
      problem.counts.empty() && y.size() > moment_row_count &&
      preliminary_fit.mode.fraction < 0.9) {
    const std::vector<std::size_t> rows = draw_stratified_rows(y.size(), moment_row_count);
    y = y.take(rows);
    predictor = predictor.select_rows(rows);
  }
  Vector shifted(y.size());
  arrays::standardise(y, preliminary_fit.origin, 1, shifted);
  if (in_logs) arrays::log(shifted, shifted);

  ResistantLine fit =
      primary_basis ? fit_resistant_line({{predictor}, y.size(), problem.counts, problem.execution},
                                         shifted, effort)
                    : fit_resistant_location(std::move(shifted), problem.counts);
  const double threshold = outlier_threshold * fit.line.scale_estimate;
  for (double& r : fit.residuals)
    r = std::abs(r - fit.line.median) <= threshold ? r : fit.line.median;
  preliminary_fit.linear_fits = {std::move(fit.line)};
  preliminary_fit.residuals = std::move(fit.residuals);
  return preliminary_fit;
}

}  // namespace

ResistantLine fit_resistant_location(Vector y, ConstSpan counts) {
  PreliminaryFit::LinearFit line = compute_median_and_mad(y, counts, 0);
  return {std::move(line), std::move(y)};
}

ResistantLine fit_resistant_line(const LinearPredictorModel& model, ConstSpan y, Effort effort) {
  const std::size_t requested =
      std::max(min_subsample_size, subsample_rows_per_variable * model.size());
  const std::vector<std::size_t> subsample_rows =
      draw_stratified_rows(y.size(), std::min(requested, y.size()));
  Vector subsample_values;
  subsample_values.reserve(subsample_rows.size());
  for (const std::size_t row : subsample_rows) subsample_values.push_back(y[row]);
  const SampleSummary summary(subsample_values, {});
  const double rounding = 1e-11 * std::max(-summary.quantile(0.25), summary.quantile(0.75));
  Vector x = LeastTrimmedSquares(
                 model.select_rows(subsample_rows, model.get_counts().take(subsample_rows)),
                 subsample_values)
                 .run(effort);

  ResistantLine fit;
  for (int passes = has_levels(model.get_predictors()[0]) || subsample_rows.size() == y.size() ? 3
                                                                                               : 1;
       ; --passes) {
    fit.residuals = compute_residuals(model, y, x);
    fit.line = compute_median_and_mad(fit.residuals, model.get_counts(), rounding);
    if (passes == 0 || fit.line.scale_estimate == 0) break;
    const double cut = std::abs(fit.line.median) + outlier_threshold * fit.line.scale_estimate;
    x = refit_within(model, y, std::move(fit.residuals), cut);
  }
  for (std::size_t local_index = 0; local_index < x.size(); ++local_index) {
    fit.line.variables.push_back(x[model.get_variable_index(0, local_index)]);
  }
  return fit;
}

PreliminaryFit compute_resistant_fit(const RegressionProblem& problem,
                                     const std::optional<Basis>& primary_basis) {
  return compute_preliminary_lts_fit(problem, primary_basis, Effort::full);
}

PreliminaryFit compute_quick_resistant_fit(const RegressionProblem& problem,
                                           const std::optional<Basis>& primary_basis) {
  return compute_preliminary_lts_fit(problem, primary_basis, Effort::quick);
}

}  // namespace skewfit
