#include "models/iv/first_stage.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include "base/interrupt.hpp"

#include "base/input_error.hpp"
#include "fit/parameter_map.hpp"
#include "fit/regression_fit.hpp"
#include "model/index_scores.hpp"
#include "model/least_squares.hpp"
#include "models/choice/choice_parameter_map.hpp"
#include "numeric/working_unit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Every row's score involves every variable, so a wide factor cannot use the diagonal block.
constexpr std::size_t max_variable_count = 1000;
// A LinearPredictorModel has a bit of LinearPredictorModel::FixedMask for each predictor.
constexpr std::size_t max_stacked_line_count =
    std::numeric_limits<LinearPredictorModel::FixedMask>::digits - max_parameter_count;

Predictor expand_coded_columns(Predictor predictor) {
  for (const CodedColumns& block : predictor.coded) {
    for (std::size_t code = 0; code < block.size; ++code) {
      predictor.dense.push_back(
          {block.values, block.codes, static_cast<std::int32_t>(code), 0, block.factor});
    }
  }
  predictor.coded.clear();
  return predictor;
}

Predictor make_dense_predictor(const Basis& basis) {
  Predictor predictor = basis.make_predictor();
  if (predictor.size() > max_variable_count) {
    throw_input_error("there are {} exogenous columns; the limit is {}", predictor.size(),
                      max_variable_count);
  }
  return expand_coded_columns(std::move(predictor));
}

// A regression's terms with one more index, the last, which is 0 and adds to the location.
class ShiftedTerms final : public RowTerms {
 public:
  ShiftedTerms(const RowTerms& terms, std::size_t shift) : terms_(terms), shift_(shift) {}

  void compute_values(RowRange rows, std::span<TileBuffer> indices,
                      MutableSpan out) const override {
    terms_.compute_values(rows, indices, out);
  }
  void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                           const Receiver& receive) const override {
    terms_.compute_derivatives(rows, indices, [&](const TermDerivatives& tile) {
      tile.gradient[shift_] = tile.gradient[0];
      for (std::size_t k = 0; k <= shift_; ++k) {
        tile.hessian[packed_index(shift_, k)] = tile.hessian[packed_index(k, 0)];
      }
      receive(tile);
    });
  }

 private:
  const RowTerms& terms_;
  std::size_t shift_;
};

// The gradient of the log-likelihood in the coefficients of Z added to the location, and minus the
// derivative of that gradient in each variable.
struct ShiftDerivatives {
  Vector slope;
  Matrix curvature;
};

ShiftDerivatives compute_shift_derivatives(const ParameterMap& parameter_map, ConstSpan estimates,
                                           const Predictor& exogenous) {
  const LinearPredictorModel& stage_part = parameter_map.get_model().get_predictor_model();
  std::vector<Predictor> predictors = stage_part.get_predictors();
  const std::size_t shift = predictors.size();
  predictors.push_back(exogenous);
  const LinearPredictorModel wide(std::move(predictors), stage_part.get_row_count(),
                                  stage_part.get_counts(), stage_part.get_execution());

  const Vector x = to_working_variables(parameter_map, estimates);
  Vector wide_x(wide.size());
  std::vector<std::size_t> wide_indices(stage_part.size());
  for (std::size_t k = 0; k < shift; ++k) {
    for (std::size_t j = 0, size = stage_part.get_predictors()[k].size(); j < size; ++j) {
      wide_indices[stage_part.get_variable_index(k, j)] = wide.get_variable_index(k, j);
      wide_x[wide.get_variable_index(k, j)] = x[stage_part.get_variable_index(k, j)];
    }
  }
  Derivatives local;
  const auto terms = parameter_map.get_model().make_terms(x, parameter_map.get_settings(), true);
  wide.compute_derivatives(wide_x, ShiftedTerms(*terms, shift),
                           parameter_map.get_settings().fixed_mask, local);

  ShiftDerivatives shift_derivatives{Vector(exogenous.size()),
                                     Matrix(stage_part.size(), exogenous.size())};
  for (std::size_t z = 0; z < exogenous.size(); ++z) {
    shift_derivatives.slope[z] = local.gradient[wide.get_variable_index(shift, z)];
    for (std::size_t v = 0; v < stage_part.size(); ++v) {
      shift_derivatives.curvature(v, z) =
          local.negative_hessian.dense_columns(wide_indices[v], wide.get_variable_index(shift, z));
    }
  }
  return shift_derivatives;
}

