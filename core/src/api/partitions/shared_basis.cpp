#include "api/partitions/shared_basis.hpp"

#include <algorithm>
#include <cmath>

#include "api/partitions/pilot.hpp"
#include "base/input_error.hpp"
#include "model/exposure.hpp"
#include "model/least_squares.hpp"
#include "models/coefficients.hpp"

namespace skewfit::partitions {
namespace {

Design without_offset(Design design) {
  design.offset = {};
  return design;
}

// The basis's predictor on the rows of another design with the same columns.
class PredictorBuilder {
 public:
  PredictorBuilder(const Basis& basis, const Design& design)
      : basis_(basis), design_(without_offset(design)) {}

  Predictor build(Units units, Array<double> offset) const {
    Predictor predictor = basis_.make_predictor(units);
    predictor.offset = std::move(offset);
    auto coded = predictor.coded.begin();
    for (const DesignBlock& block : design_.blocks) {
      std::vector<std::int32_t> new_codes(block.columns.size(), CodedColumns::none);
      std::vector<std::size_t> coded_variables;
      for (std::size_t code = 0; code < new_codes.size(); ++code) {
        if (basis_.is_aliased(block.columns[code])) continue;
        const std::size_t variable = basis_.get_weights(block.columns[code])[0].first;
        if (variable < predictor.dense.size()) {
          rebind_dense(block, variable, predictor.dense[variable]);
        } else {
          new_codes[code] = static_cast<std::int32_t>(coded_variables.size());
          coded_variables.push_back(variable);
        }
      }
      if (coded_variables.empty()) continue;
      coded->codes = remap_codes(block.codes, new_codes);
      if (!block.values.empty()) rebind_values(block, coded_variables, *coded);
      ++coded;
    }
    return predictor;
  }

 private:
  Vector compute_coefficients(ConstSpan variables) const {
    Vector coefficients(basis_.get_column_count());
    for (std::size_t column = 0; column < coefficients.size(); ++column) {
      coefficients[column] = evaluate(basis_.get_weights(column), variables);
    }
    return coefficients;
  }

  // A basis copies a column only if it is nearly collinear with others; it then stores the
  // residual.
  void rebind_dense(const DesignBlock& block, std::size_t variable, DenseColumn& column) const {
    Vector unit(variable_count_);
    unit[variable] = 1;
    const Vector coefficients = compute_coefficients(unit);
    const auto term_count = std::ssize(coefficients) - std::ranges::count(coefficients, 0.0);
    if (term_count > (column.centre == 0 ? 1 : 2)) {
      column = {.values = evaluate_linear_predictor(design_, coefficients)};
    } else {
      column.values = block.values;
      column.codes = block.codes;
      column.factor = coefficients[block.columns[column.code]];
    }
  }

  // The levels have disjoint rows, so the sum of their columns holds the values of all. The pilot
  // may have shown another factor as nested in this one when it is not; then a column has values
  // outside its level, and a sum with random weights reveals that.
  void rebind_values(const DesignBlock& block, std::span<const std::size_t> variables,
                     CodedColumns& coded) const {
    constexpr double tolerance = 1e-2;
    Vector ones(variable_count_);
    Vector random(variable_count_);
    for (const std::size_t variable : variables) {
      ones[variable] = 1;
      random[variable] = RandomStream({}, variable).draw_uniform();
    }
    Vector values = evaluate_linear_predictor(design_, compute_coefficients(ones));
    const Vector combination = evaluate_linear_predictor(design_, compute_coefficients(random));
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double weight = coded.codes[row] < 0 ? 0 : random[variables[coded.codes[row]]];
      if (std::abs(combination[row] - weight * values[row]) <=
          tolerance * (1 + std::abs(values[row]))) {
        continue;
      }
      throw_input_error(
          "the term '{}' is too ill-conditioned to fit over partitions; centre its variable",
          design_.names[block.columns[0]]);
    }
    coded.values = std::move(values);
    coded.factor = 1;
  }

  const Basis& basis_;
  Design design_;
  std::size_t variable_count_ = basis_.get_column_count() - basis_.get_null_space().size();
};

Predictor build_predictor(const Basis& basis, Units units, const Design& design) {
  return PredictorBuilder(basis, design).build(units, design.offset);
}

// Coefficients of a random linear combination of the aliased columns, each scaled by its magnitude.
// A row that violates any linear dependence among the columns almost surely violates that of the
// combination.
Vector make_aliased_combination(const Basis& basis, const Design& design) {
  Vector combination(basis.get_column_count());
  for (const DesignBlock& block : design.blocks) {
    double size = 0;
    for (const double value : block.values) size = std::max(size, std::abs(value));
    for (const std::size_t column : block.columns) {
      if (!basis.is_aliased(column)) continue;
      combination[column] = (1 + RandomStream({}, column).draw_uniform()) / (size > 0 ? size : 1);
    }
  }
  return combination;
}

}  // namespace

SharedBasis::SharedBasis(const RegressionEstimator& estimator, const Table& pilot,
                         double observations, const Execution& execution)
    : problem_(estimator.build_problem(
          pilot, {.counts = compute_pilot_counts(estimator.formulas(), pilot, observations),
                  .execution = execution})),
      parameter_map_(problem_) {}

std::size_t SharedBasis::count_aliased_columns() const {
  std::size_t count = 0;
  for (std::size_t k = 0; k < parameter_map_.info().size(); ++k) {
    const std::optional<Basis>& basis = parameter_map_.get_basis(k);
    if (basis) count += basis->get_column_count() - basis->make_predictor().size();
  }
  return count;
}

Regression SharedBasis::make_model(const RegressionProblem& part) const {
  const Regression& pilot = parameter_map_.get_model();
  std::vector<Predictor> predictors;
  Regression::Links links{};
  for (std::size_t k = 0; k < parameter_map_.info().size(); ++k) {
    const std::optional<Basis>& basis = parameter_map_.get_basis(k);
    const std::optional<Design>& design = part.designs[k];
    predictors.push_back(basis && design
                             ? build_predictor(*basis, parameter_map_.get_units(k), *design)
                             : Predictor::constant());
    links[k] = pilot.get_link(k);
  }
  LinearPredictorModel indices(std::move(predictors), part.response.y.size(), part.counts,
                               part.execution);
  const double exposure_unit = compute_exposure_unit(parameter_map_.info(), problem_.response);
  return {pilot.get_family(), std::move(indices), links,
          rescale_exposure(part.response, exposure_unit), pilot.get_units()};
}

Vector SharedBasis::compute_departures(const RegressionProblem& part) const {
  Vector departures(part.response.y.size());
  for (std::size_t k = 0; k < parameter_map_.info().size(); ++k) {
    const std::optional<Basis>& basis = parameter_map_.get_basis(k);
    const std::optional<Design>& pilot_design = problem_.designs[k];
    const std::optional<Design>& part_design = part.designs[k];
    if (!basis || !pilot_design || !part_design) continue;
    const Design known = without_offset(*pilot_design);
    const Design other = without_offset(*part_design);
    const auto make_linear_model = [&](const Design& design) {
      return LinearPredictorModel({build_predictor(*basis, {}, design)}, design.row_count, {},
                                  part.execution);
    };
    const Vector combination = make_aliased_combination(*basis, known);
    const Vector relation = solve_least_squares(make_linear_model(known),
                                                evaluate_linear_predictor(known, combination));
    const Vector expected = make_linear_model(other).compute_predictor(relation, 0);
    const Vector actual = evaluate_linear_predictor(other, combination);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      departures[i] += std::abs(actual[i] - expected[i]);
    }
  }
  return departures;
}

}  // namespace skewfit::partitions
