#include "inference/working_model.hpp"

#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "linalg/decomposition.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The index of each of a predictor's own variables among all variables.
std::vector<std::size_t> list_variables(const LinearPredictorModel& model, std::size_t predictor) {
  std::vector<std::size_t> variables(model.get_predictors()[predictor].size());
  for (std::size_t own = 0; own < variables.size(); ++own) {
    variables[own] = model.get_variable_index(predictor, own);
  }
  return variables;
}

std::optional<std::size_t> find_diagonal_block(const LinearPredictorModel& model,
                                               std::size_t predictor) {
  const Predictor& design = model.get_predictors()[predictor];
  for (std::size_t c = 0, own = design.dense.size(); c < design.coded.size(); ++c) {
    if (design.coded[c].size > 0 &&
        model.get_variable_index(predictor, own) >= model.get_dense_size())
      return c;
    own += design.coded[c].size;
  }
  return std::nullopt;
}

double get_coded_value(const CodedColumns& block, std::size_t row) {
  return block.values.empty() ? 1 : block.values[row] * block.factor;
}

// Entry (j, i) is scales[i] times the product of row j of `coefficients` with row i of the design.
Matrix multiply_design(const Predictor& design, const Matrix& coefficients, RowRange range,
                       ConstSpan scales) {
  Matrix result(coefficients.rows(), range.count);
  for (std::size_t start = 0; start < range.count; start += tile_rows) {
    poll_interrupt();
    const RowRange tile{range.first + start, std::min(tile_rows, range.count - start)};
    const auto get_output = [&](std::size_t j) { return result.row(j).subspan(start, tile.count); };
    std::size_t own = 0;
    for (const DenseColumn& column : design.dense) {
      TileBuffer values;
      column.fill(tile, values.first(tile.count));
      for (std::size_t j = 0; j < result.rows(); ++j) {
        const double coefficient = coefficients(j, own);
        if (coefficient == 0) continue;
        arrays::add_multiple(coefficient, values.first(tile.count), get_output(j));
      }
      ++own;
    }
    for (const CodedColumns& block : design.coded) {
      for (std::size_t j = 0; j < result.rows(); ++j) {
        const ConstSpan effects = coefficients.row(j).subspan(own, block.size);
        const MutableSpan output = get_output(j);
        for (std::size_t i = 0; i < tile.count; ++i) {
          const std::int32_t code = block.codes[tile.first + i];
          if (code >= 0) output[i] += effects[code] * get_coded_value(block, tile.first + i);
        }
      }
      own += block.size;
    }
    for (std::size_t j = 0; j < result.rows(); ++j) {
      arrays::multiply(get_output(j), scales.subspan(start, tile.count), get_output(j));
    }
  }
  return result;
}

}  // namespace

WorkingMoments sum_working_moments(const IndexScores& rows) {
  const std::size_t predictor_count = rows.scores.size();
  WorkingMoments moments{sum_working_information(rows), Vector(predictor_count),
                         Vector(predictor_count)};
  for (std::size_t k = 0; k < predictor_count; ++k) {
    if (rows.scores[k].empty()) continue;
    moments.squared_scores[k] = arrays::sum_of_squares(rows.scores[k], 0, rows.model.get_counts());
    for (std::size_t i = 0; i < rows.model.get_row_count(); ++i) {
      moments.weights[k] += rows.get_count(i) * rows.get_weight(k, i) * rows.get_variance_factor(i);
    }
  }
  return moments;
}

