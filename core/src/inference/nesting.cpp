#include "inference/nesting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "base/interrupt.hpp"
#include "base/random.hpp"
#include "family/family_conversion.hpp"
#include "model/basis.hpp"
#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A vector is in a span if its residual is below this fraction of its range. Columns that were
// stored in single precision still pass.
constexpr double span_tolerance = 1e-6;
// The relative error of an index after the link, the conversion and the inverse link.
constexpr double rounding_tolerance = 1e-12;
// The largest displacement of an index at a probe. Every inverse link is well conditioned there.
constexpr double probe_radius = 0.5;

const Execution single_thread{.threads = 1};

double compute_max_norm(ConstSpan x) {
  if (x.empty()) return 0;
  const Interval range = arrays::finite_range(x);
  return std::max(-range.low, range.high);
}

// The column space of a design, without its offset.
class ColumnSpace {
 public:
  explicit ColumnSpace(Design design)
      : basis_(remove_offset(design), {}, single_thread),
        model_({basis_.make_predictor()}, design.row_count, {}, single_thread) {}

  const Basis& get_basis() const { return basis_; }

  // A pseudo-random vector of the space, with a maximum norm of at most probe_radius.
  Vector draw_vector(RandomStream& stream) const {
    Vector variables(model_.size());
    for (double& variable : variables) variable = 2 * stream.draw_uniform() - 1;
    Vector index = combine_columns(variables);
    arrays::standardise(index, 0, probe_radius / std::max(compute_max_norm(index), 1.0), index);
    return index;
  }

  // Replaces `target` by its least-squares residual, and returns the coefficients of the columns.
  Vector project_out(Vector& target) const {
    Vector variables(model_.size());
    // The second pass refines the solution of the normal equations.
    for (int pass = 0; pass < 2 && !variables.empty(); ++pass) {
      const Vector step = solve_least_squares(model_, target);
      arrays::add_multiple(1, step, variables);
      arrays::add_multiple(-1, combine_columns(step), target);
    }
    Vector coefficients(basis_.get_column_count());
    for (std::size_t column = 0; column < coefficients.size(); ++column) {
      coefficients[column] = evaluate(basis_.get_weights(column), variables);
    }
    return coefficients;
  }

 private:
  static const Design& remove_offset(Design& design) {
    design.offset = {};
    return design;
  }

  Vector combine_columns(ConstSpan variables) const {
    return variables.empty() ? Vector(model_.get_row_count())
                             : model_.compute_predictor(variables, 0);
  }

  Basis basis_;
  LinearPredictorModel model_;
};

// For each parameter of a family, its values: one for each row, or one for all rows.
using RowParameters = std::vector<Vector>;

// Points of a restricted equation, in the parameters of the full equation's family.
class ProbeGenerator {
 public:
  ProbeGenerator(const DistributionSpec& restricted, const Family& full_family)
      : restricted_(restricted),
        full_size_(full_family.info().size()),
        conversion_(FamilyConversion::find_path(*restricted.family, full_family)) {
    for (const ParameterSpec& parameter : restricted.parameters) {
      spaces_.push_back(parameter.design ? std::optional(ColumnSpace(*parameter.design))
                                         : std::nullopt);
    }
  }

  // Probe 0 has every free index at 0. Unset if some row's distribution is not in the full family.
  std::optional<RowParameters> generate_probe(std::size_t probe_index) const {
    if (!conversion_) return std::nullopt;
    RowParameters source;
    for (std::size_t k = 0; k < spaces_.size(); ++k) source.push_back(draw_values(k, probe_index));
    const std::size_t row_count = std::ranges::max(source, {}, &Vector::size).size();
    RowParameters converted(full_size_, Vector(row_count));
    for (std::size_t i = 0; i < row_count; ++i) {
      ParameterVector point{};
      for (std::size_t k = 0; k < source.size(); ++k) {
        point[k] = source[k][source[k].size() == 1 ? 0 : i];
      }
      const std::optional<ParameterVector> target = conversion_->convert_parameters(point);
      if (!target) return std::nullopt;
      for (std::size_t k = 0; k < full_size_; ++k) converted[k][i] = (*target)[k];
    }
    return converted;
  }