// The second stage's curvature, and then Z'Z for each line, down the diagonal.
BlockArrowheadMatrix stack_hessians(const BlockArrowheadMatrix& second, const Matrix& gram,
                                    std::size_t lines) {
  BlockArrowheadMatrix all(second.size() + lines * gram.rows(), 0);
  for (std::size_t i = 0; i < second.size(); ++i) {
    for (std::size_t j = 0; j < second.get_dense_size(); ++j) {
      all.dense_columns(i, j) = all.dense_columns(j, i) = second.dense_columns(i, j);
    }
    if (i >= second.get_dense_size())
      all.dense_columns(i, i) = second.diagonal[i - second.get_dense_size()];
  }
  for (std::size_t first = second.size(); first < all.size(); first += gram.rows()) {
    for (std::size_t i = 0; i < gram.rows(); ++i) {
      std::ranges::copy(gram.row(i), &all.dense_columns(first + i, first));
    }
  }
  return all;
}

RowScores densify_scores(RowScores scores, std::size_t variables, std::size_t rows) {
  const std::size_t head = scores.dense_scores.size();
  scores.dense_scores.resize(variables, Vector(rows));
  for (std::size_t i = 0; i < scores.level.size(); ++i) {
    if (scores.level[i] >= 0)
      scores.dense_scores[head + scores.level[i]][i] = scores.level_score[i];
  }
  return {.dense_scores = std::move(scores.dense_scores), .counts = scores.counts};
}

// Entry (v, z): the effect of a line's score z on the second stage's score v. `slope` is that of
// the control's coefficient `rho`, and so also says how each variable's column moves with r.
Matrix compute_line_effects(const ShiftDerivatives& shift_derivatives,
                            const ModifiedCholeskySolver& gram, double rho,
                            const SparseVector& slope, double unit) {
  Matrix effects(shift_derivatives.curvature.rows(), shift_derivatives.curvature.columns());
  arrays::add_multiple(rho / unit, shift_derivatives.curvature.entries(), effects.entries());
  for (const auto& [v, weight] : slope) {
    arrays::add_multiple(-weight / unit, shift_derivatives.slope, effects.row(v));
  }
  for (std::size_t v = 0; v < effects.rows(); ++v) {
    std::ranges::copy(gram.solve({effects.row(v).begin(), effects.row(v).end()}),
                      effects.row(v).begin());
  }
  return effects;
}

// Divides a line by a unit in which the squares of its residuals are in range, and returns that.
double normalize_line(FirstStage::LinearFit& line) {
  const double unit = choose_unit(arrays::finite_range(line.residuals).high);
  if (unit == 1) return unit;
  Vector residuals(line.residuals.size());
  arrays::standardise(line.residuals, 0, 1 / unit, residuals);
  arrays::standardise(line.variables, 0, 1 / unit, line.variables);
  line.residuals = std::move(residuals);
  return unit;
}

// Appends the line's own scores Z r, and adds their effect to the second stage's.
void add_line(const LinearPredictorModel& exogenous, const Matrix& effects, ConstSpan residuals,
              RowScores& scores) {
  const std::size_t first = scores.dense_scores.size();
  for (const DenseColumn& column : exogenous.get_predictors()[0].dense) {
    Vector& stage_part = scores.dense_scores.emplace_back(residuals.size());
    column.fill({0, stage_part.size()}, stage_part);
    arrays::multiply(stage_part, residuals, stage_part);
  }
  for (std::size_t v = 0; v < effects.rows(); ++v) {
    for (std::size_t z = 0; z < effects.columns(); ++z) {
      arrays::add_multiple(effects(v, z), scores.dense_scores[first + z], scores.dense_scores[v]);
    }
  }
}

// The second stage's predictors, and then one for each line, whose scores are its residuals.
IndexScores stack_index_scores(IndexScores stages, const LinearPredictorModel& exogenous,
                               const std::vector<FirstStage::LinearFit>& lines,
                               const std::vector<Matrix>& effects) {
  const LinearPredictorModel second = stages.model;
  std::vector<Predictor> predictors;
  std::ranges::transform(second.get_predictors(), std::back_inserter(predictors),
                         expand_coded_columns);
  const std::size_t second_count = predictors.size();
  for (const FirstStage::LinearFit& line : lines) {
    predictors.push_back(exogenous.get_predictors()[0]);
    stages.scores.emplace_back(line.residuals.begin(), line.residuals.end());
    stages.weights.emplace_back();
  }
  stages.model = LinearPredictorModel(std::move(predictors), second.get_row_count(),
                                      second.get_counts(), second.get_execution());
  stages.loadings = Matrix(stages.model.size(), stages.model.size());
  for (std::size_t k = 0; k < second_count; ++k) {
    for (std::size_t stage_part = 0; stage_part < second.get_predictors()[k].size(); ++stage_part) {
      stages.loadings(second.get_variable_index(k, stage_part),
                      stages.model.get_variable_index(k, stage_part)) = 1;
    }
  }
  for (std::size_t e = 0; e < lines.size(); ++e) {
    for (std::size_t z = 0; z < exogenous.size(); ++z) {
      const std::size_t variable = stages.model.get_variable_index(second_count + e, z);
      stages.loadings(variable, variable) = 1;
      for (std::size_t v = 0; v < second.size(); ++v)
        stages.loadings(v, variable) = effects[e](v, z);
    }
  }
  return stages;
}

}  // namespace

