#include "fit/regression_identification.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Rounds a sharp peak, in scales, so that a row on it has finite and non-zero derivatives.
EvaluationSettings smooth_peak(const OptimizationProblem& optimization) {
  constexpr double smoothing = 0.1;
  return {optimization.get_parameter_map().get_settings().fixed_mask,
          may_be_sharp(optimization.info()) ? smoothing : 0};
}

template <class Predicate>
RowIndices select_rows(std::size_t row_count, const Predicate& is_selected) {
  RowIndices rows;
  for (std::size_t row = 0; row < row_count; ++row) {
    if (is_selected(row)) rows.push_back(row);
  }
  return rows;
}

// The rows on which each parameter's index changes the objective.
class RowInformation {
 public:
  RowInformation(const OptimizationProblem& optimization, ConstSpan x)
      : model_(optimization.get_model()),
        threshold_(get_saturation_threshold(model_.get_observation_count())),
        location_(optimization.info().find(ParameterRole::location)) {
    const auto terms = model_.make_terms(x, smooth_peak(optimization), true);
    if (!terms) return;
    derivatives_ = compute_row_derivatives(model_.linearise_predictors(x, true), x, *terms);
    if (!location_) return;
    scales_ = model_.get_predictor_model().compute_predictor(
        x, *optimization.info().find(ParameterRole::scale));
    arrays::exp(scales_, scales_);
  }

  const RowDerivatives& get_derivatives() const { return derivatives_; }
  bool is_defined() const { return !derivatives_.first.empty(); }

  RowIndices find_informative_rows(std::size_t parameter) const {
    return select_rows(model_.get_predictor_model().get_row_count(),
                       [&](std::size_t row) { return !is_saturated(parameter, row); });
  }

 private:
  // A density always bounds its location, however flat its peak. A robust criterion may be linear
  // in a far row, as Huber's is, and such a row does not determine a maximum either.
  bool is_saturated(std::size_t parameter, std::size_t row) const {
    const bool is_location = parameter == location_;
    const bool is_robust = model_.has_criterion();
    if (!is_defined() || (is_location && !is_robust && model_.get_response().is_exact(row)))
      return false;
    const double unit = is_location ? scales_[row] : 1;
    const double first = is_robust && is_location ? 0 : derivatives_.first[parameter][row];
    const double second = derivatives_.second[parameter][row];
    return std::abs(first) * unit + std::abs(second) * square(unit) < threshold_;
  }

  const Regression& model_;
  double threshold_;
  std::optional<std::size_t> location_;
  RowDerivatives derivatives_;
  Vector scales_;
};

// Only a probability, a robust criterion or a formula for a shape lets a row's term level off.
bool can_saturate(const OptimizationProblem& optimization) {
  const Regression& model = optimization.get_model();
  const FamilyInfo& info = optimization.info();
  if (model.has_criterion() || !model.get_response().is_complete()) return true;
  for (std::size_t k = 0; k < info.size(); ++k) {
    const ParameterRole role = info.parameters[k].role;
    if (optimization.get_parameter_map().get_basis(k) && role != ParameterRole::location &&
        role != ParameterRole::scale)
      return true;
  }
  return false;
}

// A location that the search holds on a cusp is still estimated.
bool is_held(const OptimizationProblem& optimization, const LocalOptimum& optimum,
             std::size_t parameter) {
  return optimization.get_parameter_map().get_settings().is_fixed(parameter) ||
         (optimum.settings.is_fixed(parameter) &&
          parameter != optimization.info().find(ParameterRole::location));
}

std::vector<SparseVector> list_constraints(const OptimizationProblem& optimization,
                                           const LocalOptimum& optimum) {
  std::vector<SparseVector> pinned;
  for (std::size_t k = 0; k < optimization.info().size(); ++k) {
    if (is_held(optimization, optimum, k) && optimization.get_model().is_constant(k)) {
      pinned.push_back({{optimization.get_model().get_variable_index(k), 1}});
    }
  }
  for (const NamedConstraint& edge : optimization.get_constraints()) {
    if (edge.is_active(optimum.x)) pinned.push_back(edge.constraint.coefficients);
  }
  return pinned;
}

Vector compute_least_squares_residuals(const LinearPredictorModel& model, ConstSpan y) {
  const auto subtract_fit = [&](const LinearPredictorModel& columns, Vector values) {
    arrays::add_multiple(-1, columns.compute_predictor(solve_least_squares(columns, values), 0),
                         values);
    return values;
  };
  Predictor columns = model.get_predictors()[0];
  columns.offset = {};
  columns.base = 0;
  // The second fit is a step of iterative refinement.
  return subtract_fit({{std::move(columns)}, model.get_row_count(), {}, model.get_execution()},
                      subtract_fit(model, {y.begin(), y.end()}));
}

