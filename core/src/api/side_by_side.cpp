#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "api/pipeline.hpp"
#include "base/input_error.hpp"
#include "base/string_utils.hpp"
#include "models/regression/robust_regression.hpp"
#include "simd/arrays.hpp"
#include "skewfit/robustness.hpp"

namespace skewfit {
namespace {

double parse_option_number(const std::string& word, std::string_view text) {
  const std::optional<double> value = parse_double(text);
  if (!value) throw_input_error("'{}' in an estimator needs a number after '='", word);
  return *value;
}

// "family=" clears the fixed parameters, so it must precede those of the new family.
FitOptions parse_estimator_options(const std::string& estimator, FitOptions options) {
  constexpr std::string_view contaminant_prefix = "contaminant.";
  std::istringstream words(estimator);
  words >> options.criterion;
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('=');
    const std::string name = word.substr(0, sign);
    const std::string text = sign == std::string::npos ? "" : word.substr(sign + 1);
    if (word == "raw") {
      options.raw = true;
    } else if (name == "family") {
      options.family = text;
      options.fixed.clear();
    } else if (name == "contaminant") {
      options.contaminant = text;
    } else if (name == "q" || name == "tuning") {
      (name == "q" ? options.q : options.tuning) = parse_option_number(word, text);
    } else if (name.starts_with(contaminant_prefix)) {
      options.contaminant_fixed[name.substr(contaminant_prefix.size())] =
          parse_option_number(word, text);
    } else {
      options.fixed[name] = parse_option_number(word, text);
    }
  }
  return options;
}

Table append_outliers(const Table& rows, const RegressionFormulas& formulas, Vector outliers) {
  const Expression& response = formulas.reader.response();
  const std::vector<std::string> columns = response.list_columns();
  if (columns.size() != 1 || rows[columns[0]].is_factor()) {
    throw_input_error(
        "outliers are added to the response's column, so '{}' must use exactly one numeric column",
        response.get_text());
  }
  const Array<double>& y = rows[columns[0]].values();
  if (outliers.empty()) {
    const Interval range = arrays::finite_range(y);
    outliers = {2 * std::max(-range.low, range.high)};
    const bool is_untransformed =
        std::ranges::equal(y, evaluate_numeric(response, rows, "the response"));
    if (is_untransformed && formulas.family->info().equivariance == Equivariance::location_scale) {
      outliers.push_back(-outliers[0]);
    }
  }
  if (std::isnan(arrays::finite_range(outliers).low)) throw_input_error("outliers must be finite");

  std::vector<std::size_t> order(rows.rows());
  std::iota(order.begin(), order.end(), 0);
  const Array<double> counts = formulas.reader.evaluate_counts(rows);
  for (std::size_t j = 0; j < outliers.size(); ++j) {
    // With counts, copy the row with the smallest count, which is closest to adding one
    // observation.
    order.push_back(counts.empty() ? (j + 1) * rows.rows() / (outliers.size() + 1)
                                   : std::ranges::min_element(counts) - counts.begin());
  }
  outliers.insert(outliers.begin(), y.begin(), y.end());
  Table contaminated;
  for (const std::string& name : rows.names()) {
    contaminated.add(name, name == columns[0] ? Column::numeric(outliers) : rows[name].take(order));
  }
  return contaminated;
}

double find_statistic(const Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.statistics(), name, &NamedValues::value_type::first);
  return found == result.statistics().end() ? not_a_number : found->second;
}

void add_estimates(const std::vector<Result>& fits, Table& table) {
  std::vector<std::pair<Estimate, Vector>> columns;
  std::map<std::string, std::size_t> column_indices;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    for (const Estimate& estimate : fits[i].estimates()) {
      const auto [entry, is_new] = column_indices.emplace(estimate.name, columns.size());
      if (is_new) columns.emplace_back(estimate, Vector(fits.size(), not_a_number));
      columns[entry->second].second[i] = estimate.value;
    }
  }
  for (auto& [estimate, values] : columns)
    table.add(make_column_name(estimate, table), std::move(values));
}

}  // namespace

Options options_of(SideBySideOptions& options) {
  Options all{{"estimators", &options.estimators, "Each like 'lq q=0.75' or 'ml family=t df=3'"},
              {"outliers", &options.outliers, "Values to add to the response's column"}};
  // Each estimator has its own criterion, and the table holds no standard errors.
  Options unused = options_of(static_cast<CriterionOptions&>(options));
  for (const Option& option : options_of(static_cast<ErrorOptions&>(options)))
    unused.push_back(option);
  for (const Option& option : options_of(static_cast<FitOptions&>(options))) {
    const bool is_unused = std::ranges::count(unused, option.name, &Option::name) > 0;
    if (!is_unused && option.name != "keep_data") all.push_back(option);
  }
  return all;
}

Table side_by_side(const Table& data, const std::string& formula,
                   const SideBySideOptions& options) {
  const RegressionFormulas formulas = RegressionFormulas::parse(formula, options, data.names());
  ModelFrame model_frame =
      build_model_frame(data, formulas.list_columns(), formulas.list_required_values(), options);
  model_frame.keep_usable_rows(formulas.reader.find_usable_rows(model_frame.rows));
  const Table& rows = model_frame.rows;
  const Table contaminated = append_outliers(rows, formulas, options.outliers);

  std::vector<std::string> estimators = options.estimators;
  if (estimators.empty()) {
    estimators = {"ml", "lq", "lq q=0.75", "lq q=0.5"};
    if (options.family == "normal" && options.formulas.empty()) estimators.emplace_back("huber");
  }
  FitOptions common = static_cast<const FitOptions&>(options);
  common.subset.clear();
  common.se = "none";
  common.keep_data = false;

  std::vector<Result> fits;
  std::vector<std::string> labels;
  std::vector<std::string> statuses;
  std::array<Vector, 4> numbers;
  for (const std::string& estimator : estimators) {
    for (const Table* sample : {&rows, &contaminated}) {
      const Result& result =
          fits.emplace_back(fit(*sample, formula, parse_estimator_options(estimator, common)));
      labels.push_back(estimator);
      statuses.emplace_back(name_of(result.status()));
      numbers[0].push_back(static_cast<double>(sample->rows() - rows.rows()));
      numbers[1].push_back(find_statistic(result, "q"));
      numbers[2].push_back(result.aic());
      numbers[3].push_back(find_statistic(result, "raic"));
    }
  }
  Table table;
  table.add("estimator", Column::text(labels))
      .add("outliers", numbers[0])
      .add("status", Column::text(statuses))
      .add("q", numbers[1])
      .add("aic", numbers[2])
      .add("raic", numbers[3]);
  add_estimates(fits, table);
  return table;
}

}  // namespace skewfit
