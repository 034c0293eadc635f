#include "model/level_orthogonalization.hpp"

#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "linalg/sparse_accumulator.hpp"
#include "model/collinearity.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A block is ill-conditioned if the variation within levels is below this fraction of its sum of
// squares. Above it, cross products still resolve a cubic.
constexpr double min_within_fraction = 1e-3;

// Bounds the work for each row. Higher powers of such values are lost to rounding in any case.
constexpr std::size_t max_numeric_regressors = 6;

double find_max_magnitude(ConstSpan values) {
  const Interval range = arrays::finite_range(values);
  return std::max(-range.low, range.high);
}

double compute_norm(ConstSpan values) { return std::sqrt(arrays::dot(values, values)); }

bool is_ill_conditioned(const DesignBlock& block) {
  if (block.codes.empty() || block.values.empty()) return false;
  const double factor = 1 / find_max_magnitude(block.values);
  Vector counts(block.columns.size());
  Vector sums(block.columns.size());
  double total_squares = 0;
  for (std::size_t row = 0; row < block.codes.size(); ++row) {
    if (block.codes[row] < 0) continue;
    const double value = block.values[row] * factor;
    counts[block.codes[row]] += 1;
    sums[block.codes[row]] += value;
    total_squares += square(value);
  }
  double within_squares = total_squares;
  for (std::size_t level = 0; level < sums.size(); ++level) {
    if (counts[level] > 0) within_squares -= square(sums[level]) / counts[level];
  }
  return within_squares < min_within_fraction * total_squares;
}

// An earlier block, whose values may serve as a regressor within a level of a later one.
class RegressorBlock {
 public:
  RegressorBlock(const Design& design, const DesignBlock& block)
      : block_(&block), row_counts_(block.columns.size() + 1) {
    for (const std::int32_t code : block.codes) ++row_counts_[code + 1];
    const auto main_effect = std::ranges::find_if(design.blocks, [&](const DesignBlock& other) {
      return other.codes.empty() && std::ranges::equal(other.values, block.values);
    });
    if (main_effect != design.blocks.end()) main_effect_column_ = main_effect->columns[0];
  }

  const DesignBlock& get_block() const { return *block_; }

  // The weights of design columns that give the block's values on `rows` and 0 on all others. Empty
  // if `rows` is not a union of the block's levels.
  SparseVector isolate_rows(std::span<const std::size_t> rows) const {
    std::vector<std::int32_t> codes;
    for (const std::size_t row : rows) {
      if (codes.empty() || codes.back() != block_->codes[row]) codes.push_back(block_->codes[row]);
    }
    std::ranges::sort(codes);
    codes.erase(std::ranges::unique(codes).begin(), codes.end());
    std::size_t covered_count = 0;
    for (const std::int32_t code : codes) covered_count += row_counts_[code + 1];
    if (covered_count != rows.size()) return {};

    SparseVector weights;
    if (codes.front() != DesignBlock::no_column) {
      for (const std::int32_t code : codes) weights.emplace_back(block_->columns[code], 1);
    } else if (main_effect_column_) {
      // The baseline has no column: it is the main effect less the levels outside `rows`.
      weights.emplace_back(*main_effect_column_, 1);
      for (std::int32_t code = 0; code < std::ssize(block_->columns); ++code) {
        if (!std::ranges::binary_search(codes, code))
          weights.emplace_back(block_->columns[code], -1);
      }
    }
    return weights;
  }

 private:
  const DesignBlock* block_;
  std::vector<std::size_t> row_counts_;  // by code + 1
  std::optional<std::size_t> main_effect_column_;
};

// A linear combination of design columns, and its values on the rows of one level.
struct LevelVector {
  Vector values;
  SparseVector weights;
  double cancelled_norm = 0;  // see is_collinear
  bool is_constant = false;

  void scale_by(double factor) {
    arrays::standardise(values, 0, factor, values);
    for (auto& [column, weight] : weights) weight *= factor;
    cancelled_norm *= factor;
  }

  // Scales the largest magnitude to 1, so that squares neither overflow nor underflow.
  void normalize_magnitude() {
    if (const double magnitude = find_max_magnitude(values); magnitude > 0) scale_by(1 / magnitude);
  }
};

