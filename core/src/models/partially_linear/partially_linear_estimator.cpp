#include "models/partially_linear/partially_linear_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "formula/syntax.hpp"
#include "models/loaders.hpp"
#include "models/partially_linear/partially_linear_fit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr int max_lag = 1000;
constexpr std::size_t min_likelihood_terms = 20;

const std::vector<std::string> innovation_names{"independent", "ar1"};
const std::vector<std::string> adjustment_names{"additive", "multiplicative", "none"};
const std::vector<std::string> algorithm_choices{"newton", "em"};

Vector copy_values(ConstSpan values) { return {values.begin(), values.end()}; }

}  // namespace

class PartiallyLinearEstimator::PartiallyLinearProcess final : public ForecastProcess {
 public:
  PartiallyLinearProcess(const PartiallyLinearEstimator& model, const Fit& fit, std::size_t steps)
      : problem_(model.problem_),
        steps_(steps),
        curve_(copy_values(get_table_column(fit, "curve", "f"))),
        theta_(copy_values(get_table_column(fit, "guess", "estimate"))),
        last_(copy_values(get_table_column(fit, "last rows", "value"))) {
    const ConstSpan x = get_table_column(fit, "curve", "x");
    if (x.size() < 2 || !(x.front() < x.back()) ||
        last_.size() != problem_.lags.get_presample_size() ||
        theta_.size() != problem_.parametric_start.parameters().size()) {
      throw_input_error("the saved tables of the curve do not match the model");
    }
    grid_ = {{x.front(), x.back()}, x.size()};
    const Vector estimates = fit.get_values();
    beta_ = estimates[0];
    rho_ = problem_.lags.has_rho ? estimates[1] : 0;
    const ConstSpan noise_parameters =
        ConstSpan(estimates).last(problem_.family->info().size() - 1);
    std::ranges::copy(noise_parameters, noise_.begin() + 1);
    problem_.family->check_parameters(noise_);
    noise_ = make_centred_distribution(*problem_.family, noise_parameters);
  }

  std::size_t get_step_count() const override { return steps_; }

  LocationScaleSeries predict_next() const override {
    Vector y = last_;
    y.push_back(0);
    return compute_conditional_distributions(y);
  }

  // The distribution of each value of y but the first few.
  LocationScaleSeries compute_conditional_distributions(ConstSpan y) const {
    const PartiallyLinearLags& lags = problem_.lags;
    const std::size_t first = std::max(lags.linear, lags.curve);
    const std::size_t count = y.size() - first;
    Vector centre = compute_mean_function(y.subspan(first - lags.linear, count),
                                          y.subspan(first - lags.curve, count));
    if (lags.has_rho) {
      for (std::size_t t = count - 1; t > 0; --t)
        centre[t] += rho_ * (y[first + t - 1] - centre[t - 1]);
      centre.erase(centre.begin());
    }
    Vector ones(centre.size(), 1);
    return {problem_.family, noise_, std::move(centre), std::move(ones)};
  }

  void propagate_paths(Matrix& paths) const override {
    const PartiallyLinearLags& lags = problem_.lags;
    const auto get_lagged = [&](std::size_t step, std::size_t lag) {
      return step >= lag ? copy_values(paths.row(step - lag))
                         : Vector(paths.columns(), last_[last_.size() + step - lag]);
    };
    Vector errors(paths.columns());
    if (lags.has_rho) {
      errors = get_lagged(0, 1);
      arrays::add_multiple(
          -1, compute_mean_function(get_lagged(0, lags.linear + 1), get_lagged(0, lags.curve + 1)),
          errors);
    }
    for (std::size_t step = 0; step < steps_; ++step) {
      const MutableSpan y = paths.row(step);
      arrays::add_multiple(rho_, errors, y);
      errors = copy_values(y);
      arrays::add_multiple(
          1, compute_mean_function(get_lagged(step, lags.linear), get_lagged(step, lags.curve)), y);
    }
  }

