#include "fit/identification.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "linalg/incremental_cholesky.hpp"
#include "linalg/sparse_accumulator.hpp"
#include "linalg/subspace.hpp"
#include "model/basis.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The curvature along a ridge, as a fraction of that of its components. It is not 0, because the
// solver stops beside a curved ridge and the derivatives of a tail may be finite differences.
constexpr double max_ridge_curvature = 1e-4;
// The same for the sum of the squared scores, whose error is of second order.
constexpr double max_ridge_score = 1e-7;

class DerivativeRecorder final : public RowTerms {
 public:
  DerivativeRecorder(const RowTerms& terms, RowDerivatives& derivatives)
      : terms_(terms), derivatives_(derivatives) {}

  void compute_values(RowRange rows, std::span<TileBuffer> indices,
                      MutableSpan out) const override {
    terms_.compute_values(rows, indices, out);
  }

  void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                           const Receiver& /*receive*/) const override {
    terms_.compute_derivatives(rows, indices, [&](const TermDerivatives& tile) {
      for (std::size_t k = 0; k < derivatives_.first.size(); ++k) {
        std::copy_n(tile.gradient[k].begin(), rows.count, &derivatives_.first[k][rows.first]);
        std::copy_n(tile.hessian[packed_index(k, k)].begin(), rows.count,
                    &derivatives_.second[k][rows.first]);
      }
    });
  }

 private:
  const RowTerms& terms_;
  RowDerivatives& derivatives_;
};

// The curvature with the diagonal block eliminated, among the moves that keep the constrained
// functions constant.
class ReducedCurvature {
 public:
  ReducedCurvature(const BlockArrowheadMatrix& curvature, const std::vector<SparseVector>& pinned)
      : size_(curvature.size()),
        schur_(curvature, curvature.diagonal),
        subspace_(curvature.get_dense_size()) {
    for (const SparseVector& function : pinned) subspace_.add_constraint(function);
    matrix_ = subspace_.restrict(schur_.get_matrix());
    Matrix diagonal(curvature.get_dense_size(), curvature.get_dense_size());
    for (std::size_t i = 0; i < curvature.get_dense_size(); ++i)
      diagonal(i, i) = std::abs(curvature.dense_columns(i, i));
    diagonal = subspace_.restrict(std::move(diagonal));
    for (std::size_t i = 0; i < diagonal.rows(); ++i) scales_.push_back(diagonal(i, i));
  }

  const Matrix& get_matrix() const { return matrix_; }
  bool is_small_pivot(std::size_t index, double pivot) const {
    return !(pivot > max_ridge_curvature * scales_[index]);
  }
  Vector extend_direction(ConstSpan direction) const {
    return schur_.back_substitute(subspace_.extend(direction), Vector(size_));
  }

 private:
  std::size_t size_;
  SchurComplement schur_;
  Subspace subspace_;
  Matrix matrix_;
  Vector scales_;
};

// The predictor's raw columns as a design, with a column for each of its variables.
Design make_design(const Predictor& predictor, std::size_t row_count) {
  Design design{.row_count = row_count, .names = std::vector<std::string>(predictor.size())};
  std::size_t column_count = 0;
  for (const DenseColumn& column : predictor.dense) {
    std::vector<std::int32_t> codes(column.codes.begin(), column.codes.end());
    for (std::int32_t& code : codes) code = code == column.code ? 0 : DesignBlock::no_column;
    design.blocks.push_back({std::move(codes), column.values, {column_count++}});
  }
  for (const CodedColumns& block : predictor.coded) {
    std::vector<std::size_t> columns(block.size);
    std::iota(columns.begin(), columns.end(), column_count);
    column_count += block.size;
    design.blocks.push_back({block.codes, block.values, std::move(columns)});
  }
  return design;
}

