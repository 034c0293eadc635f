#include "models/partially_linear/parametric_start.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr int max_degree = 10;
constexpr std::size_t max_start_parameter_count = 20;

std::optional<int> parse_degree(const std::string& text) {
  if (text == "constant") return 0;
  if (text == "linear") return 1;
  if (!text.starts_with("poly(")) return std::nullopt;
  for (int degree = 0; degree <= max_degree; ++degree) {
    if (text == fmt::format("poly({})", degree)) return degree;
  }
  throw_input_error("the guess '{}' must be like poly(3), with a degree of at most {}", text,
                    max_degree);
}

}  // namespace

ParametricStart::ParametricStart(const std::string& expression, const NamedNumbers& start)
    : expression_(Expression::parse(expression)), parameters_(expression_.list_columns()) {
  if (std::erase(parameters_, "x") == 0 && parameters_ != std::vector<std::string>{"t0"}) {
    throw_input_error(
        "the guess '{}' must be constant, linear, poly(k), exp, expar, or an expression in x such "
        "as 'a + b * exp(-x^2)'",
        expression);
  }
  if (parameters_.size() > max_start_parameter_count) {
    throw_input_error("the guess has {} parameters, past the limit of {}", parameters_.size(),
                      max_start_parameter_count);
  }
  start_.assign(parameters_.size(), 1);
  for (const auto& [name, value] : start) {
    start_[require_name_index("parameter of the guess", name, parameters_)] = value;
  }
}

ParametricStart ParametricStart::from_values(const std::string& text, const NamedNumbers& start,
                                             ConstSpan x) {
  const auto n = static_cast<double>(x.size());
  const double mean = arrays::sum(x) / n;
  const double sd = std::sqrt(arrays::sum_of_squares(x, mean) / n);
  const double digit = std::pow(10, std::floor(std::log10(sd)) - 1);
  const double centre = std::round(mean / digit) * digit;
  const std::string u =
      fmt::format("((x {} {:.15g}) / {:.2g})", centre < 0 ? '+' : '-', std::abs(centre), sd);

  NamedNumbers first = start;
  if (const auto degree = parse_degree(text)) {
    std::string sum = "t0";
    for (int k = 1; k <= *degree; ++k) {
      sum += fmt::format(" + t{} * {}{}", k, u, k > 1 ? fmt::format("^{}", k) : "");
    }
    return {sum, first};
  }
  if (text == "exp") {
    first.insert({{"t0", mean}, {"t1", sd}, {"t2", 0.5}});
    return {fmt::format("t0 + t1 * exp(t2 * {})", u), first};
  }
  if (text == "expar") {
    first.insert({{"t0", 0}, {"t1", 0}, {"t3", n / arrays::dot(x, x)}});
    return {"t0 + (t1 + t2 * exp(-t3 * x^2)) * x", first};
  }
  return {text, first};
}

Vector ParametricStart::compute_values(ConstSpan x, ConstSpan theta) const {
  Table table;
  table.add("x", Array<double>::borrow(x));
  for (std::size_t k = 0; k < theta.size(); ++k) {
    table.add(parameters_[k], Vector(x.size(), theta[k]));
  }
  const Column result = expression_.evaluate(table);
  if (result.is_factor()) throw_input_error("the guess '{}' must give numbers", text());
  return {result.values().begin(), result.values().end()};
}

std::vector<Vector> ParametricStart::compute_jacobian(ConstSpan x, ConstSpan theta) const {
  std::vector<Vector> all;
  for (std::size_t k = 0; k < theta.size(); ++k) {
    const double size = std::max(std::abs(theta[k]), std::abs(start_[k]));
    const double step = 1e-5 * (size > 0 ? size : 1);
    Vector moved(theta.begin(), theta.end());
    moved[k] = theta[k] + step;
    Vector& slope = all.emplace_back(compute_values(x, moved));
    moved[k] = theta[k] - step;
    arrays::add_multiple(-1, compute_values(x, moved), slope);
    arrays::standardise(slope, 0, 0.5 / step, slope);
  }
  return all;
}

std::optional<std::vector<Vector>> ParametricStart::compute_linear_basis(ConstSpan x) const {
  const Vector origin = compute_values(x, Vector(start_.size()));
  Vector trial(start_.size());
  Vector predicted = origin;
  std::vector<Vector> columns;
  for (std::size_t k = 0; k < trial.size(); ++k) {
    Vector unit(trial.size());
    unit[k] = 1;
    Vector& column = columns.emplace_back(compute_values(x, unit));
    arrays::add_multiple(-1, origin, column);
    trial[k] = std::sqrt(static_cast<double>(k) + 2);
    arrays::add_multiple(trial[k], column, predicted);
  }
  const Vector actual = compute_values(x, trial);
  arrays::add_multiple(-1, actual, predicted);
  if (arrays::dot(predicted, predicted) <= 1e-24 * arrays::dot(actual, actual)) return columns;
  return std::nullopt;
}

}  // namespace skewfit
