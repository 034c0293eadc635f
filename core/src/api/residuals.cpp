#include <algorithm>
#include <cmath>

#include "api/fitted_rows.hpp"
#include "base/input_error.hpp"
#include "formula/design_spec.hpp"
#include "formula/levels.hpp"
#include "inference/fitted_outcomes.hpp"
#include "inference/result_state.hpp"
#include "models/series/series_estimator.hpp"
#include "skewfit/inference.hpp"

namespace skewfit {
namespace {

// A series is filtered with the fit's own tables, which other rows must not estimate again.
FittedRows describe_rows(const Result::State& state, const Table& rows) {
  const auto* series = dynamic_cast<const SeriesEstimator*>(state.estimator.get());
  if (series == nullptr) return state.estimator->compute_fitted_rows(rows, state.fit.get_values());
  const FilteredSeries filtered = series->filter_series(rows, state.fit);
  return make_fitted_rows({{.y = filtered.y}, {}, filtered.make_distributions()});
}

// A series has no fitted values for its first `presample_count` rows.
struct AlignedFittedRows : FittedRows {
  AlignedFittedRows(const Result::State& state, const Table& rows)
      : FittedRows(describe_rows(state, rows)), presample_count(rows.rows() - response.y.size()) {}

  std::size_t presample_count;
};

struct Totals {
  double n = 0;
  double exposure = 0;
  double actual = 0;
  double expected = 0;

  void add(const AlignedFittedRows& fitted, std::size_t i) {
    const Response& response = fitted.response;
    if (std::isnan(response.y[i])) return;
    const double count = fitted.counts.empty() ? 1 : fitted.counts[i];
    const double weight =
        response.dispersion_factor.empty() ? count : count / response.dispersion_factor[i];
    n += count;
    exposure += weight;
    actual += weight * response.y[i];
    expected += weight * fitted.centres[i];
  }
};

std::vector<std::pair<std::string, Column>> list_groupings(const Result& result, const Table& rows,
                                                           const std::string& by) {
  if (!by.empty())
    return {{by, notation::as_factor(Expression::parse(by, rows.names()).evaluate(rows), by)}};
  return DesignSpec::evaluate_factors(Formula::parse(result.formula(), rows.names()), rows);
}

Table make_balance_table(const Result& result, const Table& rows, const std::string& by) {
  const AlignedFittedRows fitted(result.state(), rows);
  const Response& response = fitted.response;
  if (!response.is_complete())
    throw_input_error("a censored or truncated response has no actual total to balance");
  if (fitted.centre_name != "mean")
    throw_input_error("the fitted distribution has no mean, so it has no expected total");

  std::vector<std::string> factors;
  std::vector<std::string> levels;
  std::vector<Totals> totals;
  for (const auto& [name, factor] : list_groupings(result, rows, by)) {
    std::vector<Totals> level_totals(factor.levels().size() +
                                     1);  // the last is for a missing value
    for (std::size_t i = 0; i < response.y.size(); ++i) {
      const std::int32_t code = factor.codes()[fitted.presample_count + i];
      (code < 0 ? level_totals.back() : level_totals[code]).add(fitted, i);
    }
    for (std::size_t code = 0; code < level_totals.size(); ++code) {
      if (level_totals[code].n == 0) continue;
      factors.push_back(name);
      levels.push_back(code < factor.levels().size() ? factor.levels()[code] : "(missing)");
      totals.push_back(level_totals[code]);
    }
  }
  factors.emplace_back("(all)");
  levels.emplace_back("(all)");
  totals.emplace_back();
  for (std::size_t i = 0; i < response.y.size(); ++i) totals.back().add(fitted, i);

  const auto column = [&](const auto& get_value) {
    Vector values(totals.size());
    std::ranges::transform(totals, values.begin(), get_value);
    return values;
  };
  Table table;
  table.add("factor", Column::text(factors))
      .add("level", Column::text(levels))
      .add("n", column(&Totals::n));
  if (!response.dispersion_factor.empty()) table.add("exposure", column(&Totals::exposure));
  return table.add("actual", column(&Totals::actual))
      .add("expected", column(&Totals::expected))
      .add("ratio", column([](const Totals& t) { return t.actual / t.expected; }));
}

// The fit with the columns of `by`, if `data` lacks a column that selects or describes its rows and
// so may only be meant to add to the fitted ones.
std::optional<Result> join_fitted_rows(const Result& result, const std::string& by,
                                       const Table& data, std::span<const std::size_t> positions) {
  const std::optional<std::string> absent = find_absent_column(result.state(), data);
  const bool can_subset = result.subset().empty() || can_evaluate(result.subset(), data.names());
  if (!result.has_data() || (!absent && can_subset)) return std::nullopt;
  if (by.empty() && std::ranges::none_of(result.columns(), std::bind_front(&Table::has, &data))) {
    return std::nullopt;
  }
  try {
    return with_columns(result, data, {&by, by.empty() ? 0U : 1U}, positions);
  } catch (const InputError& error) {
    if (!absent) return std::nullopt;
    throw_input_error("{}; to balance other rows, the data also need the column '{}'", error.what(),
                      *absent);
  }
}

}  // namespace

Options options_of(ResidualOptions& options) {
  return {{"seed", &options.seed,
           "Seed of the randomised quantile residuals at atoms and censored rows"}};
}

Table residuals(const Result& result, const ResidualOptions& options) {
  const Result::State& state = require_usable_state(result, "give residuals");
  const Table& rows = result.get_rows();
  const AlignedFittedRows fitted(state, rows);
  const Response& response = fitted.response;
  const Vector sds = fitted.sds();
  Vector numbers(response.y.size());
  Vector raw(numbers.size());
  Vector standardised(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double sd = sds[sds.size() == 1 ? 0 : i];
    numbers[i] = static_cast<double>(rows.row_number(fitted.presample_count + i));
    raw[i] = response.is_exact(i) ? response.y[i] - fitted.centres[i] : not_a_number;
    standardised[i] = std::isfinite(sd) ? raw[i] / sd : not_a_number;
  }
  return Table()
      .add("row", std::move(numbers))
      .add("observed", response.y.owned())
      .add("fitted", fitted.centres)
      .add("raw", std::move(raw))
      .add("standardised", std::move(standardised))
      .add("quantile", fitted.quantile_residuals(options.seed));
}

Table balance(const Result& result, const std::string& by) {
  require_usable_state(result, "be balanced");
  return make_balance_table(result, result.get_rows(), by);
}

Table balance(const Result& result, const std::string& by, const Table& data,
              std::span<const std::size_t> positions) {
  const Result::State& state = require_usable_state(result, "be balanced");
  if (const auto fitted = join_fitted_rows(result, by, data, positions))
    return balance(*fitted, by);
  const Table conformed = conform_data(state, data);
  // Rows of a series must also pass the checks of their order.
  const Table rows = conformed.take(
      result.is_series() ? match_row_numbers(result.with_data(data).get_rows(), data).value()
                         : select_model_rows(state, conformed));
  state.estimator->check_estimability(rows, state.fit);
  return make_balance_table(result, rows, by);
}

}  // namespace skewfit
