#include "model/basis.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "linalg/incremental_cholesky.hpp"
#include "linalg/sparse_accumulator.hpp"
#include "model/collinearity.hpp"
#include "model/least_squares.hpp"
#include "model/level_orthogonalization.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Up to this many columns, multiplying by dummies is quicker than scattering by code.
constexpr std::size_t max_dense_block_size = 7;

// Fractions of a column's sum of squares that earlier columns leave unexplained. Below the first,
// a dense column is replaced by its residual, provided that this is below the second.
constexpr double weak_pivot_fraction = 1e-6;
constexpr double max_residual_fraction = 1e-4;
// Below this fraction, cross products cannot tell a pivot from zero.
constexpr double zero_pivot_fraction = 1e-11;
// The relative error of a cross product, with a margin for long sums.
constexpr double cross_product_error = 1e-13;

// A term below this fraction of a linear relation is an error of the solve.
constexpr double relation_tolerance = 1e-10;

// Deviations beyond this multiple of the median one, as of a missing-value code of 9999, do not set
// a column's centre and spread. They would make the other rows nearly constant.
constexpr double max_deviation_ratio = 1000;

double select_median(Vector values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

void remove_gross_outliers(Vector& values) {
  if (values.empty()) return;
  const double median = select_median(values);
  Vector deviations;
  for (const double value : values) {
    if (value != median) deviations.push_back(std::abs(value - median));
  }
  if (deviations.empty()) return;
  const double limit = max_deviation_ratio * select_median(std::move(deviations));
  std::erase_if(values, [&](double value) { return std::abs(value - median) > limit; });
}

// A rough centre and spread are enough, so a few hundred rows give them.
DenseColumn make_standardised_column(const Array<double>& values, bool centred) {
  const std::size_t stride = values.size() / 256 + 1;
  Vector sample;
  sample.reserve(256);
  for (std::size_t i = 0; i < values.size(); i += stride) sample.push_back(values[i]);
  if (centred) remove_gross_outliers(sample);
  Interval range = arrays::finite_range(sample);
  const bool is_level = range.low == range.high;
  const double mean =
      is_level ? range.low : arrays::sum(sample) / static_cast<double>(sample.size());
  if (is_level) range = arrays::finite_range(values);

  const double centre = centred ? mean : 0;
  const double spread = 0.5 * std::max(range.high - centre, centre - range.low);
  return {.values = values, .centre = centre, .factor = spread > 0 ? 1 / spread : 1};
}

SparseVector scale_weights(SparseVector weights, double factor) {
  for (auto& [index, weight] : weights) weight *= factor;
  return weights;
}

// A design column in the form that the search uses, unless it is aliased.
struct WorkingColumn {
  SparseVector weights;              // of the design's columns that give it
  std::optional<DenseColumn> dense;  // unset in a wide block
  // Set once it is replaced by its residual. See is_collinear.
  std::optional<double> cancelled_norm;
};

struct WideBlock {
  const DesignBlock* source;
  CodedColumns columns;
};

// The Gram matrix of the working columns that are not yet known to be aliased.
struct GramSystem {
  LinearPredictorModel model;
  BlockArrowheadMatrix gram;
  std::vector<std::size_t> columns;  // the design column of each of the model's variables

  double get_sum_of_squares(std::size_t variable) const {
    return variable < gram.get_dense_size() ? gram.dense_columns(variable, variable)
                                            : gram.diagonal[variable - gram.get_dense_size()];
  }
};

class Conditioner {
 public:
  Conditioner(const Design& design, const Array<double>& counts, const Execution& execution)
      : design_(design), counts_(counts), execution_(execution), columns_(design.names.size()) {
    const auto intercept = std::ranges::find_if(design.blocks, &DesignBlock::is_intercept);
    if (intercept != design.blocks.end()) intercept_column_ = intercept->columns[0];
    const auto orthogonalized = orthogonalize_within_levels(design);
    for (std::size_t i = 0; i < design.blocks.size(); ++i) {
      add_block(design.blocks[i], orthogonalized[i]);
    }
    while (!find_aliases()) {
    }
    if (relations_.empty()) return;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      SparseVector& weights = is_aliased(column) ? relations_[column] : columns_[column].weights;
      weights = eliminate_aliased(weights, column);
    }
  }

  // The predictor of the columns that are not aliased, and the design column of each variable.
  std::pair<Predictor, std::vector<std::size_t>> assemble_predictor() const {
    Predictor predictor;
    std::vector<std::size_t> design_columns;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (!columns_[column].dense || is_aliased(column)) continue;
      predictor.dense.push_back(*columns_[column].dense);
      design_columns.push_back(column);
    }
    for (auto [source, coded] : wide_blocks_) {
      std::vector<std::int32_t> new_codes;
      for (const std::size_t column : source->columns) {
        new_codes.push_back(is_aliased(column) ? CodedColumns::none
                                               : static_cast<std::int32_t>(coded.size++));
        if (!is_aliased(column)) design_columns.push_back(column);
      }
      if (coded.size < new_codes.size()) coded.codes = remap_codes(coded.codes, new_codes);
      if (coded.size > 0) predictor.coded.push_back(std::move(coded));
    }
    return {std::move(predictor), std::move(design_columns)};
  }

  const SparseVector& get_weights(std::size_t column) const { return columns_[column].weights; }
  const std::map<std::size_t, SparseVector>& get_relations() const { return relations_; }

 private:
  bool is_aliased(std::size_t column) const { return relations_.contains(column); }

  void add_block(const DesignBlock& block,
                 const std::optional<OrthogonalizedBlock>& orthogonalized) {
    DenseColumn dense;
    if (orthogonalized) {
      dense.values = orthogonalized->values;
    } else if (!block.values.empty()) {
      dense = make_standardised_column(block.values, intercept_column_ && block.codes.empty());
    }
    dense.codes = block.codes;
    const bool is_wide = block.columns.size() > max_dense_block_size;
    if (is_wide) wide_blocks_.push_back({&block, {block.codes, dense.values, dense.factor}});
    for (const std::size_t index : block.columns) {
      WorkingColumn& column = columns_[index];
      column.weights = orthogonalized ? orthogonalized->weights[dense.code]
                                      : SparseVector{{index, dense.factor}};
      if (dense.centre != 0) {
        column.weights.emplace_back(*intercept_column_, -dense.centre * dense.factor);
      }
      if (!is_wide) column.dense = dense;
      ++dense.code;
    }
  }

  GramSystem compute_gram_system() const {
    auto [predictor, design_columns] = assemble_predictor();
    LinearPredictorModel model({std::move(predictor)}, design_.row_count, counts_, execution_);
    std::vector<std::size_t> columns(design_columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[model.get_variable_index(0, i)] = design_columns[i];
    }
    BlockArrowheadMatrix gram = compute_normal_equations(model).negative_hessian;
    return {std::move(model), std::move(gram), std::move(columns)};
  }

  // Cholesky's method in the design's order, skipping the columns that add nothing. Returns false
  // if it changed a column and must start again.
  bool find_aliases() {
    const GramSystem system = compute_gram_system();
    const BlockArrowheadMatrix& gram = system.gram;
    std::map<std::size_t, std::size_t> head_variables;  // by design column
    std::optional<std::size_t> last_level;
    for (std::size_t variable = 0; variable < gram.size(); ++variable) {
      const std::size_t column = system.columns[variable];
      if (system.get_sum_of_squares(variable) == 0) {
        relations_[column] = columns_[column].weights;
      } else if (variable < gram.get_dense_size()) {
        head_variables[column] = variable;
      } else {
        last_level = column;
      }
    }

    const SchurComplement schur(gram, gram.diagonal);
    IncrementalCholesky cholesky(schur.get_matrix());
    IncrementalCholesky dense_cholesky(gram.dense_columns);
    for (const auto& [column, variable] : head_variables) {
      const std::optional<DenseColumn>& dense = columns_[column].dense;
      const double pivot = cholesky.compute_pivot(variable);
      if (dense) dense_cholesky.compute_pivot(variable);
      if (pivot < weak_pivot_fraction * gram.dense_columns(variable, variable)) {
        if (dense && !dense->values.empty() && !columns_[column].cancelled_norm &&
            replace_by_residual(system, dense_cholesky, variable)) {
          return false;
        }
        if (is_aliased(column)) continue;
        const Vector direction =
            schur.back_substitute(cholesky.compute_pivot_direction(), Vector(gram.size()));
        if (pivot <= estimate_pivot_error(system, direction, variable)) {
          // If the baseline has no rows, a level is dropped instead, since centring needs the
          // intercept.
          const bool drops_level = column == intercept_column_ && last_level;
          relations_[drops_level ? *last_level : column] =
              combine_columns(system, drop_negligible_terms(system, direction), relation_tolerance);
          if (drops_level) return false;
          continue;
        }
      }
      cholesky.accept_candidate();
      if (dense) dense_cholesky.accept_candidate();
    }
    return true;
  }

  // The sum of the norms of the raw columns that cancel in a combination of the variables.
  double compute_cancelled_norm(const GramSystem& system, ConstSpan direction) const {
    double sum = 0;
    for (std::size_t variable = 0; variable < direction.size(); ++variable) {
      const WorkingColumn& column = columns_[system.columns[variable]];
      const double offset = column.dense ? column.dense->centre * column.dense->factor : 0;
      const double raw_squares = system.get_sum_of_squares(variable) +
                                 square(offset) * static_cast<double>(design_.row_count);
      sum += std::abs(direction[variable]) * column.cancelled_norm.value_or(std::sqrt(raw_squares));
    }
    return sum;
  }

  double estimate_pivot_error(const GramSystem& system, ConstSpan direction,
                              std::size_t variable) const {
    double squares = 0;
    for (std::size_t j = 0; j < direction.size(); ++j) {
      squares += square(direction[j]) * system.get_sum_of_squares(j);
    }
    return zero_pivot_fraction * system.get_sum_of_squares(variable) +
           cross_product_error * squares +
           square(cancellation_tolerance * compute_cancelled_norm(system, direction));
  }

  static Vector drop_negligible_terms(const GramSystem& system, Vector direction) {
    Vector norms(direction.size());
    for (std::size_t j = 0; j < norms.size(); ++j) {
      norms[j] = std::abs(direction[j]) * std::sqrt(system.get_sum_of_squares(j));
    }
    const double limit = relation_tolerance * std::ranges::max(norms);
    for (std::size_t j = 0; j < norms.size(); ++j) {
      if (norms[j] <= limit) direction[j] = 0;
    }
    return direction;
  }

  // Expresses a combination of the variables in the design's columns.
  SparseVector combine_columns(const GramSystem& system, ConstSpan direction,
                               double tolerance) const {
    SparseAccumulator sum;
    for (std::size_t j = 0; j < direction.size(); ++j) {
      if (direction[j] != 0) sum.add_multiple(direction[j], columns_[system.columns[j]].weights);
    }
    return sum.get_sum(tolerance);
  }

  // Takes out what the earlier dense columns explain. Returns false if nothing is left, in which
  // case the column is aliased, or if it is the coded columns that explain it.
  bool replace_by_residual(const GramSystem& system, const IncrementalCholesky& dense_cholesky,
                           std::size_t variable) {
    Vector direction = dense_cholesky.compute_pivot_direction();
    direction.resize(system.gram.size());
    Vector residual = system.model.compute_predictor(direction, 0);
    double residual_squares = arrays::sum_of_squares(residual, 0, counts_);
    if (residual_squares > max_residual_fraction * system.get_sum_of_squares(variable))
      return false;

    const double cancelled_norm = compute_cancelled_norm(system, direction);
    const auto has_zero_residual = [&] {
      return is_collinear(dense_cholesky.get_projections(), std::sqrt(residual_squares),
                          cancelled_norm);
    };
    if (!has_zero_residual()) {
      // One step of iterative refinement removes the error of the normal equations.
      const Vector correction =
          dense_cholesky.solve_system(compute_normal_equations(system.model, residual).gradient);
      arrays::add_multiple(-1, correction, MutableSpan(direction).first(correction.size()));
      residual = system.model.compute_predictor(direction, 0);
      residual_squares = arrays::sum_of_squares(residual, 0, counts_);
    }
    const std::size_t column = system.columns[variable];
    if (has_zero_residual()) {
      relations_[column] =
          combine_columns(system, drop_negligible_terms(system, direction), relation_tolerance);
      return false;
    }
    DenseColumn dense = make_standardised_column(std::move(residual), false);
    const double factor = dense.factor;
    columns_[column] = {scale_weights(combine_columns(system, direction, 0), factor),
                        std::move(dense), cancelled_norm * factor};
    return true;
  }

  // Substitutes its relation for each aliased column but `own_column`, whose term is put first.
  SparseVector eliminate_aliased(SparseVector weights, std::size_t own_column) const {
    const auto is_other_aliased = [&](const auto& term) {
      return term.first != own_column && is_aliased(term.first);
    };
    // A relation may hold a column that was aliased after it, so substitution is repeated.
    for (std::size_t pass = 0;
         pass < relations_.size() && std::ranges::any_of(weights, is_other_aliased); ++pass) {
      SparseAccumulator sum;
      for (const auto& term : weights) {
        if (!is_other_aliased(term)) {
          sum.add_entry(term.first, term.second);
          continue;
        }
        const SparseVector& relation = relations_.at(term.first);
        const double factor = -term.second / find_weight(relation, term.first);
        for (const auto& [column, weight] : relation) {
          if (column != term.first) sum.add_entry(column, factor * weight);
        }
      }
      weights = sum.get_sum(is_aliased(own_column) ? relation_tolerance : cancellation_tolerance);
    }
    std::ranges::stable_partition(weights,
                                  [&](const auto& term) { return term.first == own_column; });
    return weights;
  }

  static double find_weight(const SparseVector& weights, std::size_t column) {
    const auto term = std::ranges::find(weights, column, &SparseVector::value_type::first);
    return term != weights.end() ? term->second : infinity;
  }

  const Design& design_;
  const Array<double>& counts_;
  const Execution& execution_;
  std::optional<std::size_t> intercept_column_;
  std::vector<WorkingColumn> columns_;
  std::vector<WideBlock> wide_blocks_;
  // For each aliased column, weights of the design's columns whose sum is 0 on every row.
  std::map<std::size_t, SparseVector> relations_;
};