 private:
  // Outside the grid the kernel adjustment is constant and the parametric start is extrapolated. A
  // constant curve would leave only beta, which may exceed 1 and make the process explosive.
  Vector compute_mean_function(ConstSpan linear, ConstSpan argument) const {
    Vector sums(linear.size());
    Vector outside{grid_.range.low, grid_.range.high};
    std::vector<std::size_t> outside_indices;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const double x = argument[i];
      sums[i] = beta_ * linear[i];
      if (grid_.range.contains(x)) {
        sums[i] += grid_.locate_value(x).interpolate(curve_);
      } else {
        outside.push_back(x);
        outside_indices.push_back(i);
      }
    }
    if (outside_indices.empty()) return sums;
    const Vector guess = problem_.parametric_start.compute_values(outside, theta_);
    for (std::size_t j = 0; j < outside_indices.size(); ++j) {
      const bool is_low = outside[j + 2] < grid_.range.low;
      sums[outside_indices[j]] +=
          guess[j + 2] + (is_low ? curve_.front() - guess[0] : curve_.back() - guess[1]);
    }
    return sums;
  }

  const PartiallyLinearProblem& problem_;
  std::size_t steps_;
  Vector curve_;
  Vector theta_;
  Vector last_;
  Grid grid_;
  double beta_ = 0;
  double rho_ = 0;
  ParameterVector noise_{};
};

PartiallyLinearEstimator::PartiallyLinearEstimator(Formula formula, ParametricStart guess,
                                                   const PartiallyLinearOptions& options)
    : SeriesEstimator(options.family, std::move(formula), options),
      problem_{
          .family = &family(),
          .parametric_start = std::move(guess),
          .lags = {check_count("linear_lag", options.linear_lag, 1, max_lag),
                   check_count("curve_lag", options.curve_lag, 1, max_lag),
                   require_name_index("kind of innovations", options.innovations,
                                      innovation_names) == 1},
          .adjustment = static_cast<Adjustment>(
              require_name_index("adjustment", options.adjust, adjustment_names)),
          .algorithm = require_name_index("algorithm", options.algorithm, algorithm_choices) == 0
                           ? Algorithm::newton
                           : Algorithm::em,
          .bandwidth = options.bandwidth.value_or(not_a_number)} {
  if (!this->formula().is_constant()) {
    throw_input_error(
        "a partially linear autoregression takes one series, with no terms after '~'");
  }
  if (problem_.lags.linear == problem_.lags.curve) {
    throw_input_error(
        "linear_lag and curve_lag must differ, or the curve would absorb the linear term");
  }
  if (options.bandwidth && (!(*options.bandwidth > 0) || problem_.adjustment == Adjustment::none)) {
    throw_input_error("bandwidth must be above 0, and does not go with adjust = 'none'");
  }
  declare_estimate({{"beta", "beta", "beta"}});
  if (problem_.lags.has_rho) declare_parameter("rho", {-1, 1});
  declare_family(1);
  fix_estimates(options.fixed);
  const bool fixes_noise = options.fixed.contains("scale") || options.fixed.contains("slant");
  if (problem_.algorithm == Algorithm::em &&
      (!family().info().find(ParameterRole::slant) || fixes_noise)) {
    throw_input_error(
        "algorithm = 'em' needs the skewnormal family, with its scale and slant free");
  }
}

std::shared_ptr<const PartiallyLinearEstimator> PartiallyLinearEstimator::from_data(
    const Formula& formula, const PartiallyLinearOptions& options, const Table& rows) {
  auto estimator =
      std::make_shared<PartiallyLinearEstimator>(formula, ParametricStart("t0", {}), options);
  const Array<double> y = estimator->read_response(rows);
  estimator->check_series(y, estimator->problem_.lags.get_presample_size() + min_likelihood_terms);
  estimator->problem_.parametric_start =
      ParametricStart::from_values(options.guess, options.guess_start, y);
  return estimator;
}

