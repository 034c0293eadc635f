#include "models/regression/response_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/input_error.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

template <class IsValid>
void check_values(ConstSpan values, const Table& rows, std::string_view what,
                  const Expression& expression, std::string_view rule, const IsValid& is_valid) {
  const auto bad = std::ranges::find_if_not(values, is_valid);
  if (bad == values.end()) return;
  throw_input_error("{} '{}' is {} in row {}, but must be {}", what, expression.get_text(), *bad,
                    rows.row_number(bad - values.begin()), rule);
}

// A value for every row; `default_values` if the option is not given.
Vector evaluate_bounds(const std::optional<Expression>& expression, const Table& rows,
                       std::string_view what, Vector default_values) {
  if (!expression) return default_values;
  const Array<double> values = evaluate_numeric(*expression, rows, what);
  check_values(values, rows, what, *expression, "a number",
               [](double x) { return !std::isnan(x); });
  return {values.begin(), values.end()};
}

Vector evaluate_flags(const std::optional<Expression>& expression, const Table& rows,
                      std::string_view what) {
  Vector flags = evaluate_bounds(expression, rows, what, Vector(rows.rows()));
  if (expression) {
    check_values(flags, rows, what, *expression, "true or false, or 1 or 0",
                 [](double x) { return x == 0 || x == 1; });
  }
  return flags;
}

// 1 where the flag is given and is neither 0 nor missing. `evaluate_flags` checks its values later.
Vector find_true_rows(const std::optional<Expression>& flag, const Table& rows,
                      std::string_view what) {
  Vector is_true(rows.rows());
  if (!flag) return is_true;
  std::ranges::transform(evaluate_numeric(*flag, rows, what), is_true.begin(),
                         [](double x) { return x != 0 && !std::isnan(x); });
  return is_true;
}

// Whether a family is discrete may depend on its fixed parameters, as for a Tweedie power of 1, but
// never on an estimated one.
bool has_lattice_support(const Family& family, const NamedNumbers& fixed) {
  const FamilyInfo& info = family.info();
  ParameterVector point = family.get_starting_values({}).front();
  for (std::size_t k = 0; k < info.size(); ++k) {
    const auto entry = fixed.find(std::string(info.parameters[k].name));
    if (entry != fixed.end()) point[k] = entry->second;
  }
  return family.atoms(point).kind == Atoms::Kind::lattice;
}

}  // namespace

Array<double> evaluate_numeric(const Expression& expression, const Table& rows,
                               std::string_view what) {
  const Column column = expression.evaluate(rows);
  if (!column.is_factor()) return column.values();
  if (column.value_labels() != nullptr) return column.source()->values();
  throw_input_error(
      "{} '{}' must be numbers, but is text{}", what, expression.get_text(),
      column.levels().empty() ? "" : fmt::format(", such as '{}'", column.levels()[0]));
}

Array<double> evaluate_finite(const Expression& expression, const Table& rows,
                              std::string_view what) {
  Array<double> values = evaluate_numeric(expression, rows, what);
  if (std::isnan(arrays::finite_range(values).low)) {
    check_values(values, rows, what, expression, "finite",
                 [](double x) { return std::isfinite(x); });
  }
  return values;
}

Array<double> evaluate_nonnegative(const Expression& expression, const Table& rows,
                                   std::string_view what) {
  Array<double> values = evaluate_finite(expression, rows, what);
  if (arrays::finite_range(values).low < 0) {
    check_values(values, rows, what, expression, "at least 0", [](double x) { return x >= 0; });
  }
  return values;
}

ResponseReader::ResponseReader(Expression response, const FitOptions& options,
                               std::span<const std::string> available)
    : response_(std::move(response)),
      weights_(options.counts, options.sampling_weights, available),
      is_lattice_(has_lattice_support(find_family(options.family), options.fixed)) {
  const auto parse = [&](const std::string& text) -> std::optional<Expression> {
    if (text.empty()) return std::nullopt;
    return Expression::parse(text, available);
  };
  exposure_ = parse(options.exposure);
  left_censored_ = parse(options.left_censored);
  right_censored_ = parse(options.right_censored);
  interval_end_ = parse(options.interval_end);
  truncate_below_ = parse(options.truncate_below);
  truncate_above_ = parse(options.truncate_above);
}

