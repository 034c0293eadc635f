#include "models/aliases.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/input_error.hpp"
#include "model/basis.hpp"
#include "models/coefficients.hpp"

namespace skewfit {
namespace {

// A row satisfies a relation if the sum of the terms is within a tolerance of their absolute sum.
// The tolerance is a multiple of the largest error on a fitted row, so that it admits data that
// were rounded, and yet rejects a third calendar year where two were fitted by a quadratic.
constexpr double tolerance_margin = 1000;
constexpr Interval tolerance_range{1e-11, 1e-5};

std::string make_alias_table_name(const ParameterEstimate& estimate) {
  return "aliases of " + estimate.parameter;
}

// Evaluates linear relations among the columns of a design.
class RelationEvaluator {
 public:
  explicit RelationEvaluator(Design design) : design_(std::move(design)) {
    design_.offset = {};
    magnitudes_ = design_;
    for (DesignBlock& block : magnitudes_.blocks) {
      Vector values(block.values.begin(), block.values.end());
      for (double& value : values) value = std::abs(value);
      block.values = std::move(values);
    }
  }

  // On each row, the absolute sum of the terms over the sum of their absolute values.
  Vector compute_relative_errors(const SparseVector& relation) const {
    // A row whose terms are all below this fraction of the largest row's may be pure rounding
    // error.
    constexpr double negligible_fraction = 1e-4;
    Vector weights(design_.names.size());
    for (const auto& [column, weight] : relation) weights[column] = weight;
    Vector errors = evaluate_linear_predictor(design_, weights);
    for (double& weight : weights) weight = std::abs(weight);
    const Vector sizes = evaluate_linear_predictor(magnitudes_, weights);
    const double floor = negligible_fraction * std::ranges::max(sizes);
    for (std::size_t row = 0; row < errors.size(); ++row) {
      if (errors[row] != 0) errors[row] = std::abs(errors[row]) / (sizes[row] + floor);
    }
    return errors;
  }

 private:
  Design design_;
  Design magnitudes_;
};

struct Relation {
  std::string aliased_term;
  SparseVector weights;  // of the design's columns
  double tolerance = 0;
};

// The recorded relations of the parameter whose coefficients are the estimates from `first` on.
std::vector<Relation> load_relations(const Fit& fit, std::size_t first) {
  if (first == fit.estimates.size()) return {};
  const auto found = std::ranges::find(fit.tables, make_alias_table_name(fit.estimates[first]),
                                       [](const auto& entry) { return entry.first; });
  if (found == fit.tables.end()) return {};
  const Table& table = found->second;
  const Column& aliased = table["aliased"];
  const Column& terms = table["term"];
  const Array<double>& weights = table["weight"].values();
  const Array<double> tolerances = table.has("tolerance")
                                       ? table["tolerance"].values()
                                       : Array<double>(Vector(terms.size(), tolerance_range.high));
  if (!aliased.is_factor() || !terms.is_factor() || weights.size() != terms.size() ||
      tolerances.size() != terms.size()) {
    throw_input_error("the table of aliases is damaged");
  }

  std::map<std::string_view, std::size_t> column_indices;
  for (std::size_t i = first; i < fit.estimates.size(); ++i) {
    column_indices.emplace(fit.estimates[i].term, i - first);
  }
  std::vector<Relation> relations(aliased.levels().size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (aliased.is_missing(i) || terms.is_missing(i)) continue;
    const auto column = column_indices.find(terms.levels()[terms.codes()[i]]);
    if (column == column_indices.end()) throw_input_error("the table of aliases is damaged");
    Relation& relation = relations[aliased.codes()[i]];
    relation.aliased_term = aliased.levels()[aliased.codes()[i]];
    relation.weights.emplace_back(column->second, weights[i]);
    relation.tolerance = tolerances[i];
  }
  std::erase_if(relations, [](const Relation& relation) { return relation.weights.empty(); });
  return relations;
}

}  // namespace

bool has_aliases(const Fit& fit) {
  return std::ranges::count(fit.estimates, Estimate::Kind::aliased, &ParameterEstimate::kind) > 0;
}

void record_aliases(const DesignSpec& design_spec, const Table& rows, std::size_t first, Fit& fit) {
  if (!has_aliases(fit)) return;
  const auto estimates =
      std::span(fit.estimates).subspan(first, design_spec.list_column_names().size());
  if (std::ranges::count(estimates, Estimate::Kind::aliased, &ParameterEstimate::kind) == 0) return;
  Vector fixed;
  for (const ParameterEstimate& estimate : estimates) {
    fixed.push_back(estimate.kind == Estimate::Kind::fixed ? 0 : not_a_number);
  }
  const Design design = move_fixed_to_offset(design_spec.build_design(rows), fixed);
  const Basis basis(design, {}, {});
  const RelationEvaluator evaluator(design);

  std::vector<std::string> aliased;
  std::vector<std::string> terms;
  Vector weights;
  Vector tolerances;
  for (const SparseVector& relation : basis.get_null_space()) {
    const double error =
        relation.size() == 1 ? 0 : std::ranges::max(evaluator.compute_relative_errors(relation));
    for (const auto& [column, weight] : relation) {
      aliased.push_back(design.names[relation.front().first]);
      terms.push_back(design.names[column]);
      weights.push_back(weight);
      tolerances.push_back(
          std::clamp(tolerance_margin * error, tolerance_range.low, tolerance_range.high));
    }
  }
  if (weights.empty()) return;
  Table table;
  table.add("aliased", Column::text(aliased))
      .add("term", Column::text(terms))
      .add("weight", weights)
      .add("tolerance", tolerances);
  fit.tables.emplace_back(make_alias_table_name(estimates.front()), std::move(table));
}

void require_estimable(const DesignSpec& design_spec, const Table& rows, std::size_t first,
                       const Fit& fit) {
  if (rows.rows() == 0) return;
  const std::vector<Relation> relations = load_relations(fit, first);
  if (relations.empty()) return;
  const Design design = design_spec.build_design(rows);
  if (design.names.empty()) return;
  const RelationEvaluator evaluator(design);
  for (const Relation& relation : relations) {
    if (std::ranges::max(relation.weights).first >= design.names.size()) {
      throw_input_error("the table of aliases is damaged");
    }
    const Vector errors = evaluator.compute_relative_errors(relation.weights);
    for (std::size_t row = 0; row < errors.size(); ++row) {
      if (errors[row] <= relation.tolerance) continue;
      throw_input_error(
          "row {} cannot be predicted: it needs the coefficient of '{}', which is aliased on the "
          "fitted rows; remove that row, or fit without the term",
          rows.row_number(row), relation.aliased_term);
    }
  }
}

bool is_estimable(ConstSpan gradient, const Fit& fit) {
  return std::ranges::all_of(load_relations(fit, 0), [&](const Relation& relation) {
    double size = 0;
    for (const auto& [column, weight] : relation.weights)
      size += std::abs(weight * gradient[column]);
    return !(std::abs(evaluate(relation.weights, gradient)) > tolerance_range.high * size);
  });
}

}  // namespace skewfit