ModelDescription PartiallyLinearEstimator::describe_model() const {
  const PartiallyLinearLags& lags = problem_.lags;
  return {
      .model = "partially_linear_ar",
      .family = std::string(family().info().name),
      .formula = formula().get_text(),
      .title = "Partially linear autoregression",
      .primary_parameter = "beta",
      .details = {
          {"Model", fmt::format("y[t] = beta y[t-{}] + f(y[t-{}]) + {}", lags.linear, lags.curve,
                                lags.has_rho ? "e[t], e[t] = rho e[t-1] + v[t]" : "v[t]")},
          {"Innovations", std::string(family().info().title)},
          {"Guess", problem_.parametric_start.text()},
          {"Adjustment", adjustment_names[static_cast<std::size_t>(problem_.adjustment)]}}};
}

Fit PartiallyLinearEstimator::fit(const Table& rows, const Refit& refit) const {
  const std::vector<ParameterEstimate> fixed = get_declared_estimates(refit);
  PartiallyLinearProblem problem = problem_;
  problem.execution = refit.execution;
  problem.beta = fixed[0].value;
  problem.rho = problem.lags.has_rho ? fixed[1].value : 0;
  for (std::size_t k = 1, size = family().info().size(); k < size; ++k) {
    problem.fixed[k] = fixed[fixed.size() - size + k].value;
  }
  const Array<double> y = build_refit_response(rows, refit, [&] {
    return make_process(this->fit(rows, {.execution = refit.execution}), {}, rows.rows());
  });
  const std::size_t presample_count = problem.lags.get_presample_size();
  check_series(y, presample_count + min_likelihood_terms);
  check_series(
      ConstSpan(y).subspan(presample_count - problem.lags.curve, y.size() - presample_count), 0);

  auto [fit, grid, curve, theta] = fit_partially_linear(problem, y);
  finalize_fit(fit, presample_count);
  const Vector nodes = grid.make_nodes();
  fit.tables = {
      {"guess", Table()
                    .add("parameter", Column::text(problem.parametric_start.parameters()))
                    .add("estimate", theta)},
      {"curve", Table()
                    .add("x", nodes)
                    .add("f", curve)
                    .add("guess", problem.parametric_start.compute_values(nodes, theta))},
      {"last rows", Table().add("value", copy_values(ConstSpan(y).last(presample_count)))}};
  return std::move(fit);
}

// The curve is the sum of the guess's terms and the kernel adjustment, each of which can vanish.
ParameterSpace PartiallyLinearEstimator::build_parameter_space(const Table& /*rows*/) const {
  const PartiallyLinearLags& lags = problem_.lags;
  const std::vector<ParameterEstimate> fixed = get_declared_estimates();
  ParameterSpace space{{specify_innovations({.name = "loc"})},
                       {{make_lag_key(lags.linear), "beta", fixed[0].value}}};
  if (lags.has_rho) space.auxiliaries.push_back({"'rho'", "rho", fixed[1].value});

  const auto add_term = [&](std::string_view term) {
    space.auxiliaries.push_back({fmt::format("{} in the curve of lag {}", term, lags.curve)});
  };
  const notation::Node guess = notation::parse_expression(problem_.parametric_start.text());
  const bool is_sum = guess.precedence() == notation::Precedence::sum;
  bool has_linear_term = false;
  for (const notation::Node& term : is_sum ? std::span(guess.operands) : std::span(&guess, 1)) {
    const std::string text = notation::deparse(term);
    if (text.starts_with("t1 * ((x ")) {  // as the guesses "linear" and "poly(k)" write it
      has_linear_term = true;
    } else if (text != "t0") {
      add_term(fmt::format("'{}'", text));
    }
  }
  const bool has_kernel = problem_.adjustment != Adjustment::none;
  if (has_kernel) {
    add_term(fmt::format("the {} adjustment",
                         adjustment_names[static_cast<std::size_t>(problem_.adjustment)]));
  }
  if (has_kernel || has_linear_term) space.auxiliaries.push_back({make_lag_key(lags.curve)});
  return space;
}

