#include "skewfit/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "inference/result_state.hpp"
#include "numeric/special.hpp"
#include "report/model_plots.hpp"
#include "report/text.hpp"
#include "skewfit/backtest.hpp"
#include "skewfit/compare.hpp"

namespace skewfit {
namespace {

std::string format_title(std::string words) {
  std::ranges::replace(words, '_', ' ');
  if (words[0] >= 'a' && words[0] <= 'z') words[0] += 'A' - 'a';
  return words;
}

// Tables that a model stores for forecasts or plots. Reports omit them.
bool is_internal_table(std::string_view name) {
  return name == "curve" || name == "last rows" || name == "autocorrelations" || name == "weights";
}

std::string_view describe_status(Status status) {
  switch (status) {
    case Status::converged:
      return "The fit converged.";
    case Status::boundary:
      return "The estimate is on the boundary of the parameter space. Interpret it with care.";
    case Status::degenerate:
      return "There is no maximum likelihood estimate: the likelihood is unbounded. Do not use "
             "these estimates.";
    case Status::failed:
      break;
  }
  return "The optimisation failed. Do not use these estimates.";
}

// Goodness-of-fit check: warns if `count` differs from `expected` by more than 3 Poisson standard
// deviations plus 1.
void warn_if_count_deviates(double count, double expected, std::string_view description,
                            Report& page) {
  if (std::abs(count - expected) <= 3 * std::sqrt(expected) + 1) return;
  page.tone = Report::Tone::warning;
  page.warnings.push_back(fmt::format("The data have {} {} than the model can explain.",
                                      count > expected ? "more" : "fewer", description));
}

void check_zeros(const Outcomes& outcomes, Report& page) {
  const ConstSpan y = outcomes.response.y;
  const Vector zero_probabilities = outcomes.distributions.property("zero_mass");
  double count = 0;
  double expected = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double weight = outcomes.counts.empty() ? 1 : outcomes.counts[i];
    count += y[i] > 0 ? weight : 0;
    expected += weight * (1 - zero_probabilities[zero_probabilities.size() > 1 ? i : 0]);
  }
  page.verdict +=
      fmt::format(" There are {:.0f} values above zero, against {:.1f} expected.", count, expected);
  warn_if_count_deviates(count, expected, "values above zero", page);
}

void check_tails(const OrderedSample& residuals, Report& page) {
  const double n = residuals.size();
  const double tail_probability = n < 500 ? 0.05 : 0.01;
  const double low = residuals.count_below(normal_quantile(tail_probability));
  const double high = n - residuals.count_up_to(-normal_quantile(tail_probability));
  page.verdict += fmt::format(
      " Of {:.0f} values, the model expects {:.1f} in each {:g}% tail; the lower holds {:.0f} and "
      "the upper {:.0f}.",
      n, n * tail_probability, 100 * tail_probability, low, high);
  warn_if_count_deviates(low, n * tail_probability, "values in the lower tail", page);
  warn_if_count_deviates(high, n * tail_probability, "values in the upper tail", page);
}

void add_values(const NamedValues& values, Report& page, const std::string& prefix = {}) {
  for (const auto& [name, value] : values) {
    if (!std::isnan(value))
      page.facts.emplace_back(format_title(prefix + name), format_number(value));
  }
}

void add_facts(const Result& result, const ModelDescription& description, Report& page) {
  page.facts = {{"Formula", description.formula}};
  page.facts.insert(page.facts.end(), description.details.begin(), description.details.end());
  page.facts.emplace_back("Observations", format_number(result.n()));
  if (!is_usable(result.status())) return;
  if (!std::isnan(result.loglik())) {
    page.facts.emplace_back("Log-likelihood",
                            fmt::format("{:.3f} (AIC {:.2f}, BIC {:.2f})", result.loglik(),
                                        result.aic(), result.bic()));
  }
  page.facts.emplace_back("Standard errors", result.error_method());
  for (const std::string& name : result.corrections()) page.facts.emplace_back("Correction", name);
  add_values(result.statistics(), page, "fitted ");
}

Table make_estimate_table(const Result& result) {
  const Table all = result.estimate_table();
  std::vector<std::string> kinds;
  for (const Estimate& estimate : result.estimates()) {
    kinds.emplace_back(estimate.kind == Estimate::Kind::free ? "" : name_of(estimate.kind));
  }
  return all.select(std::vector<std::string>{"name", "estimate", "std_error", "z", "df", "p_value"})
      .add("95% lower", all["lower"])
      .add("95% upper", all["upper"])
      .add("kind", Column::text(kinds));
}

Report build_report(const Result& result, ModelPlots& model_plots) {
  const ModelDescription description = result.state().estimator->describe_model();
  const bool has_estimates = is_usable(result.status());
  Report page{.title = description.title,
              .tone = !has_estimates              ? Report::Tone::unusable
                      : result.warnings().empty() ? Report::Tone::sound
                                                  : Report::Tone::warning,
              .verdict = std::string(describe_status(result.status())),
              .warnings = result.warnings(),
              .notes = result.notes()};
  add_facts(result, description, page);
  page.tables.emplace_back(has_estimates ? "Estimates" : "Last iterate",
                           make_estimate_table(result));
  if (!has_estimates) return page;

  page.tables.emplace_back("Tests", to_table(result.tests()));
  for (const auto& [name, table] : result.tables()) {
    if (!is_internal_table(name)) page.tables.emplace_back(format_title(name), table);
  }
  if (!result.has_data()) {
    page.notes.emplace_back("There are no plots, because the model does not store its data.");
    return page;
  }
  if (model_plots.has_zeros()) check_zeros(*model_plots.get_outcomes(), page);
  if (const PooledSample* residuals = model_plots.get_residuals())
    check_tails(residuals->sample, page);
  page.plots = model_plots.make_plots(page.notes);
  return page;
}

std::string describe_breaches(const Table& tests, std::size_t i) {
  const auto at = [&](std::string_view column) { return tests[column].values()[i]; };
  return fmt::format(
      "The {:g}% value at risk was breached on {} of {} days, against {:.1f} expected. ",
      100 * at("level"), at("breaches"), at("days"), at("expected"));
}

}  // namespace

