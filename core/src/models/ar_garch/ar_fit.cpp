#include "models/ar_garch/ar_fit.hpp"

#include <algorithm>
#include <cmath>

#include "fit/regression_fit.hpp"
#include "fit/sample_summary.hpp"
#include "models/series/lag_product.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Starting values come from the linearisation, so it is repeated while its error exceeds this many
// scales.
constexpr double max_linearisation_error = 1;
constexpr int max_round_count = 3;
// For the initial point, responses are clamped to this many spreads from their median.
constexpr double max_initial_deviation = 100;

// One huge response would give least squares huge coefficients, and a linearisation at those loses
// the other responses to rounding. Unset if no response needs clamping.
std::optional<ArGarchProblem> winsorise_response(const ArGarchProblem& problem) {
  const SampleSummary summary(problem.y, {});
  const double radius = max_initial_deviation * summary.estimate_scale();
  const Interval bounds{summary.median() - radius, summary.median() + radius};
  const Interval range = arrays::finite_range(problem.y);
  if (radius == 0 || (bounds.contains(range.low) && bounds.contains(range.high))) {
    return std::nullopt;
  }
  Vector y(problem.y.begin(), problem.y.end());
  for (double& value : y) value = std::clamp(value, bounds.low, bounds.high);
  ArGarchProblem winsorised = problem;
  winsorised.y = std::move(y);
  return winsorised;
}

Vector extract_column(const DesignBlock& block, std::size_t code, std::size_t rows) {
  Vector column(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    if (block.get_code(i) == static_cast<std::int32_t>(code)) column[i] = block.get_value(i);
  }
  return column;
}

// A point is the estimates of the linearised regression: the coefficients, the free values of phi,
// the scale and the shapes. Its intercept is that at the means of the columns, times
// 1 - sum(phi), which keeps it out of the products.
class ArSearch {
 public:
  explicit ArSearch(const ArGarchProblem& problem)
      : problem_(problem),
        order_(problem.lags.ar),
        rows_(problem.y.size() - order_),
        columns_(problem.design.names.size()),
        means_(columns_.size()) {
    for (const DesignBlock& block : problem.design.blocks) {
      if (block.is_intercept()) intercept_ = block.columns[0];
    }
    for (const DesignBlock& block : problem.design.blocks) {
      for (std::size_t code = 0; code < block.columns.size() && !block.is_intercept(); ++code) {
        const std::size_t c = block.columns[code];
        Vector column = extract_column(block, code, problem.y.size());
        if (intercept_) means_[c] = arrays::sum(column) / static_cast<double>(column.size());
        arrays::standardise(column, means_[c], 1, column);
        columns_[c] = std::move(column);
      }
    }
    for (std::size_t j = 0; j < order_; ++j) {
      if (std::isnan(problem.parameters[j].value)) free_lags_.push_back(j);
    }
  }

  Fit run() const {
    if (!has_product()) {
      return convert_to_model_parameters(
          fit_regression(make_linearised_problem(*problem_.family, make_zero_point())));
    }
    const std::optional<ArGarchProblem> winsorised = winsorise_response(problem_);
    const Vector point =
        winsorised ? ArSearch(*winsorised).compute_initial_point() : compute_initial_point();
    Round best = fit_from(*problem_.family, point);
    for (int round = 1; round < max_round_count && best.remainder > max_linearisation_error;
         ++round) {
      Round next = fit_from(*problem_.family, best.fit.get_values());
      if (!is_usable(next.fit.status)) break;
      if (is_usable(best.fit.status) && !(next.fit.loglik > best.fit.loglik + 1e-6)) break;
      best = std::move(next);
    }
    return convert_to_model_parameters(std::move(best.fit));
  }

 private:
  struct Round {
    Fit fit;
    double remainder = 0;  // the largest error of the linearisation at the fit, in scales
  };

  Vector make_zero_point() const { return Vector(columns_.size() + free_lags_.size() + 1); }

  // Least squares goes first, because it is quick and leads near to the answer.
  Vector compute_initial_point() const {
    const Family& normal = find_family("normal");
    Vector point = make_zero_point();
    RegressionProblem plain = make_linearised_problem(normal, point);
    plain.designs[0]->blocks.resize(columns_.size());
    plain.designs[0]->names.resize(columns_.size());
    std::ranges::copy(ConstSpan(fit_regression(plain).get_values()).first(columns_.size()),
                      point.begin());
    return problem_.family == &normal ? point : fit_from(normal, point).fit.get_values();
  }

  bool has_product() const { return !free_lags_.empty() && columns_.size() > (intercept_ ? 1 : 0); }
  ConstSpan get_lagged(ConstSpan series, std::size_t j) const {
    return series.subspan(order_ - 1 - j, rows_);
  }
  static double replace_nan_with_zero(double aliased) { return std::isnan(aliased) ? 0 : aliased; }

  Vector get_phi(ConstSpan point) const {
    Vector phi(order_);
    for (std::size_t j = 0; j < order_; ++j) phi[j] = problem_.parameters[j].value;
    for (std::size_t i = 0; i < free_lags_.size(); ++i) {
      phi[free_lags_[i]] = replace_nan_with_zero(point[columns_.size() + i]);
    }
    return phi;
  }

