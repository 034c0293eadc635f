#include "skewfit/fit.hpp"

#include "api/pipeline.hpp"
#include "models/regression/regression_estimator.hpp"

namespace skewfit {

Options options_of(CriterionOptions& options) {
  return {{"criterion", &options.criterion, "ml, or a robust criterion: lq, lid or huber"},
          {"q", &options.q, "For lq and lid: up to 1; lower is more robust. lq can choose it"},
          {"raw", &options.raw, "Omit the bias correction of lq or lid"},
          {"tuning", &options.tuning,
           "The clipping threshold of huber, in units of the scale (default 1.345)"},
          {"contaminant", &options.contaminant, "The second family of lid"},
          {"contaminant_fixed", &options.contaminant_fixed,
           "Parameters of the contaminant that it does not share"}};
}

Options options_of(FitOptions& options) {
  Options all{
      {"family", &options.family, "The distribution of the response"},
      {"formulas", &options.formulas, "A formula for any other parameter, such as scale: ~ z"},
      {"counts", &options.counts, "Frequency weights: how many times each row occurs"},
      {"sampling_weights", &options.sampling_weights,
       "Probability weights, with design-based standard errors"},
      {"exposure", &options.exposure,
       "Precision weights: divides a row's variance (normal, gamma) or dispersion (Tweedie)"},
      {"left_censored", &options.left_censored, "True where the value is at most the response"},
      {"right_censored", &options.right_censored, "True where the value is at least the response"},
      {"interval_end", &options.interval_end,
       "The upper end of a censoring interval that starts at the response"},
      {"truncate_below", &options.truncate_below, "The lower truncation bound"},
      {"truncate_above", &options.truncate_above, "The upper truncation bound"},
      {"algorithm", &options.algorithm, "newton, ira (epsilon-skew) or em (skewnormal)"},
      {"penalty", &options.penalty, "Penalise the skew-normal's slant: auto, always or never"}};
  for (const Option& option : options_of(static_cast<CriterionOptions&>(options)))
    all.push_back(option);
  for (const Option& option : options_of(static_cast<ModelOptions&>(options)))
    all.push_back(option);
  return all;
}

std::vector<std::string> columns_for(const std::string& formula, const FitOptions& options,
                                     std::span<const std::string> available) {
  return list_all_columns(RegressionFormulas::parse(formula, options, available).list_columns(),
                          list_formula_texts(formula, options.formulas), options, available);
}

Result fit(const Table& data, const std::string& formula, const FitOptions& options) {
  RegressionFormulas formulas = RegressionFormulas::parse(formula, options, data.names());
  ModelFrame model_frame =
      build_model_frame(data, formulas.list_columns(), formulas.list_required_values(), options);
  model_frame.keep_usable_rows(formulas.reader.find_usable_rows(model_frame.rows));
  auto estimator =
      std::make_shared<RegressionEstimator>(std::move(formulas), options, model_frame.rows);
  return build_result(std::move(estimator), std::move(model_frame), options);
}

}  // namespace skewfit