// The intercept does, and so does a factor that has a column for every level.
bool adds_up_to_one(const DesignBlock& block) {
  return block.values.empty() && std::ranges::none_of(block.codes, [](auto c) { return c < 0; });
}

}  // namespace

Basis::Basis(const Design& design, const Array<double>& counts, const Execution& execution)
    : weights_(design.names.size()), is_in_intercept_(design.names.size()) {
  const Conditioner conditioner(design, counts, execution);
  std::vector<std::size_t> design_columns;
  std::tie(predictor_, design_columns) = conditioner.assemble_predictor();
  predictor_.offset = design.offset;
  for (std::size_t variable = 0; variable < design_columns.size(); ++variable) {
    for (const auto& [column, weight] : conditioner.get_weights(design_columns[variable])) {
      SparseVector& terms = weights_[column];
      terms.emplace(column == design_columns[variable] ? terms.begin() : terms.end(), variable,
                    weight);
    }
  }
  for (const auto& [column, relation] : conditioner.get_relations()) {
    null_space_.push_back(scale_weights(relation, 1 / relation.front().second));
  }

  for (const DesignBlock& block : design.blocks) {
    const auto aliased = [&](std::size_t column) { return is_aliased(column); };
    if (!adds_up_to_one(block) || std::ranges::any_of(block.columns, aliased)) continue;
    for (const std::size_t column : block.columns) {
      intercept_direction_.emplace_back(weights_[column][0].first, 1);
      is_in_intercept_[column] = true;
    }
    break;
  }
}

Predictor Basis::make_predictor(Units units) const {
  Predictor predictor = predictor_;
  predictor.offset_factor = 1 / units.unit;
  predictor.base = intercept_direction_.empty() ? -units.origin / units.unit : 0;
  return predictor;
}

Vector Basis::to_variables(ConstSpan coefficients, Units units) const {
  // Back substitution: a coefficient depends on its own variable and on those of later columns. One
  // that replaces an aliased column also depends on earlier ones, which a further pass
  // settles.
  Vector x(predictor_.size());
  for (int pass = 0; pass < (null_space_.empty() ? 1 : 3); ++pass) {
    for (std::size_t column = get_column_count(); column-- > 0;) {
      if (is_aliased(column)) continue;
      const double given = std::isnan(coefficients[column]) ? 0 : coefficients[column];
      const auto [own, weight] = weights_[column][0];
      x[own] += ((given - get_shift(column, units)) / units.unit - evaluate(weights_[column], x)) /
                weight;
    }
  }
  return x;
}

}  // namespace skewfit