// Tries sets of rows that may hold such groups. A group is the support of a step of the spread's
// coefficients that changes no row outside the set.
class ExactFitSearch {
 public:
  ExactFitSearch(const OptimizationProblem& optimization, const SearchResult& search_result,
                 std::size_t parameter)
      : optimization_(optimization),
        model_(optimization.get_model()),
        indices_(model_.get_predictor_model()),
        search_result_(search_result),
        groups_{parameter},
        response_(indices_.get_row_count()) {
    arrays::standardise(model_.get_response().y, model_.get_units().origin,
                        1 / model_.get_units().unit, response_);
    if (optimization.info().equivariance == Equivariance::location_scale) return;
    for (double& y : response_) y = y > 0 ? std::log(y) : 0;
  }

  std::optional<ExactlyFittedGroups> run() && {
    if (model_.is_constant(groups_.parameter)) {
      test_rows(
          select_rows(indices_.get_row_count(), [&](std::size_t row) { return has_density(row); }));
    } else {
      test_formula();
    }
    return groups_.row_count > 0 ? std::optional(std::move(groups_)) : std::nullopt;
  }

 private:
  void test_formula() {
    // A group with one value is fitted exactly by any location, so the search may have stopped at a
    // local maximum. A robust estimate is a local maximum by definition.
    const bool tests_ties = optimization_.info().equivariance != Equivariance::scale &&
                            !model_.has_criterion() && !search_result_.is_pilot_sample;
    if (tests_ties && test_rows(find_fitted_rows(groups_.parameter))) return;
    if (test_rows(find_collapsed_rows()) ||
        search_result_.optimum.termination == Termination::converged)
      return;
    test_rows(find_fitted_rows(optimization_.info().primary_parameter()));
  }

  static constexpr double candidate_tolerance = 1e-9;
  static constexpr double exact_tolerance = 1e-12;
  // The logarithm of a ratio of spreads that a collapse exceeds long before rounding stops it.
  static constexpr double collapsed_log_ratio = 7;
  // Each costs a pass over the rows, and one is enough for the status.
  static constexpr std::size_t max_tested_groups = 20;

  bool has_density(std::size_t row) const {
    const Response& response = model_.get_response();
    return response.is_exact(row) &&
           (optimization_.info().equivariance == Equivariance::location_scale ||
            response.y[row] > 0);
  }

  // The rows on which least squares on a parameter's columns leaves no residual.
  RowIndices find_fitted_rows(std::size_t parameter) const {
    Predictor columns = indices_.get_predictors()[parameter];
    if (parameter != optimization_.info().primary_parameter()) {
      columns.offset = {};
      columns.base = 0;
    }
    const LinearPredictorModel model({std::move(columns)}, indices_.get_row_count(), {},
                                     indices_.get_execution());
    const Vector fitted = model.compute_predictor(solve_least_squares(model, response_), 0);
    return select_rows(fitted.size(), [&](std::size_t row) {
      const double tolerance = candidate_tolerance * (1 + std::abs(response_[row]));
      return std::abs(fitted[row] - response_[row]) < tolerance && has_density(row);
    });
  }

  RowIndices find_collapsed_rows() const {
    Vector log_spreads = indices_.compute_predictor(search_result_.optimum.x, groups_.parameter);
    // A shape of a positive family narrows it as it grows.
    if (optimization_.info().equivariance == Equivariance::scale)
      arrays::standardise(log_spreads, 0, -1, log_spreads);
    const double limit = arrays::finite_range(log_spreads).high - collapsed_log_ratio;
    return select_rows(log_spreads.size(), [&](std::size_t row) {
      return log_spreads[row] < limit && has_density(row);
    });
  }

  bool test_rows(const RowIndices& candidates) {
    if (candidates.empty()) return false;
    const RowIndices informative =
        model_.get_response().is_complete()
            ? select_rows(indices_.get_row_count(), [](std::size_t /*row*/) { return true; })
            : RowInformation(optimization_, search_result_.optimum.x)
                  .find_informative_rows(groups_.parameter);
    RowIndices others;
    std::ranges::set_difference(informative, candidates, std::back_inserter(others));
    std::vector<SparseVector> moves = find_null_moves(indices_, groups_.parameter, others);
    moves.resize(std::min(moves.size(), max_tested_groups));

    std::vector<bool> is_in_group(indices_.get_row_count());
    for (SparseVector& move : moves) {
      const RowIndices group = find_support(move, candidates);
      if (group.empty() || !is_fitted_exactly(group)) continue;
      groups_.directions.moves.push_back(std::move(move));
      for (const std::size_t row : group) is_in_group[row] = true;
    }
    groups_.row_count = std::ranges::count(is_in_group, true);
    return groups_.row_count > 0;
  }