 private:
  Vector draw_values(std::size_t k, std::size_t probe_index) const {
    const ParameterSpec& parameter = restricted_.parameters[k];
    if (!std::isnan(parameter.fixed_value)) return {parameter.fixed_value};
    RandomStream stream({.replicate = probe_index}, k);
    Vector index(parameter.design ? parameter.design->row_count : 1);
    if (probe_index > 0) {
      index = spaces_[k] ? spaces_[k]->draw_vector(stream)
                         : Vector{probe_radius * (1 + stream.draw_uniform()) / 2};
    }
    if (parameter.design && !parameter.design->offset.empty()) {
      arrays::add_multiple(1, parameter.design->offset, index);
    }
    apply_inverse_link_in_place(get_formula_link(restricted_.family->info().parameters[k]), index);
    return index;
  }

  const DistributionSpec& restricted_;
  std::size_t full_size_;
  std::optional<FamilyConversion> conversion_;
  std::vector<std::optional<ColumnSpace>> spaces_;
};

bool is_close(double a, double b) {
  return a == b || std::abs(a - b) <= rounding_tolerance * std::min(std::abs(a), std::abs(b));
}

bool is_constant(ConstSpan values) {
  return std::ranges::all_of(values, [&](double value) { return is_close(value, values[0]); });
}

// Directions in reduced row echelon form: each is 1 at its own pivot and 0 at the other pivots.
class EchelonBasis {
 public:
  // Returns false if `direction`, whose entries are of order 1, is in the span already.
  bool add_direction(Vector direction) {
    for (const auto& [pivot, row] : rows_) arrays::add_multiple(-direction[pivot], row, direction);
    if (!(compute_max_norm(direction) > span_tolerance)) return false;
    const std::size_t new_pivot =
        std::ranges::max_element(direction, {}, [](double x) { return std::abs(x); }) -
        direction.begin();
    arrays::standardise(direction, 0, 1 / direction[new_pivot], direction);
    for (auto& [pivot, row] : rows_) arrays::add_multiple(-row[new_pivot], direction, row);
    rows_.emplace(new_pivot, std::move(direction));
    return true;
  }

  const std::map<std::size_t, Vector>& get_rows() const { return rows_; }

 private:
  std::map<std::size_t, Vector> rows_;
};

class NestingAnalysis {
 public:
  explicit NestingAnalysis(const Fit& full_fit) : estimates_(full_fit.estimates) {}

  void compare_equations(const DistributionSpec& restricted, const DistributionSpec& full) {
    const ProbeGenerator generator(restricted, *full.family);
    const std::optional<RowParameters> origin = generator.generate_probe(0);
    const std::optional<RowParameters> generic = generator.generate_probe(1);
    if (!origin || !generic) {
      return report_violation(fmt::format("{} is not a special case of {}",
                                          restricted.family->info().name,
                                          full.family->info().name));
    }
    for (std::size_t k = 0; k < full.parameters.size(); ++k) {
      if (full.parameters[k].design) {
        compare_formula(generator, restricted, full, k, (*origin)[k], (*generic)[k]);
      } else {
        compare_constant(full.parameters[k], (*origin)[k], (*generic)[k]);
      }
    }
  }

  void compare_auxiliaries(std::span<const AuxiliarySpec> restricted,
                           std::span<const AuxiliarySpec> full) {
    for (const AuxiliarySpec& parameter : restricted) {
      if (parameter.fixed_value == parameter.neutral_value) continue;
      if (std::ranges::count(full, parameter.key, &AuxiliarySpec::key) > 0) continue;
      report_violation(
          fmt::format("the restricted model has {}, and the full one does not", parameter.key));
    }
    for (const AuxiliarySpec& parameter : full) {
      const auto match = std::ranges::find(restricted, parameter.key, &AuxiliarySpec::key);
      compare_scalar(parameter.key,
                     find_estimate(&ParameterEstimate::name, parameter.estimate_name),
                     match == restricted.end() ? parameter.neutral_value : match->fixed_value,
                     parameter.fixed_value);
    }
  }