// Converts coefficients of those raw columns to the predictor's centred and scaled variables.
SparseVector convert_to_variables(const Predictor& predictor, const SparseVector& coefficients) {
  const std::size_t intercept =
      std::ranges::find_if(predictor.dense, &DenseColumn::is_ones) - predictor.dense.begin();
  SparseAccumulator move;
  for (const auto& [column, coefficient] : coefficients) {
    if (column < predictor.dense.size()) {
      const DenseColumn& dense = predictor.dense[column];
      move.add_entry(column, coefficient / dense.factor);
      if (dense.centre != 0) move.add_entry(intercept, coefficient * dense.centre);
      continue;
    }
    auto block = predictor.coded.begin();
    for (std::size_t end = predictor.dense.size() + block->size; end <= column;
         end += block->size) {
      ++block;
    }
    move.add_entry(column, coefficient / block->factor);
  }
  return move.get_sum(NullDirections::exact_tolerance);
}

bool is_ridge(const LinearPredictorModel& model, const RowDerivatives& derivatives,
              ConstSpan direction, double curvature) {
  Vector scores(model.get_row_count());
  double component_curvature = 0;
  for (std::size_t k = 0; k < model.get_predictors().size(); ++k) {
    const Vector change = compute_index_change(model, k, direction);
    for (std::size_t row = 0; row < scores.size(); ++row) {
      if (change[row] == 0) continue;
      const double count = model.get_counts().empty() ? 1 : model.get_counts()[row];
      scores[row] += derivatives.first[k][row] * change[row];
      component_curvature += count * std::abs(derivatives.second[k][row]) * square(change[row]);
    }
  }
  return std::abs(curvature) < max_ridge_curvature * component_curvature &&
         arrays::sum_of_squares(scores, 0, model.get_counts()) <
             max_ridge_score * component_curvature;
}

}  // namespace

RowDerivatives compute_row_derivatives(const LinearPredictorModel& model, ConstSpan x,
                                       const RowTerms& terms) {
  const std::vector<Vector> zeros(model.get_predictors().size(), Vector(model.get_row_count()));
  RowDerivatives derivatives{zeros, zeros};
  Derivatives unused;
  model.compute_derivatives(x, DerivativeRecorder(terms, derivatives), 0, unused);
  return derivatives;
}

double get_saturation_threshold(double observation_count) {
  return std::clamp(1e-9 * observation_count, 1e-6, 1e-3);
}

bool may_have_null_direction(const Derivatives& local, const std::vector<SparseVector>& pinned,
                             double observation_count) {
  // Far above the total curvature of saturated rows, and below that of one ordinary row.
  const double min_curvature = std::max(1e-2, 100 * get_saturation_threshold(observation_count));
  BlockArrowheadMatrix scaled = local.negative_hessian;
  for (std::size_t i = 0; i < scaled.size(); ++i) {
    for (std::size_t j = 0; j < scaled.get_dense_size(); ++j) {
      scaled.dense_columns(i, j) *= local.get_variable_scale(i) * local.get_variable_scale(j);
    }
    if (i < scaled.get_dense_size()) continue;
    double& diagonal = scaled.diagonal[i - scaled.get_dense_size()];
    diagonal *= square(local.get_variable_scale(i));
    if (!(diagonal > min_curvature)) return true;
  }
  const ReducedCurvature reduced(scaled, pinned);
  IncrementalCholesky cholesky(reduced.get_matrix());
  for (std::size_t i = 0; i < reduced.get_matrix().rows(); ++i) {
    const double pivot = cholesky.compute_pivot(i);
    if (pivot < min_curvature || reduced.is_small_pivot(i, pivot)) return true;
    cholesky.accept_candidate();
  }
  return false;
}

std::vector<SparseVector> find_null_moves(const LinearPredictorModel& model, std::size_t predictor,
                                          const RowIndices& rows) {
  const Predictor& columns = model.get_predictors()[predictor];
  std::vector<SparseVector> moves;
  if (rows.empty()) {
    for (std::size_t j = 0; j < columns.size(); ++j) moves.push_back({{j, 1}});
  } else if (!columns.is_constant() && columns.size() > 0) {
    const Basis basis(make_design(columns.select_rows(rows), rows.size()), {},
                      model.get_execution());
    for (const SparseVector& relation : basis.get_null_space()) {
      moves.push_back(convert_to_variables(columns, relation));
    }
  }
  for (SparseVector& move : moves) {
    for (auto& [variable, weight] : move) variable = model.get_variable_index(predictor, variable);
  }
  return moves;
}