LevelVector gather_rows(const DesignBlock& block, std::span<const std::size_t> rows,
                        SparseVector weights) {
  LevelVector vector{.weights = std::move(weights), .is_constant = block.values.empty()};
  vector.values.reserve(rows.size());
  for (const std::size_t row : rows) vector.values.push_back(block.get_value(row));
  vector.normalize_magnitude();
  vector.cancelled_norm = compute_norm(vector.values);
  return vector;
}

// Modified Gram-Schmidt with reorthogonalisation. Returns false if `vector` is in the span.
bool orthogonalize(const std::vector<LevelVector>& orthonormal, LevelVector& vector) {
  Vector projections(orthonormal.size());
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t j = 0; j < orthonormal.size(); ++j) {
      const double projection = arrays::dot(orthonormal[j].values, vector.values);
      arrays::add_multiple(-projection, orthonormal[j].values, vector.values);
      projections[j] += projection;
    }
  }
  SparseAccumulator weights;
  weights.add_multiple(1, vector.weights);
  for (std::size_t j = 0; j < orthonormal.size(); ++j) {
    weights.add_multiple(-projections[j], orthonormal[j].weights);
    vector.cancelled_norm += std::abs(projections[j]) * orthonormal[j].cancelled_norm;
    if (orthonormal[j].is_constant) projections[j] = 0;
  }
  vector.weights = weights.get_sum();
  return !is_collinear(projections, compute_norm(vector.values), vector.cancelled_norm);
}

// An orthonormal basis on `rows` of the regressors that columns before `column` can isolate there.
std::vector<LevelVector> build_level_basis(const std::vector<RegressorBlock>& regressors,
                                           std::span<const std::size_t> rows, std::size_t column) {
  std::vector<LevelVector> orthonormal;
  for (const RegressorBlock& regressor : regressors) {
    if (regressor.get_block().values.empty() && !orthonormal.empty()) continue;
    SparseVector weights = regressor.isolate_rows(rows);
    if (weights.empty() || std::ranges::max(weights).first >= column) continue;
    LevelVector vector = gather_rows(regressor.get_block(), rows, std::move(weights));
    if (!orthogonalize(orthonormal, vector)) continue;
    vector.scale_by(1 / compute_norm(vector.values));
    orthonormal.push_back(std::move(vector));
  }
  return orthonormal;
}

OrthogonalizedBlock orthogonalize_block(const DesignBlock& block,
                                        const std::vector<RegressorBlock>& regressors) {
  std::vector<std::vector<std::size_t>> level_rows(block.columns.size());
  for (std::size_t row = 0; row < block.codes.size(); ++row) {
    if (block.codes[row] >= 0) level_rows[block.codes[row]].push_back(row);
  }
  Vector values(block.values.size());
  std::vector<SparseVector> weights;
  for (std::size_t level = 0; level < level_rows.size(); ++level) {
    poll_interrupt();
    const std::vector<std::size_t>& rows = level_rows[level];
    const std::size_t column = block.columns[level];
    SparseVector& level_weights = weights.emplace_back(SparseVector{{column, 1}});
    if (rows.empty()) continue;
    LevelVector residual = gather_rows(block, rows, level_weights);
    if (orthogonalize(build_level_basis(regressors, rows, column), residual)) {
      residual.normalize_magnitude();
      for (std::size_t i = 0; i < rows.size(); ++i) values[rows[i]] = residual.values[i];
    }
    level_weights = std::move(residual.weights);
  }
  return {std::move(values), std::move(weights)};
}

}  // namespace

std::vector<std::optional<OrthogonalizedBlock>> orthogonalize_within_levels(const Design& design) {
  std::vector<std::optional<OrthogonalizedBlock>> result(design.blocks.size());
  // The factors, followed by the most recent ill-conditioned blocks.
  std::vector<RegressorBlock> regressors;
  std::size_t factor_count = 0;
  for (std::size_t index = 0; index < result.size(); ++index) {
    const DesignBlock& block = design.blocks[index];
    if (!is_ill_conditioned(block)) continue;
    if (regressors.empty()) {
      for (const DesignBlock& factor : design.blocks) {
        if (!factor.codes.empty() && factor.values.empty()) regressors.emplace_back(design, factor);
      }
      factor_count = regressors.size();
    }
    result[index] = orthogonalize_block(block, regressors);
    regressors.emplace_back(design, block);
    if (regressors.size() > factor_count + max_numeric_regressors) {
      regressors.erase(regressors.begin() + static_cast<std::ptrdiff_t>(factor_count));
    }
  }
  return result;
}

}  // namespace skewfit