  Nesting release_result() && { return std::move(nesting_); }

 private:
  void report_violation(std::string violation) {
    if (nesting_.violation.empty()) nesting_.violation = std::move(violation);
  }

  std::optional<std::size_t> find_estimate(std::string Estimate::*field,
                                           const std::string& value) const {
    const auto match = std::ranges::find(estimates_, value, field);
    if (match == estimates_.end()) return std::nullopt;
    return match - estimates_.begin();
  }

  // Each value is NaN if the parameter is free in that model.
  void compare_scalar(std::string_view label, std::optional<std::size_t> estimate_index,
                      double restricted_value, double full_value) {
    if (!std::isnan(full_value)) {
      if (is_close(restricted_value, full_value)) return;
      return report_violation(
          fmt::format("{} is {} in the restricted model and fixed at {:g} in the full one", label,
                      std::isnan(restricted_value) ? "free" : fmt::format("{:g}", restricted_value),
                      full_value));
    }
    if (std::isnan(restricted_value) || !estimate_index) return;
    const Interval range = estimates_[*estimate_index].range;
    if (restricted_value == range.low || restricted_value == range.high) ++nesting_.boundary_count;
    nesting_.restrictions.push_back({-restricted_value, {{*estimate_index, 1}}});
  }

  void compare_constant(const ParameterSpec& full, ConstSpan origin, ConstSpan generic) {
    const std::string label = fmt::format("'{}'", full.name);
    if (!is_constant(origin) || !is_constant(generic)) {
      return report_violation(fmt::format(
          "{} varies by row in the restricted model and is constant in the full one", label));
    }
    compare_scalar(label, find_estimate(&ParameterEstimate::parameter, full.name),
                   is_close(origin[0], generic[0]) ? origin[0] : not_a_number, full.fixed_value);
  }

  // The column names that both models leave free in parameter k. They are unrestricted.
  static std::set<std::string> list_shared_columns(const DistributionSpec& restricted,
                                                   const DistributionSpec& full, std::size_t k) {
    const FamilyInfo& source = restricted.family->info();
    const FamilyInfo& target = full.family->info();
    const std::size_t counterpart =
        k == target.primary_parameter()
            ? source.primary_parameter()
            : std::ranges::find(source.parameters, target.parameters[k].name,
                                &ParameterInfo::name) -
                  source.parameters.begin();
    if (counterpart == source.size() || !restricted.parameters[counterpart].design) return {};
    const std::vector<std::string>& names = restricted.parameters[counterpart].design->names;
    return {names.begin(), names.end()};
  }

