#include "skewfit/options.hpp"

#include "base/input_error.hpp"

namespace skewfit {

const Option& find_option(const Options& options, std::string_view name) {
  for (const Option& option : options) {
    if (option.name == name) return option;
  }
  if (name == "weights" || name == "weight" || name == "sample_weight") {
    throw_input_error(
        "there is no option '{}', because tools disagree on its meaning; use counts for "
        "frequency weights, sampling_weights for probability weights, or exposure for precision "
        "weights",
        name);
  }
  if (name == "sampling_weights" || name == "sampling-weights") {
    throw_input_error(
        "there is no option '{}' here: probability weights are given when a model is fitted, and "
        "need independently sampled rows, which a time series does not have",
        name);
  }
  std::vector<std::string> names;
  for (const Option& option : options) names.emplace_back(option.name);
  throw InputError(format_unknown_name("option", name, names));
}

Options options_of(ErrorOptions& options) {
  return {{"se", &options.se,
           "Standard errors: model, quasi, sandwich, cluster, newey-west, bootstrap, parametric or "
           "none"},
          {"correction", &options.correction,
           "Small-sample corrections: auto, or none for asymptotic standard errors"},
          {"cluster", &options.cluster, "One or two columns whose groups of rows are dependent"},
          {"lags", &options.lags, "Lags for Newey-West errors"},
          {"replicates", &options.replicates, "Bootstrap replicates"},
          {"seed", &options.seed, "Seed of all random number streams"}};
}

Options options_of(ModelOptions& options) {
  Options all{{"fixed", &options.fixed, "Parameters or coefficients to fix at a value"},
              {"subset", &options.subset, "Use the rows where this expression is true"}};
  for (const Option& option : options_of(static_cast<ErrorOptions&>(options)))
    all.push_back(option);
  all.push_back({"keep_data", &options.keep_data, "Keep a copy of the rows in the result"});
  all.push_back({"threads", &options.execution.threads, "Threads; by default, all cores"});
  return all;
}

}  // namespace skewfit
