#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inference/result_state.hpp"
#include "report/text.hpp"
#include "skewfit/report.hpp"

namespace skewfit {
namespace {

// Longer tables are truncated, so that the levels of a high-cardinality factor do not dominate the
// summary.
constexpr std::size_t max_rows_per_parameter = 60;
constexpr std::size_t max_table_rows = 30;

std::string format_labelled_line(const std::string& label, std::string_view text) {
  return wrap_text(fmt::format("{:<12} ", label + ':'), text);
}

std::string format_header(const Result& result) {
  const ModelDescription description = result.state().estimator->describe_model();
  std::string text =
      description.title + "\n\n" + format_labelled_line("Formula", description.formula);
  for (const auto& [label, detail] : description.details)
    text += format_labelled_line(label, detail);
  text += format_labelled_line("Status", name_of(result.status()));
  for (const std::string& warning : result.warnings())
    text += format_labelled_line("Warning", warning);
  return text;
}

// Enough digits to reproduce the p-value.
std::string format_df(double df) {
  if (std::isnan(df)) return "";
  return df < 1000 ? fmt::format("{:.4g}", df) : fmt::format("{:.0f}", df);
}

std::string format_estimates(const Result& result) {
  const std::vector<ParameterEstimate>& estimates = result.state().fit.estimates;
  const Table table = result.estimate_table();
  const auto at = [&](std::string_view column, std::size_t i) { return table[column].values()[i]; };

  const bool has_df =
      std::ranges::any_of(table["df"].values(), [](double df) { return std::isfinite(df); });
  std::vector<std::vector<std::string>> rows{{"", "Estimate", "Std. error", has_df ? "t" : "z",
                                              has_df ? "P>|t|" : "P>|z|", "[95% conf.", "interval]",
                                              "df"}};
  for (std::size_t i = 0, run = 0; i < estimates.size(); ++i) {
    const ParameterEstimate& estimate = estimates[i];
    run = i > 0 && estimates[i - 1].parameter == estimate.parameter ? run + 1 : 0;
    if (run == max_rows_per_parameter) rows.push_back({"(more in the table of estimates)"});
    if (run >= max_rows_per_parameter) continue;
    const bool is_free = estimate.kind == Estimate::Kind::free || !std::isnan(estimate.std_error);
    rows.push_back(
        {printable(estimate.name), format_number(estimate.value),
         is_free ? format_number(estimate.std_error) : fmt::format("({})", name_of(estimate.kind)),
         std::isnan(at("z", i)) ? "" : fmt::format("{:.2f}", at("z", i)),
         format_p_value(at("p_value", i)), format_number(at("lower", i)),
         format_number(at("upper", i)), format_df(at("df", i))});
  }
  for (std::vector<std::string>& row : rows) {
    if (!has_df && row.size() > 1) row.pop_back();
  }
  if (std::ranges::all_of(table["z"].values(), [](double z) { return std::isnan(z); })) {
    for (std::vector<std::string>& row : rows) {
      if (row.size() > 1) row.erase(row.begin() + 3, row.begin() + 5);  // z and its p-value
    }
  }
  return align_columns(rows, {true, false, false, false, false, false, false, false});
}

std::string format_fit_measures(const Result& result) {
  std::string text = fmt::format("n = {}", format_number(result.n()));
  if (!std::isnan(result.loglik())) {
    text += fmt::format("   log-likelihood = {:.6f}   AIC = {:.3f}   BIC = {:.3f}", result.loglik(),
                        result.aic(), result.bic());
  }
  text += '\n' + wrap_text("Standard errors: ", result.error_method());
  if (!result.corrections().empty()) {
    text += wrap_text("Corrections: ", fmt::format("{}", fmt::join(result.corrections(), "; ")));
  }
  std::string statistics;
  for (const auto& [name, value] : result.statistics()) {
    statistics += fmt::format("{}{} {}", statistics.empty() ? "" : ", ", name,
                              std::isnan(value) ? "undefined" : format_number(value));
  }
  return statistics.empty() ? text : text + wrap_text("Fitted: ", statistics);
}

}  // namespace

std::string to_text(std::span<const Test> tests) {
  std::vector<std::vector<std::string>> rows{{"Test", "Statistic", "df", "p-value", "From"}};
  std::string notes;
  for (const Test& test : tests) {
    rows.push_back({printable(test.name), format_number(test.statistic), format_number(test.df),
                    format_p_value(test.p_value), test.method});
    if (!test.note.empty()) notes += wrap_text("Note: ", test.note);
  }
  return align_columns(rows, {true, false, false, false, true}) + notes;
}

std::string summary(const Result& result) {
  std::string text =
      format_header(result) + '\n' + format_estimates(result) + '\n' + format_fit_measures(result);
  for (const std::string& note : result.notes()) text += wrap_text("Note: ", note);
  if (!result.tests().empty()) text += '\n' + to_text(result.tests());
  for (const auto& [name, table] : result.tables()) {
    if (name == "last rows") continue;  // kept only to forecast from
    if (table.rows() <= max_table_rows) text += '\n' + name + '\n' + to_text(table);
  }
  return text;
}

}  // namespace skewfit