WorkingModel::WorkingModel(const IndexScores& rows, WorkingMoments moments,
                           double observation_count)
    : moments_(std::move(moments)), observation_count_(observation_count) {
  const LinearPredictorModel& model = rows.model;
  const SchurComplement schur(moments_.information, moments_.information.diagonal);
  // The information is block diagonal by predictor, and so is its whitening.
  const Matrix whitening = compute_whitening(schur.get_matrix());
  const Matrix level_means = product(schur.get_multipliers(), transpose(whitening));
  for (std::size_t k = 0; k < rows.scores.size(); ++k) {
    if (rows.scores[k].empty()) continue;
    const std::vector<std::size_t> variables = list_variables(model, k);
    Block& block = blocks_.emplace_back(
        Block{.predictor = k, .diagonal_block = find_diagonal_block(model, k)});
    std::vector<std::size_t> columns = variables;
    std::erase_if(columns,
                  [&](std::size_t variable) { return variable >= model.get_dense_size(); });
    block.basis = Matrix(columns.size(), variables.size());
    block.head_coefficients = Matrix(columns.size(), model.get_dense_size());
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::size_t column = columns[j];
      std::ranges::copy(whitening.row(column), block.head_coefficients.row(j).begin());
      for (std::size_t own = 0; own < variables.size(); ++own) {
        block.basis(j, own) = variables[own] < model.get_dense_size()
                                  ? whitening(column, variables[own])
                                  : -level_means(variables[own] - model.get_dense_size(), column);
      }
    }
    const double residual_df =
        std::max(observation_count - static_cast<double>(variables.size()), 1.0);
    if (moments_.weights[k] > 0) {
      block.dispersion =
          moments_.squared_scores[k] / moments_.weights[k] * observation_count / residual_df;
    }
  }
}

std::vector<Matrix> WorkingModel::split_directions(const LinearPredictorModel& model,
                                                   const Matrix& directions) const {
  std::vector<Matrix> parts;
  for (const Block& block : blocks_) {
    const std::vector<std::size_t> variables = list_variables(model, block.predictor);
    Matrix& part = parts.emplace_back(directions.rows(), variables.size());
    for (std::size_t s = 0; s < part.rows(); ++s) {
      for (std::size_t own = 0; own < variables.size(); ++own) {
        part(s, own) = directions(s, variables[own]);
      }
    }
  }
  return parts;
}

WorkingModel::Tile WorkingModel::load_tile(const IndexScores& rows, const Block& block,
                                           const Matrix& directions, RowRange range,
                                           bool merges_counts) const {
  Tile tile{.root_weights = Vector(range.count)};
  Vector score_sds(range.count);
  for (std::size_t i = 0, row = range.first; i < range.count; ++i, ++row) {
    tile.root_weights[i] = std::sqrt(rows.get_weight(block.predictor, row) *
                                     (merges_counts ? rows.get_count(row) : 1));
    score_sds[i] =
        tile.root_weights[i] * std::sqrt(block.dispersion * rows.get_variance_factor(row));
  }
  const Predictor& design = rows.model.get_predictors()[block.predictor];
  tile.basis = multiply_design(design, block.basis, range, tile.root_weights);
  tile.influences = multiply_design(design, directions, range, score_sds);
  if (!block.diagonal_block) return tile;

  const CodedColumns& diagonal_block = design.coded[*block.diagonal_block];
  tile.levels = {diagonal_block.codes.data() + range.first, range.count};
  tile.level_loadings.resize(range.count);
  for (std::size_t i = 0; i < range.count; ++i) {
    const double information =
        tile.levels[i] < 0 ? 0 : moments_.information.diagonal[tile.levels[i]];
    if (!(information > 0)) continue;
    tile.level_loadings[i] = tile.root_weights[i] *
                             get_coded_value(diagonal_block, range.first + i) /
                             std::sqrt(information);
  }
  return tile;
}

void WorkingModel::add_variance(const InterpolatedDirection& direction, double variance,
                                Meat& sums) const {
  poll_interrupt();
  Vector head(direction.basis_loadings.empty() ? 0 : sums.head.rows());
  for (std::size_t j = 0; j < direction.basis_loadings.size(); ++j) {
    arrays::add_multiple(direction.basis_loadings[j],
                         blocks_[direction.block].head_coefficients.row(j), head);
  }
  for (std::size_t j = 0; j < head.size(); ++j) {
    arrays::add_multiple(variance * head[j], head, sums.head.row(j));
  }
  for (const auto& [level, loading] : direction.level_loadings) {
    const double own = loading / std::sqrt(moments_.information.diagonal[level]);
    sums.diagonal[level] += variance * square(own);
    arrays::add_multiple(variance * own, head, sums.cross.row(level).first(head.size()));
  }
}

}  // namespace skewfit