Vector compute_index_change(const LinearPredictorModel& model, std::size_t predictor,
                            ConstSpan move) {
  std::vector<Predictor> predictors = model.get_predictors();
  predictors[predictor].offset = {};
  predictors[predictor].base = 0;
  return LinearPredictorModel(std::move(predictors), model.get_row_count(), {},
                              model.get_execution())
      .compute_predictor(move, predictor);
}

NullDirections find_ridges(const LinearPredictorModel& model, const Derivatives& local,
                           const RowDerivatives& derivatives,
                           const std::vector<SparseVector>& pinned) {
  NullDirections ridges{.tolerance = NullDirections::approximate_tolerance};
  const ReducedCurvature reduced(local.negative_hessian, pinned);
  IncrementalCholesky cholesky(reduced.get_matrix());
  for (std::size_t i = 0; i < reduced.get_matrix().rows(); ++i) {
    const double pivot = cholesky.compute_pivot(i);
    if (reduced.is_small_pivot(i, pivot)) {
      const Vector direction = reduced.extend_direction(cholesky.compute_pivot_direction());
      if (is_ridge(model, derivatives, direction, pivot)) {
        ridges.moves.push_back(make_null_direction(direction, local).moves.front());
        continue;
      }
    }
    if (pivot > 0) cholesky.accept_candidate();
  }
  return ridges;
}

NullDirections make_null_direction(ConstSpan direction, const Derivatives& local) {
  NullDirections result{.tolerance = NullDirections::approximate_tolerance};
  if (direction.empty()) return result;
  const auto get_length = [&](std::size_t i) {
    return std::abs(direction[i]) / local.get_variable_scale(i);
  };
  double max_length = 0;
  for (std::size_t i = 0; i < direction.size(); ++i)
    max_length = std::max(max_length, get_length(i));
  SparseVector& move = result.moves.emplace_back();
  for (std::size_t i = 0; i < direction.size(); ++i) {
    if (get_length(i) > result.tolerance * max_length) move.emplace_back(i, direction[i]);
  }
  return result;
}

std::vector<std::size_t> find_moving_estimates(const std::vector<SparseVector>& slopes,
                                               const NullDirections& directions) {
  std::map<std::size_t, SparseVector> moves_by_variable;
  for (std::size_t index = 0; index < directions.moves.size(); ++index) {
    for (const auto& [variable, weight] : directions.moves[index]) {
      moves_by_variable[variable].emplace_back(index, weight);
    }
  }
  std::vector<std::size_t> moving;
  for (std::size_t i = 0; i < slopes.size() && !moves_by_variable.empty(); ++i) {
    SparseAccumulator changes;
    for (const auto& [variable, weight] : slopes[i]) {
      const auto moves = moves_by_variable.find(variable);
      if (moves != moves_by_variable.end()) changes.add_multiple(weight, moves->second);
    }
    if (!changes.get_sum(directions.tolerance).empty()) moving.push_back(i);
  }
  return moving;
}

// A move of the diagonal block alone needs no constraint, because the diagonal block is eliminated
// exactly.
void pin_directions(const NullDirections& directions, std::size_t head_size,
                    std::vector<SparseVector>& pinned) {
  for (SparseVector function : directions.moves) {
    std::erase_if(function, [&](const auto& term) { return term.first >= head_size; });
    double max_weight = 0;
    for (const auto& [variable, weight] : function)
      max_weight = std::max(max_weight, std::abs(weight));
    for (auto& [variable, weight] : function) weight /= max_weight;
    if (!function.empty()) pinned.push_back(std::move(function));
  }
}

std::vector<std::size_t> mark_unidentified(const NullDirections& directions, std::size_t head_size,
                                           Fit& fit) {
  std::vector<std::size_t> moving =
      find_moving_estimates(fit.covariance_inputs.estimate_gradients, directions);
  for (const std::size_t i : moving) {
    fit.status = Status::boundary;
    fit.estimates[i].kind = Estimate::Kind::boundary;
    fit.covariance_inputs.estimate_gradients[i].clear();
  }
  if (!moving.empty())
    pin_directions(directions, head_size, fit.covariance_inputs.active_constraints);
  return moving;
}

}  // namespace skewfit
