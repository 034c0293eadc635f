#include "formula/coding.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/date_text.hpp"
#include "base/design.hpp"
#include "base/input_error.hpp"
#include "base/unicode.hpp"
#include "formula/evaluate.hpp"
#include "formula/levels.hpp"
#include "formula/limits.hpp"
#include "simd/arrays.hpp"

namespace skewfit::notation {
namespace {

using Form = Variable::Form;

// Unlike Expression::evaluate, this allows for new data, which may lack some levels.
Column evaluate_input(const Expression& expression, const Table& rows) {
  const Column values = evaluate(expression.get_tree(), rows, LevelSet::partial);
  return values.size() == rows.rows() ? values : expression.evaluate(rows);
}

// The levels of `given` that occur, in the order specified by the formula.
std::vector<std::string> compute_levels(const Variable& variable, const Column& given) {
  std::vector<std::string> levels = list_used_levels(as_factor(given, variable.name));
  if (levels.size() > limit::max_levels) {
    throw_input_error("'{}' has more than {} levels", variable.name, limit::max_levels);
  }
  if (!variable.levels.empty()) {
    const auto level_indices = match_levels(levels, variable.levels, !given.is_factor());
    const std::size_t unlisted =
        std::ranges::find(level_indices, Column::missing_code) - level_indices.begin();
    if (unlisted < levels.size()) {
      throw_input_error("'{}' omits the level '{}'; add it to 'levels'", variable.name,
                        levels[unlisted]);
    }
    levels.clear();
    for (const std::int32_t level_index : std::set(level_indices.begin(), level_indices.end())) {
      levels.push_back(variable.levels[level_index]);
    }
  }
  if (variable.baseline) {
    const std::string name = normalise_unicode(*variable.baseline);
    const std::int32_t baseline = match_levels({&name, 1}, levels, false)[0];
    if (baseline == Column::missing_code) {
      throw_input_error("in '{}': {}", variable.name,
                        format_unknown_name("level", *variable.baseline, levels));
    }
    std::rotate(levels.begin(), levels.begin() + baseline, levels.begin() + baseline + 1);
  }
  return levels;
}

OrthogonalPolynomials fit_polynomials(const Variable& variable, ConstSpan x, ConstSpan counts) {
  if (!has_more_distinct_values(x, counts, variable.width)) {
    throw_input_error("'{}' needs at least {} distinct values", variable.name, variable.width + 1);
  }
  auto polynomials = OrthogonalPolynomials::from_data(x, counts, variable.width);
  if (!polynomials.is_valid(variable.width)) {
    throw_input_error("the values in '{}' are too large or too small; change their units",
                      variable.name);
  }
  return polynomials;
}

NaturalSplines fit_splines(const Variable& variable, ConstSpan x, ConstSpan counts) {
  NaturalSplines splines{
      variable.boundary ? *variable.boundary : NaturalSplines::compute_range(x, counts),
      variable.knots};
  if (splines.knots.empty()) {
    splines.knots = NaturalSplines::choose_knots(x, counts, splines.boundary, variable.width - 1);
  }
  if (splines.is_valid(variable.width)) return splines;
  if (variable.knots.empty()) {
    throw_input_error(
        "'{}' has too few distinct values for knots strictly between {} and {}; lower 'df' or "
        "give 'knots'",
        variable.name, splines.boundary.low, splines.boundary.high);
  }
  throw_input_error("the knots of '{}' must lie strictly between {} and {}", variable.name,
                    splines.boundary.low, splines.boundary.high);
}

Array<std::int32_t> compute_level_codes(const Variable& variable, const Coding& coding,
                                        const Table& rows) {
  const Column input = evaluate_input(variable.input, rows);
  require_finite(input.values(), variable.name, rows);
  const Column given = as_factor(input, variable.name);

  Array<std::int32_t> codes = given.codes();
  if (!std::ranges::equal(given.levels(), coding.levels)) {
    codes = remap_codes(codes, match_levels(given.levels(), coding.levels, !input.is_factor()));
  }
  const std::size_t row = std::ranges::find(codes, Column::missing_code) - codes.begin();
  if (row == codes.size()) return codes;
  if (given.is_missing(row)) {
    throw_input_error("'{}' is missing in row {}", variable.name, rows.row_number(row));
  }
  throw_input_error("'{}' has the new level '{}' in row {}; the model was fitted with {}",
                    variable.name, given.levels()[given.codes()[row]], rows.row_number(row),
                    format_quoted_list(coding.levels));
}

std::vector<Vector> evaluate_basis(const Variable& variable, const Coding& coding, ConstSpan x) {
  if (variable.form == Form::spline) return coding.splines.evaluate_basis(x);
  if (variable.form == Form::polynomial) return coding.polynomials.evaluate_basis(x);
  return compute_powers(x, variable.width);
}

}  // namespace

Coding Coding::from_data(const Variable& variable, const Table& rows, ConstSpan counts) {
  // The kind of a value does not depend on its rows, so it is found by evaluating zero rows.
  const Table no_rows = rows.select(variable.input.list_columns()).take({});
  const Column type = variable.input.evaluate(no_rows);
  if (variable.form == Form::automatic && type.has_ambiguous_dates()) {
    require_dates(type, variable.name);
  }
  Coding coding;
  if (variable.form == Form::polynomial) {
    const Array<double> x = evaluate_finite(variable.input, variable.name, rows);
    coding.polynomials = fit_polynomials(variable, x, counts);
  } else if (variable.form == Form::spline) {
    const Array<double> x = evaluate_finite(variable.input, variable.name, rows);
    coding.splines = fit_splines(variable, x, counts);
  } else if (variable.form != Form::raw_polynomial) {
    if (variable.form == Form::factor || type.is_factor()) {
      coding.levels = compute_levels(variable, variable.input.evaluate(rows));
      if (coding.levels.empty()) throw_input_error("'{}' is missing in every row", variable.name);
    } else if (type.kind() == Column::Kind::logical) {
      coding.levels = {"FALSE", "TRUE"};
    }
  }
  return coding;
}

bool Coding::is_valid_for(const Variable& variable) const {
  if (is_factor()) {
    const std::set<std::string_view> distinct(levels.begin(), levels.end());
    return distinct.size() == levels.size() &&
           (variable.form == Form::automatic || variable.form == Form::factor);
  }
  if (variable.form == Form::polynomial) return polynomials.is_valid(variable.width);
  if (variable.form == Form::spline) return splines.is_valid(variable.width);
  return variable.form != Form::factor;
}

EncodedVariable encode_variable(const Variable& variable, const Coding& coding, const Table& rows) {
  if (coding.is_factor()) return {.codes = compute_level_codes(variable, coding, rows)};
  const Array<double> x = evaluate_finite(variable.input, variable.name, rows);
  if (variable.form == Form::automatic) return {.columns = {x}};
  EncodedVariable encoded;
  for (Vector& column : evaluate_basis(variable, coding, x)) {
    require_finite(column, variable.name, rows);
    encoded.columns.emplace_back(std::move(column));
  }
  return encoded;
}

void require_finite(ConstSpan values, std::string_view name, const Table& rows) {
  if (std::isfinite(arrays::sum(values))) return;
  const auto non_finite = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
  if (non_finite == values.end()) return;
  throw_input_error("'{}' is {} in row {}", name,
                    std::isnan(*non_finite) ? "not a number" : "infinite",
                    rows.row_number(non_finite - values.begin()));
}

Array<double> evaluate_finite(const Expression& expression, std::string_view name,
                              const Table& rows) {
  Column column = evaluate_input(expression, rows);
  if (column.is_factor() && column.value_labels() != nullptr) column = Column(*column.source());
  if (column.is_factor()) {
    if (has_distinctive_date(column.levels())) {
      require_dates(column, expression.get_text());
      throw_input_error(
          "the model needs '{0}' as a number, but it holds dates as text; use as.Date({0}) or, if "
          "the model was fitted to counts of days or seconds, give it those counts",
          expression.get_text());
    }
    throw_input_error("'{}' is text or a factor, but the model needs it as a number",
                      expression.get_text());
  }
  require_finite(column.values(), name, rows);
  return column.values();
}

}  // namespace skewfit::notation