  RowIndices find_support(const SparseVector& move, RowIndices rows) const {
    Vector direction(indices_.size());
    double size = 0;
    for (const auto& [variable, weight] : move) size += std::abs(direction[variable] = weight);
    const Vector change = compute_index_change(indices_, groups_.parameter, direction);
    std::erase_if(rows, [&](std::size_t row) {
      return std::abs(change[row]) <= NullDirections::exact_tolerance * size;
    });
    return rows;
  }

  bool is_fitted_exactly(const RowIndices& rows) const {
    const std::size_t lead = optimization_.info().primary_parameter();
    Predictor columns = indices_.get_predictors()[lead].select_rows(rows);
    if (optimization_.get_parameter_map().get_settings().is_fixed(lead)) {
      columns = {.base = search_result_.optimum.x[model_.get_variable_index(lead)]};
    }
    Vector y;
    for (const std::size_t row : rows) y.push_back(response_[row]);
    const Vector residuals = compute_least_squares_residuals(
        {{std::move(columns)}, rows.size(), {}, indices_.get_execution()}, y);
    const double rounding = exact_tolerance * std::max(std::sqrt(arrays::dot(y, y)), 1e-2);
    return std::sqrt(arrays::dot(residuals, residuals)) <= rounding;
  }

  const OptimizationProblem& optimization_;
  const Regression& model_;
  const LinearPredictorModel& indices_;
  const SearchResult& search_result_;
  ExactlyFittedGroups groups_;
  Vector response_;  // on the scale of the lead's index
};

}  // namespace

Identification check_identification(const OptimizationProblem& optimization,
                                    const LocalOptimum& optimum) {
  if (optimum.termination == Termination::undefined || !can_saturate(optimization)) return {};
  const Regression& model = optimization.get_model();
  std::vector<SparseVector> pinned = list_constraints(optimization, optimum);
  // The solver's curvature at a sharp peak is that of a smoothing stage with a loose tolerance.
  const bool is_sharp =
      optimization.get_peak_power(optimum.x) < 2 && !model.get_response().censoring.empty();
  if (optimum.termination == Termination::converged && !is_sharp &&
      !may_have_null_direction(optimum.derivatives, pinned, model.get_observation_count())) {
    return {};
  }

  const RowInformation information(optimization, optimum.x);
  if (!information.is_defined()) return {};
  const LinearPredictorModel indices = model.linearise_predictors(optimum.x, true);
  Identification result;
  for (std::size_t k = 0; k < optimization.info().size(); ++k) {
    if (is_held(optimization, optimum, k)) continue;
    const RowIndices informative = information.find_informative_rows(k);
    if (informative.size() == indices.get_row_count()) continue;
    std::vector<SparseVector> moves = find_null_moves(indices, k, informative);
    if (moves.empty()) continue;
    std::ranges::move(moves, std::back_inserter(result.recessions.moves));
    result.saturated_row_count =
        std::max(result.saturated_row_count, indices.get_row_count() - informative.size());
  }
  // An exact value determines all of its indices, so a ridge needs censored rows.
  if (model.get_response().censoring.empty()) return result;
  pin_directions(result.recessions, indices.get_dense_size(), pinned);
  Derivatives local = optimum.derivatives;
  if (is_sharp)
    local.negative_hessian =
        model.compute_information(optimum.x, smooth_peak(optimization), Information::observed);
  result.ridges = find_ridges(indices, local, information.get_derivatives(), pinned);
  return result;
}

std::optional<ExactlyFittedGroups> find_exactly_fitted_groups(
    const OptimizationProblem& optimization, const SearchResult& search_result) {
  const FamilyInfo& info = optimization.info();
  for (std::size_t k = 0;
       k < info.size() && search_result.optimum.termination != Termination::undefined; ++k) {
    const ParameterRole role = info.parameters[k].role;
    const bool sets_spread =
        info.equivariance == Equivariance::scale
            ? k != info.primary_parameter()
            : role == ParameterRole::scale || role == ParameterRole::dispersion;
    // A constant scale has a floor that shows a collapse. A constant shape stops at its bound.
    const bool is_at_bound =
        info.equivariance == Equivariance::scale &&
        std::ranges::any_of(optimization.get_constraints(), [&](const NamedConstraint& edge) {
          return edge.parameter == k && !edge.is_low && edge.is_active(search_result.optimum.x);
        });
    if (!sets_spread || !(optimization.get_parameter_map().get_basis(k) || is_at_bound)) continue;
    if (auto groups = ExactFitSearch(optimization, search_result, k).run()) return groups;
  }
  return std::nullopt;
}

}  // namespace skewfit