FirstStage::FirstStage(const Design& exogenous, const Array<double>& weights,
                       const Execution& execution)
    : basis_(exogenous, weights, execution),
      model_({make_dense_predictor(basis_)}, exogenous.row_count, weights, execution) {}

FirstStage::LinearFit FirstStage::fit(ConstSpan column) const {
  Vector variables = solve_least_squares(model_, column);
  Vector residuals(column.begin(), column.end());
  arrays::add_multiple(-1, model_.compute_predictor(variables, 0), residuals);
  return {std::move(variables), std::move(residuals)};
}

void FirstStage::partial_out(std::vector<Vector>& columns) const {
  if (get_rank() == 0) return;
  const ModifiedCholeskySolver gram(
      compute_normal_equations(model_).negative_hessian.dense_columns);
  std::vector<Vector> products(columns.size());
  Vector weighted(model_.get_row_count());
  for (const DenseColumn& exogenous : model_.get_predictors()[0].dense) {
    poll_interrupt();
    exogenous.fill({0, weighted.size()}, weighted);
    if (!model_.get_counts().empty()) arrays::multiply(weighted, model_.get_counts(), weighted);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      products[j].push_back(arrays::dot(weighted, columns[j]));
    }
  }
  for (std::size_t j = 0; j < columns.size(); ++j) {
    arrays::add_multiple(-1, model_.compute_predictor(gram.solve(products[j]), 0), columns[j]);
  }
}

void FirstStage::append_to_fit(std::vector<LinearFit> lines,
                               const std::vector<std::size_t>& controls,
                               const RegressionProblem& second, ConstSpan estimates,
                               Fit& fit) const {
  CovarianceInputs& linear = fit.covariance_inputs;
  const bool has_errors = static_cast<bool>(linear.bread);
  const BlockArrowheadMatrix bread = has_errors ? linear.bread() : BlockArrowheadMatrix();
  Vector units;
  for (LinearFit& line : lines) units.push_back(normalize_line(line));
  for (std::size_t e = 0; e < lines.size(); ++e) {
    for (std::size_t column = 0; column < basis_.get_column_count(); ++column) {
      auto [value, slope] =
          compute_coefficient(basis_, column, {0, units[e]}, model_, 0, lines[e].variables);
      const auto kind = slope.empty() ? Estimate::Kind::aliased : Estimate::Kind::free;
      fit.estimates.push_back({{.value = value, .kind = kind}});
      for (auto& [variable, weight] : slope) variable += bread.size() + e * get_rank();
      linear.estimate_gradients.push_back(std::move(slope));
    }
  }
  if (!has_errors) return;

  const Matrix gram = compute_normal_equations(model_).negative_hessian.dense_columns;
  linear.information = nullptr;
  linear.bread = [all = stack_hessians(bread, gram, lines.size())] { return all; };
  linear.score_products = nullptr;  // those of the second stage alone
  const auto compute_effects = [=, slopes = linear.estimate_gradients, values = fit.get_values(),
                                solution = Vector(estimates.begin(), estimates.end()),
                                exogenous = model_] {
    const ParameterMap parameter_map(second);
    const ShiftDerivatives shift_derivatives =
        compute_shift_derivatives(parameter_map, solution, exogenous.get_predictors()[0]);
    const ModifiedCholeskySolver solver(gram);
    std::vector<Matrix> effects;
    for (const std::size_t control : controls) {
      const double unit = parameter_map.get_units(0).unit / units[effects.size()];
      const double rho = std::isnan(values[control]) ? 0 : values[control];
      effects.push_back(
          compute_line_effects(shift_derivatives, solver, rho, slopes[control], unit));
    }
    return effects;
  };
  linear.scores = [=, stage_part = linear.scores, exogenous = model_] {
    RowScores scores = densify_scores(stage_part(), bread.size(), exogenous.get_row_count());
    const std::vector<Matrix> effects = compute_effects();
    for (std::size_t e = 0; e < lines.size(); ++e)
      add_line(exogenous, effects[e], lines[e].residuals, scores);
    return scores;
  };
  const auto second_stage = std::exchange(linear.index_scores, nullptr);
  if (!second_stage || lines.size() > max_stacked_line_count) return;
  linear.index_scores = [=, exogenous = model_] {
    return stack_index_scores(second_stage(), exogenous, lines, compute_effects());
  };
}

}  // namespace skewfit