Table to_table(std::span<const Test> tests) {
  const auto cells = [&]<class T>(T Test::*field) {
    std::vector<T> values;
    values.reserve(tests.size());
    for (const Test& test : tests) values.push_back(test.*field);
    return values;
  };
  return Table()
      .add("name", Column::text(cells(&Test::name)))
      .add("statistic", cells(&Test::statistic))
      .add("df", cells(&Test::df))
      .add("p_value", cells(&Test::p_value))
      .add("method", Column::text(cells(&Test::method)))
      .add("note", Column::text(cells(&Test::note)));
}

Report report(const Result& result, const PlotOptions& options) {
  ModelPlots model_plots(result, options, result.family());
  return build_report(result, model_plots);
}

Report report(const Comparison& comparison, const PlotOptions& options) {
  Report page{.tone = Report::Tone::unusable, .verdict = "No candidate could be ranked."};
  if (comparison.best) {
    ModelPlots model_plots = make_best_model_plots(comparison, options);
    page = build_report(*comparison.best, model_plots);
    const std::string& winner = comparison.fits[0].name;
    page.verdict = fmt::format("Of the candidates, {} ranks first. {}", winner, page.verdict);
    page.facts.emplace(page.facts.begin(), "Winner", page.title);
    page.tables[0].first += " of " + winner;
  }
  page.title = comparison.title;
  NamedValues values = comparison.values;
  std::erase_if(values, [](const auto& value) { return value.first == "n"; });
  add_values(values, page);
  page.tables.emplace(page.tables.begin(), "Ranking", comparison.table);
  page.notes.insert(page.notes.begin(), comparison.notes.begin(), comparison.notes.end());
  return page;
}

Report report(const Study& study, const PlotOptions& options) {
  Report page{.title = study.title,
              .tables = {{"Details", study.table}},
              .notes = study.notes,
              .plots = plots(study, options)};
  add_values(study.values, page);
  if (!page.plots.empty() && !std::isnan(study["n"] + study["probability"])) {
    page.verdict = fmt::format(
        "With {} values, the rule picked the true family in {:.1f}% of simulated samples.",
        study["n"], 100 * study["probability"]);
  }
  return page;
}

Report report(const Backtest& backtest, const PlotOptions& options) {
  Report page{.title = "Backtest of value at risk and expected shortfall",
              .warnings = backtest.warnings,
              .plots = plots(backtest, options)};
  const Table& tests = backtest.tests;
  constexpr std::string_view suffix = "_p";
  std::vector<Test> found;
  for (std::size_t i = 0; i < tests.rows(); ++i) {
    page.verdict += describe_breaches(tests, i);
    for (const std::string& column : tests.names()) {
      if (!column.ends_with(suffix)) continue;
      const std::string name = column.substr(0, column.size() - suffix.size());
      found.push_back({.name = fmt::format("{} at {:g}%", name, 100 * tests["level"].values()[i]),
                       .statistic = tests[name].values()[i],
                       .p_value = tests[column].values()[i]});
    }
  }
  const auto rejections =
      std::ranges::count_if(found, [](const Test& t) { return t.p_value < 0.05; });
  page.verdict +=
      fmt::format("Tests that reject the forecasts at 5%: {} of {}.", rejections, found.size());
  page.tables = {{"Tests", to_table(found)}};
  if (rejections > 0 || !page.warnings.empty()) page.tone = Report::Tone::warning;
  if (tests["days"].values()[0] == 0) page.tone = Report::Tone::unusable;
  return page;
}

}  // namespace skewfit