FilteredSeries PartiallyLinearEstimator::filter_series(const Table& rows, const Fit& fit) const {
  if (fit.tables.empty()) {
    // The curve is not among the estimates, so it is refitted from the rows.
    Fit whole = fit;
    whole.tables = this->fit(rows, {}).tables;
    return filter_series(rows, whole);
  }
  const Array<double> y = read_response(rows);
  check_series(y, problem_.lags.get_presample_size() + 1);
  return {PartiallyLinearProcess(*this, fit, 0).compute_conditional_distributions(y),
          copy_values(ConstSpan(y).subspan(problem_.lags.get_presample_size()))};
}

std::unique_ptr<ForecastProcess> PartiallyLinearEstimator::make_process(const Fit& fit,
                                                                        const Table& /*future*/,
                                                                        std::size_t steps) const {
  return std::make_unique<PartiallyLinearProcess>(*this, fit, steps);
}

void PartiallyLinearEstimator::set_forecast_origin(const Table& rows, Fit& fit) const {
  const Array<double> y = read_response(rows);
  const std::size_t presample_count = problem_.lags.get_presample_size();
  check_series(y, presample_count + 1);
  set_table("last rows", Table().add("value", copy_values(ConstSpan(y).last(presample_count))),
            fit);
}

// The curve absorbs the effect of fitted lags, so the Ljung-Box test keeps all its degrees of
// freedom.
void PartiallyLinearEstimator::annotate_fit(const Table& rows, const Covariance& /*covariance*/,
                                            Fit& fit) const {
  if (is_usable(fit.status)) add_diagnostics(filter_series(rows, fit), 0, false, fit);
}

void PartiallyLinearEstimator::to_json(nlohmann::json& saved) const {
  save_common(saved);
  saved["innovations"] = innovation_names[problem_.lags.has_rho ? 1 : 0];
  saved["guess"] = save_text(problem_.parametric_start.text());
  saved["guess_start"] = save_numbers(problem_.parametric_start.start());
  saved["adjust"] = adjustment_names[static_cast<std::size_t>(problem_.adjustment)];
  saved["bandwidth"] = save_number(problem_.bandwidth);
  saved["linear_lag"] = problem_.lags.linear;
  saved["curve_lag"] = problem_.lags.curve;
  saved["algorithm"] = algorithm_choices[problem_.algorithm == Algorithm::em ? 1 : 0];
}

std::shared_ptr<const Estimator> load_partially_linear(const nlohmann::json& saved,
                                                       const Fit& fit) {
  PartiallyLinearOptions options;
  Formula formula = load_common(saved, fit, options);
  options.family = load_text(saved.at("family"));
  options.innovations = load_text(saved.at("innovations"));
  options.adjust = load_text(saved.at("adjust"));
  options.algorithm = load_text(saved.at("algorithm"));
  options.linear_lag = static_cast<int>(load_count(saved.at("linear_lag"), max_lag));
  options.curve_lag = static_cast<int>(load_count(saved.at("curve_lag"), max_lag));
  if (const double bandwidth = load_number(saved.at("bandwidth")); !std::isnan(bandwidth)) {
    options.bandwidth = bandwidth;
  }
  const std::string guess = load_text(saved.at("guess"));
  const std::vector<std::string> names = ParametricStart(guess, {}).parameters();
  const Vector start = load_numbers(saved.at("guess_start"));
  if (start.size() != names.size())
    throw_input_error("guess_start does not match the parameters of the guess '{}'", guess);
  for (std::size_t k = 0; k < names.size(); ++k) options.guess_start[names[k]] = start[k];

  auto estimator = std::make_shared<PartiallyLinearEstimator>(
      std::move(formula), ParametricStart(guess, options.guess_start), options);
  estimator->check_loaded(fit);
  return estimator;
}

}  // namespace skewfit