std::vector<std::pair<std::string, Expression>> ResponseReader::list_given_options() const {
  std::vector<std::pair<std::string, Expression>> all;
  const auto add = [&](const std::string& name, const std::optional<Expression>& expression) {
    if (expression) all.emplace_back(name, *expression);
  };
  add(weights_.get_option_name(), weights_.get_expression());
  add("exposure", exposure_);
  add("left_censored", left_censored_);
  add("right_censored", right_censored_);
  add("interval_end", interval_end_);
  add("truncate_below", truncate_below_);
  add("truncate_above", truncate_above_);
  return all;
}

RequiredValues ResponseReader::list_required_values() const {
  RequiredValues values{{response_}};
  if (left_censored_ && interval_end_) {
    values[0].find_exempt_rows = [left = *left_censored_, end = *interval_end_](const Table& rows) {
      Vector exempt = find_true_rows(left, rows, "left_censored");
      const Column ends = end.evaluate(rows);
      for (std::size_t i = 0; i < exempt.size(); ++i) exempt[i] *= ends.is_missing(i) ? 0 : 1;
      return exempt;
    };
  }
  for (auto& [option, expression] : list_given_options()) {
    values.push_back({.expression = std::move(expression), .is_predictor = option == "exposure"});
    if (option != "interval_end") continue;
    values.back().find_exempt_rows = [left = left_censored_,
                                      right = right_censored_](const Table& rows) {
      Vector exempt = find_true_rows(left, rows, "left_censored");
      std::ranges::transform(exempt, find_true_rows(right, rows, "right_censored"), exempt.begin(),
                             std::logical_or{});
      return exempt;
    };
  }
  return values;
}

std::optional<std::vector<std::size_t>> ResponseReader::find_usable_rows(const Table& rows) const {
  const Array<double> count = evaluate_counts(rows);
  const Array<double> exposure =
      exposure_ ? evaluate_nonnegative(*exposure_, rows, "exposure") : Array<double>();
  const auto has_zero = [](ConstSpan x) { return !x.empty() && arrays::finite_range(x).low == 0; };
  if (!has_zero(count) && !has_zero(exposure)) return std::nullopt;

  const Array<double> y = evaluate_numeric(response_, rows, "the response");
  std::vector<std::size_t> usable;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    if (!count.empty() && count[i] == 0) continue;
    if (exposure.empty() || exposure[i] > 0) {
      usable.push_back(i);
    } else if (y[i] != 0 && !std::isnan(y[i])) {  // a rate of 0 / 0 is nothing observed too
      throw_input_error(
          "row {0} has an exposure of 0 but a response of {1}, which has probability 0; correct "
          "it, or leave out such rows with the subset '{2} > 0'",
          rows.row_number(i), y[i], exposure_->get_text());
    }
  }
  return usable;
}

Array<double> ResponseReader::compute_dispersion_factors(const Table& rows) const {
  if (!exposure_) return {};
  const Array<double> exposure = evaluate_finite(*exposure_, rows, "exposure");
  check_values(exposure, rows, "exposure", *exposure_, "above 0", [](double x) { return x > 0; });
  Vector factor(exposure.size());
  std::ranges::transform(exposure, factor.begin(), [](double x) { return 1 / x; });
  return factor;
}

Array<double> ResponseReader::read_response_values(const Table& rows) const {
  if (!left_censored_ || !interval_end_) return evaluate_finite(response_, rows, "the response");
  const Array<double> given = evaluate_numeric(response_, rows, "the response");
  const Array<double> ends = evaluate_numeric(*interval_end_, rows, "interval_end");
  const Vector left = evaluate_flags(left_censored_, rows, "left_censored");
  Vector y(given.begin(), given.end());
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (left[i] != 0 && std::isnan(y[i])) y[i] = ends[i];
  }
  check_values(y, rows, "the response", response_, "finite",
               [](double x) { return std::isfinite(x); });
  return y;
}