  // y less the offset and the terms, but not the intercept.
  Vector compute_residuals(ConstSpan point) const {
    Vector u(problem_.y.begin(), problem_.y.end());
    if (!problem_.design.offset.empty()) arrays::add_multiple(-1, problem_.design.offset, u);
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (c != intercept_) arrays::add_multiple(-replace_nan_with_zero(point[c]), columns_[c], u);
    }
    return u;
  }

  RegressionProblem make_linearised_problem(const Family& family, ConstSpan point) const {
    const Vector phi = get_phi(point);
    const Vector u = compute_residuals(point);
    const ConstSpan y = ConstSpan(problem_.y).subspan(order_);

    // The offset makes the linear location equal the true one at the point.
    Vector offset(y.begin(), y.end());
    arrays::add_multiple(-1, ConstSpan(u).subspan(order_), offset);
    Design design{.row_count = rows_};
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      Vector column(c == intercept_ ? 0 : rows_);
      if (c != intercept_) {
        whiten(columns_[c], phi, column);
        arrays::add_multiple(-replace_nan_with_zero(point[c]), column, offset);
      }
      add_column(design, problem_.design.names[c], std::move(column));
    }
    for (std::size_t j = 0; j < order_; ++j) {
      const ConstSpan column = get_lagged(u, j);
      if (std::isnan(problem_.parameters[j].value)) {
        add_column(design, problem_.parameters[j].name, Vector(column.begin(), column.end()));
      } else {
        arrays::add_multiple(phi[j], column, offset);
      }
    }
    if (std::ranges::any_of(offset, [](double x) { return x != 0; })) {
      design.offset = std::move(offset);
    }

    RegressionProblem linear{.family = &family,
                             .response = {.y = Vector(y.begin(), y.end())},
                             .execution = problem_.execution};
    linear.designs[0] = std::move(design);
    for (std::size_t k = 1; &family == problem_.family && k < family.info().size(); ++k) {
      linear.fixed[k] = problem_.parameters[order_ + k - 1].value;
    }
    return linear;
  }

  std::shared_ptr<const LagProduct> make_lag_product(const ParameterMap& parameter_map,
                                                     ConstSpan point) const {
    const Basis& basis = *parameter_map.get_basis(0);
    const Units units = parameter_map.get_units(0);
    const auto move_of = [&](std::size_t column) {
      LagProduct::Displacement move{
          basis.get_weights(column),
          basis.get_shift(column, units) - replace_nan_with_zero(point[column])};
      for (auto& [variable, weight] : move.slope) weight *= units.unit;
      return move;
    };
    std::vector<LagProduct::Lag> lags;
    lags.reserve(free_lags_.size());
    for (std::size_t i = 0; i < free_lags_.size(); ++i) {
      lags.push_back({move_of(columns_.size() + i), order_ - 1 - free_lags_[i]});
    }
    std::vector<LagProduct::Column> columns;
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (c != intercept_) columns.push_back({move_of(c), columns_[c]});
    }
    return std::make_shared<LagProduct>(std::move(lags), std::move(columns), -1 / units.unit,
                                        rows_);
  }

  Round fit_from(const Family& family, ConstSpan point) const {
    const RegressionProblem linear = make_linearised_problem(family, point);
    const ParameterMap parameter_map(linear);
    const std::shared_ptr<const LagProduct> product = make_lag_product(parameter_map, point);
    const OptimizationProblem optimization =
        OptimizationProblem(parameter_map)
            .with_model(parameter_map.get_model().with_nonlinear_term(product));
    const SearchResult search_result = find_global_optimum(optimization);
    const Vector& x = search_result.optimum.x;
    const Interval range = arrays::finite_range(product->values(x));
    return {make_fit(optimization, search_result),
            std::max(-range.low, range.high) / optimization.get_model().get_parameters(x)[1]};
  }

  Fit convert_to_model_parameters(Fit fit) const {
    std::vector<SparseVector>& slopes = fit.covariance_inputs.estimate_gradients;
    if (intercept_) {
      const double gap = 1 - arrays::sum(get_phi(fit.get_values()));
      double& value = fit.estimates[*intercept_].value;
      value /= gap;
      SparseVector& slope = slopes[*intercept_];
      for (std::size_t i = 0; i < free_lags_.size() && !slope.empty(); ++i) {
        for (const auto& [variable, weight] : slopes[columns_.size() + i]) {
          slope.emplace_back(variable, value * weight);
        }
      }
      for (auto& [variable, weight] : slope) weight /= gap;
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        if (c == intercept_) continue;
        value -= means_[c] * replace_nan_with_zero(fit.estimates[c].value);
        if (slope.empty()) continue;
        for (const auto& [variable, weight] : slopes[c])
          slope.emplace_back(variable, -means_[c] * weight);
      }
    }
    for (std::size_t j = 0; j < order_; ++j) {
      if (std::isnan(problem_.parameters[j].value)) continue;
      const auto index = static_cast<std::ptrdiff_t>(columns_.size() + j);
      fit.estimates.insert(fit.estimates.begin() + index, problem_.parameters[j]);
      slopes.emplace(slopes.begin() + index);
    }
    return fit;
  }

  const ArGarchProblem& problem_;
  std::size_t order_;
  std::size_t rows_;
  std::vector<Array<double>> columns_;  // less their means; the intercept's is empty
  Vector means_;                        // 0 without an intercept
  std::optional<std::size_t> intercept_;
  std::vector<std::size_t> free_lags_;
};

}  // namespace

Fit fit_ar_regression(const ArGarchProblem& problem) { return ArSearch(problem).run(); }

}  // namespace skewfit