  void compare_formula(const ProbeGenerator& generator, const DistributionSpec& restricted,
                       const DistributionSpec& full, std::size_t k, const Vector& origin,
                       const Vector& generic) {
    const ParameterSpec& parameter = full.parameters[k];
    const Design& design = *parameter.design;
    const Link link = get_formula_link(full.family->info().parameters[k]);
    const auto apply_link_by_row = [&](Vector values) {
      for (double& value : values) value = apply_link(link, value);
      values.resize(design.row_count, values[0]);
      return values;
    };
    const ColumnSpace space(design);
    const Vector origin_index = apply_link_by_row(origin);
    // A null such as df = infinity is the limit of the intercept.
    if (std::isinf(origin_index[0]) && is_constant(origin) &&
        !space.get_basis().get_intercept_direction().empty()) {
      ++nesting_.boundary_count;
      return;
    }

    const double rounding_error =
        rounding_tolerance * (compute_max_norm(origin_index) + compute_max_norm(design.offset) +
                              (link == Link::identity ? 0 : 1));
    // The coefficients for the difference of two indices. Unset if it is outside the column space.
    const auto solve_difference = [&](Vector index, ConstSpan base) -> std::optional<Vector> {
      if (!base.empty()) arrays::add_multiple(-1, base, index);
      const Interval range = arrays::finite_range(index);
      const double tolerance = span_tolerance * (range.high - range.low) + rounding_error +
                               rounding_tolerance * compute_max_norm(index);
      Vector coefficients = space.project_out(index);
      if (!(compute_max_norm(index) <= tolerance)) return std::nullopt;
      return coefficients;
    };
    std::optional<Vector> direction = solve_difference(apply_link_by_row(generic), origin_index);
    if (!direction) {
      return report_violation(fmt::format(
          "the restricted model's terms for '{}' are not in the column space of the full model's",
          parameter.name));
    }
    const std::optional<Vector> null_point = solve_difference(origin_index, design.offset);
    if (!null_point) {
      return report_violation(fmt::format(
          "the models differ in an offset or a fixed value of '{}' that no free term of the full "
          "model absorbs",
          parameter.name));
    }

    // Further probes span the directions in which the restricted model moves the other columns.
    const std::vector<TestedColumn> columns =
        list_tested_columns(parameter, space.get_basis(), list_shared_columns(restricted, full, k));
    EchelonBasis free_directions;
    for (std::size_t probe_index = 2; direction; ++probe_index) {
      poll_interrupt();
      Vector scaled;
      for (const TestedColumn& tested : columns) {
        scaled.push_back((*direction)[tested.column] / tested.unit);
      }
      if (!free_directions.add_direction(std::move(scaled))) break;
      direction = solve_difference(
          apply_link_by_row(generator.generate_probe(probe_index).value()[k]), origin_index);
    }
    add_restrictions(columns, free_directions, *null_point);
  }

  struct TestedColumn {
    std::size_t column;
    std::size_t estimate_index;
    double unit;  // the coefficient that moves the index by about 1
  };

  std::vector<TestedColumn> list_tested_columns(const ParameterSpec& parameter, const Basis& basis,
                                                const std::set<std::string>& shared) const {
    std::map<std::string_view, std::size_t> estimate_indices;
    for (std::size_t i = 0; i < estimates_.size(); ++i) {
      const ParameterEstimate& estimate = estimates_[i];
      if (estimate.parameter == parameter.name && estimate.kind != Estimate::Kind::aliased) {
        estimate_indices.emplace(estimate.term, i);
      }
    }
    std::vector<TestedColumn> columns;
    for (std::size_t column = 0; column < basis.get_column_count(); ++column) {
      const std::string& name = parameter.design->names[column];
      const auto estimate = estimate_indices.find(name);
      if (basis.is_aliased(column) || shared.contains(name) || estimate == estimate_indices.end()) {
        continue;
      }
      columns.push_back({column, estimate->second, basis.get_weights(column)[0].second});
    }
    return columns;
  }

  // Under the null, the coefficients at the pivots determine each of the others.
  void add_restrictions(std::span<const TestedColumn> columns, const EchelonBasis& free_directions,
                        ConstSpan null_point) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (free_directions.get_rows().contains(j)) continue;
      LinearForm form{-null_point[columns[j].column], {{columns[j].estimate_index, 1}}};
      for (const auto& [pivot, row] : free_directions.get_rows()) {
        if (std::abs(row[j]) <= rounding_tolerance) continue;
        const double weight = -row[j] * columns[j].unit / columns[pivot].unit;
        form.weights[columns[pivot].estimate_index] = weight;
        form.constant -= weight * null_point[columns[pivot].column];
      }
      nesting_.restrictions.push_back(std::move(form));
    }
  }

  const std::vector<ParameterEstimate>& estimates_;
  Nesting nesting_;
};

}  // namespace

Nesting analyze_nesting(const ParameterSpace& restricted, const ParameterSpace& full,
                        const Fit& full_fit) {
  NestingAnalysis analysis(full_fit);
  for (std::size_t e = 0; e < full.equations.size(); ++e) {
    analysis.compare_equations(restricted.equations.at(e), full.equations[e]);
  }
  analysis.compare_auxiliaries(restricted.auxiliaries, full.auxiliaries);
  return std::move(analysis).release_result();
}

}  // namespace skewfit