Vector ResponseReader::read_interval_ends(const Table& rows, ConstSpan y, ConstSpan left,
                                          ConstSpan right) const {
  Vector ends(y.begin(), y.end());
  if (!interval_end_) return ends;
  const Array<double> given = evaluate_numeric(*interval_end_, rows, "interval_end");
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const bool is_censored = left[i] != 0 || right[i] != 0;
    if (!is_censored || !std::isnan(given[i])) ends[i] = given[i];
  }
  check_values(ends, rows, "interval_end", *interval_end_, "a number",
               [](double x) { return !std::isnan(x); });
  return ends;
}

Response ResponseReader::read(const Table& rows) const {
  const Array<double> y = read_response_values(rows);
  Response response{y, compute_dispersion_factors(rows), read_censoring(rows, y),
                    read_truncation(rows, y)};
  if (!interval_end_) return response;
  // An interval that starts at 0 is represented by its midpoint, which has a finite logarithm.
  Vector representative_values(y.begin(), y.end());
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double high = response.censoring.high[i];
    if (y[i] == 0 && high < infinity) representative_values[i] = high / 2;
  }
  response.y = std::move(representative_values);
  return response;
}

// On a lattice, P(Y >= b) = P(Y > b') for any b' between b and the previous lattice point. The
// relative offset exceeds the rounding error that kernels tolerate in a lattice point (1e-13), and
// is less than one spacing for counts below 1e11. It leaves a bound of 0 unchanged.
double ResponseReader::to_exclusive_bound(double inclusive_bound) const {
  constexpr double relative_offset = 1e-11;
  return is_lattice_ ? inclusive_bound - relative_offset * std::abs(inclusive_bound)
                     : inclusive_bound;
}

RowIntervals ResponseReader::read_censoring(const Table& rows, const Array<double>& y) const {
  if (!left_censored_ && !right_censored_ && !interval_end_) return {};
  Vector low(y.begin(), y.end());
  const Vector left = evaluate_flags(left_censored_, rows, "left_censored");
  const Vector right = evaluate_flags(right_censored_, rows, "right_censored");
  Vector high = read_interval_ends(rows, y, left, right);
  const RowIntervals truncation_bounds = read_truncation(rows, y);
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (high[i] < low[i]) {
      throw_input_error("row {} has an interval_end of {}, below its response of {}",
                        rows.row_number(i), high[i], low[i]);
    }
    if (left[i] != 0 && right[i] != 0) {
      throw_input_error(
          "left_censored and right_censored are both true in row {}; at most one may be true",
          rows.row_number(i));
    }
    if (left[i] != 0) low[i] = -infinity;
    if (right[i] != 0) high[i] = infinity;
    if (low[i] == 0 && high[i] > 0) low[i] = -1e-150;  // includes the atom at zero
    if (low[i] < high[i]) low[i] = to_exclusive_bound(low[i]);
    if (truncation_bounds.empty()) continue;
    low[i] = std::max(low[i], truncation_bounds.low[i]);
    high[i] = std::min(high[i], truncation_bounds.high[i]);
  }
  return {std::move(low), std::move(high)};
}

RowIntervals ResponseReader::read_truncation(const Table& rows, const Array<double>& y) const {
  if (!truncate_below_ && !truncate_above_) return {};
  Vector low =
      evaluate_bounds(truncate_below_, rows, "truncate_below", Vector(y.size(), -infinity));
  Vector high =
      evaluate_bounds(truncate_above_, rows, "truncate_above", Vector(y.size(), infinity));
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double bound = std::exchange(low[i], to_exclusive_bound(low[i]));
    if (y[i] >= low[i] && y[i] <= high[i] && low[i] < high[i]) continue;
    throw_input_error(
        "row {} has a response of {}, but truncate_below and truncate_above allow only values from "
        "{} to {}",
        rows.row_number(i), y[i], bound, high[i]);
  }
  return {std::move(low), std::move(high)};
}

}  // namespace skewfit
