#include "skewfit/simulate.hpp"

#include <algorithm>
#include <cmath>

#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "formula/expression.hpp"
#include "inference/standard_errors.hpp"
#include "study/batch_jobs.hpp"
#include "study/candidate.hpp"
#include "study/contamination.hpp"
#include "study/cramer_rao.hpp"
#include "study/estimate_summary.hpp"
#include "study/refits.hpp"

namespace skewfit {
namespace {

constexpr const char* simulated_column = "simulated";

// The fit options that the user can set in a study.
Options list_fit_options(FitOptions& options) {
  Options all = options_of(options);
  std::erase_if(all, [](const Option& option) {
    return std::ranges::count(std::array{"seed", "threads", "keep_data", "subset"}, option.name) >
           0;
  });
  return all;
}

bool has_estimator_options(FitOptions given) {
  FitOptions defaults = SimulateOptions().fit;
  static_cast<ErrorOptions&>(defaults) = static_cast<const ErrorOptions&>(given);
  return !std::ranges::equal(
      list_fit_options(given), list_fit_options(defaults), [](const Option& a, const Option& b) {
        return std::visit([&]<class T>(T* field) { return *field == *std::get<T*>(b.field); },
                          a.field);
      });
}

// The data-generating model.
struct GeneratingModel {
  std::string title;
  std::string family;
  Table rows;
  std::size_t size = 0;
  Fit truth;
  /// Unset if the response distributions do not determine the model's likelihood.
  std::function<Distribution(ConstSpan)> make_distributions;
};

GeneratingModel make_generating_model(const Distribution& distribution,
                                      const SimulateOptions& options) {
  const ScalarDistribution true_distribution = ScalarDistribution::from_distribution(distribution);
  check_count("n", options.n, 1, most_study_rows);
  if (!options.truth.empty())
    throw_input_error(
        "truth applies only to a fitted model; for a distribution, set its parameters directly");
  GeneratingModel source{
      true_distribution.text(), std::string(distribution.family()), {}, 1UL * options.n};
  for (std::size_t k = 0; k < true_distribution.family->info().size(); ++k) {
    const ParameterInfo& parameter = true_distribution.family->info().parameters[k];
    const std::string name(parameter.name);
    source.truth.estimates.push_back(
        {{name, "", name, true_distribution.point[k]}, get_constant_link(parameter)});
  }
  source.make_distributions = [true_distribution](ConstSpan values) {
    ScalarDistribution moved{true_distribution.family};
    std::ranges::copy(values, moved.point.begin());
    return moved.to_distribution();
  };
  return source;
}

bool has_complete_outcomes(const Estimator& estimator, const Table& rows, ConstSpan estimates) {
  try {
    return estimator.compute_outcomes(rows, estimates).response.is_complete();
  } catch (const InputError&) {
    return false;  // a choice model has no response distribution
  }
}

GeneratingModel make_generating_model(const Result& result, const SimulateOptions& options) {
  if (!is_usable(result.status())) {
    throw_input_error("the fit is {}, so nothing can be simulated from it",
                      name_of(result.status()));
  }
  if (options.n != 0)
    throw_input_error("a fitted model is simulated on its own rows, so n cannot be given");
  const Estimator& estimator = *result.state().estimator;
  GeneratingModel source{fmt::format("{}, {}", result.family(), result.formula()), result.family(),
                         result.data(), result.data().rows(), result.state().fit};
  for (const auto& [name, value] : options.truth) {
    if (std::isnan(value)) throw_input_error("the true value of '{}' is not a number", name);
    source.truth.estimates[source.truth.find_estimate(name)].value = value;
  }
  check_can_simulate(estimator, source.rows, source.truth.get_values(),
                     !options.contamination_law.empty() || !options.outliers.empty());
  if (has_complete_outcomes(estimator, source.rows, source.truth.get_values())) {
    source.make_distributions = [&estimator, rows = source.rows](ConstSpan values) {
      return estimator.compute_outcomes(rows, values).distributions;
    };
  }
  return source;
}

// Responses for a trial fit, which validates the options and constructs the estimator. They are
// quantiles at a low-discrepancy sequence, so that validation cannot fail because of a random draw.
Vector make_typical_values(const Distribution& distributions, std::size_t size) {
  Vector values(size);
  for (std::size_t i = 0; i < size; ++i) {
    values[i] = 0.001 + 0.998 * std::fmod(0.61803398875 * static_cast<double>(i + 1), 1);
  }
  values[0] = 1 - 1e-6;
  distributions.quantile(values, Tail::lower, Scale::plain, values);
  return values;
}

// A data-generating model and the estimator under study.
class SimulationExperiment {
 public:
  SimulationExperiment(const Truth& truth, const SimulateOptions& options)
      : options_(options),
        source_(std::visit([&](const auto& from) { return make_generating_model(from, options); },
                           truth)),
        contamination_(options, source_.size),
        true_values_(source_.truth.get_values()),
        errors_(options.fit) {
    check_count("replicates", options.replicates, 2, most_study_replicates);
    if (!(options.level > 0 && options.level < 1)) {
      throw_input_error("level is {}, but must lie between 0 and 1", options.level);
    }
    const Result* model = std::get_if<Result>(&truth);
    const Result first = model && !has_estimator_options(options.fit) ? reuse_estimator(*model)
                                                                      : fit_new_estimator(model);
    estimator_ = first.state().estimator;
    set_targets(first);
  }

  ReplicateJob make_replicate_job() const {
    return {options_.replicates, list_record_columns(targets_)};
  }

  void run(std::size_t k, const Execution& execution, MutableSpan row) const {
    const RandomKey key{options_.seed, k};
    Table rows = source_.rows;
    Refit refit{.execution = execution};
    if (distributions_) {
      Vector y(source_.size);
      distributions_->sample(key.seed, y, key.replicate);
      contamination_.apply(key, y);
      rows.add(simulated_column, std::move(y));
    } else {
      refit.warm_start = true_values_;
      refit.simulate = key;
      if (!contamination_.is_clean()) {
        refit.edit_response = [&](MutableSpan y) { contamination_.apply(key, y); };
      }
    }
    std::optional<Fit> fit = try_fit(*estimator_, rows, refit);
    if (!fit) return record_fit(nullptr, targets_, options_.level, row);

    Result::State state{.estimator = estimator_, .fit = *std::move(fit), .errors = errors_};
    state.errors.seed = RandomStream({key.seed, k, study_purpose::bootstrap_seed}, 0).draw_bits();
    add_standard_errors(rows, execution, state);
    record_fit(&state.fit, targets_, options_.level, row);
  }

  Study summarise(std::span<const Table> parts) const {
    Study study{.title = fmt::format("Samples from {}. {}", source_.title,
                                     estimator_->describe_model().title),
                .values = {{"n", source_.size}, {"replicates", options_.replicates}},
                .replicates = make_replicate_job().merge(parts)};
    summarise_records(compute_target_bounds(), study);
    if (!has_true_family() && options_.targets.empty()) {
      study.notes.emplace_back(
          "The fitted family is not the true one, so bias and coverage need the option targets.");
    }
    if (has_true_family() && !contamination_.is_clean()) {
      study.notes.emplace_back("The Cramer-Rao bound is for samples without contamination.");
    }
    return study;
  }

 private:
  Result reuse_estimator(const Result& model) {
    if (errors_.se.empty() && errors_.cluster.empty() && errors_.correction == "auto") {
      errors_ = model.state().errors;
    }
    check_error_options(errors_, *model.state().estimator, source_.rows);
    if (errors_.se == "bootstrap") {
      throw_input_error(
          "to resample simulated rows, name the family too; or use se = 'parametric'");
    }
    return model;
  }

  // The drawn response becomes a column, so that any estimator of a regression can read it.
  Result fit_new_estimator(const Result* model) {
    if (model != nullptr && (model->model() != "regression" || !source_.make_distributions)) {
      throw_input_error(
          "the model '{}' can be simulated only with its own estimator; set estimator options when "
          "fitting it",
          model->model());
    }
    const std::string formula = model != nullptr ? model->formula() : "~ 1";
    const std::size_t tilde = formula.find('~');
    distributions_ = source_.make_distributions(true_values_);

    constexpr std::size_t max_trial_rows = 200;
    Table rows = source_.rows;
    rows.add(simulated_column,
             make_typical_values(*distributions_, model != nullptr
                                                      ? source_.size
                                                      : std::min(source_.size, max_trial_rows)));
    FitOptions options = options_.fit;
    if (options.family.empty()) options.family = source_.family;
    options.execution = options_.execution;
    return fit(rows, simulated_column + (tilde == std::string::npos ? "" : formula.substr(tilde)),
               options);
  }

  bool has_true_family() const { return estimator_->describe_model().family == source_.family; }

  void set_targets(const Result& first) {
    const Fit& fitted = first.state().fit;
    std::map<std::string, double> known;
    for (const ParameterEstimate& estimate : source_.truth.estimates) {
      if (has_true_family()) known[estimate.name] = estimate.value;
    }
    for (const auto& [name, value] : options_.targets) {
      known[fitted.estimates[fitted.find_estimate(name)].name] = value;
    }
    for (const ParameterEstimate& estimate : fitted.estimates) {
      if (estimate.kind == Estimate::Kind::fixed) continue;
      const auto entry = known.find(estimate.name);
      targets_.push_back({estimate.name, entry != known.end() ? entry->second : not_a_number});
    }
  }

  // The Cramer-Rao bound treats the parameters that this estimator does not estimate as known.
  std::vector<Target> compute_target_bounds() const {
    std::vector<Target> targets = targets_;
    if (!has_true_family() || !source_.make_distributions) return targets;
    std::vector<ParameterEstimate> truth = source_.truth.estimates;
    std::size_t matched = 0;
    for (ParameterEstimate& estimate : truth) {
      const bool is_studied = std::ranges::count(targets, estimate.name, &Target::name) > 0;
      const bool is_free = is_studied && std::isfinite(estimate.value);
      estimate.kind = is_free ? Estimate::Kind::free : Estimate::Kind::fixed;
      matched += is_studied ? 1 : 0;
    }
    if (matched < targets.size()) return targets;
    const Vector bounds =
        compute_cramer_rao_bounds(truth, source_.size, source_.make_distributions);
    for (Target& target : targets)
      target.cramer_rao = bounds[source_.truth.find_estimate(target.name)];
    return targets;
  }

  const SimulateOptions& options_;
  GeneratingModel source_;
  Contamination contamination_;
  Vector true_values_;
  ErrorOptions errors_;
  std::optional<Distribution> distributions_;  // unset if the estimator draws its own response
  std::shared_ptr<const Estimator> estimator_;
  std::vector<Target> targets_;
};

Table run_part(const SimulationExperiment& experiment, const Execution& execution, Part part) {
  return experiment.make_replicate_job().run(
      part, execution, "samples", std::bind_front(&SimulationExperiment::run, &experiment));
}

}  // namespace

Options options_of(SimulateOptions& options) {
  Options all{
      {"n", &options.n, "The size of each sample from a distribution"},
      {"replicates", &options.replicates, "Samples to simulate"},
      {"seed", &options.seed, "Seed of the samples"},
      {"level", &options.level, "The level of the intervals whose coverage is counted"},
      {"truth", &options.truth, "True values in place of a fitted model's estimates"},
      {"targets", &options.targets,
       "Reference values for bias and coverage; by default, the true values"},
      {"contamination", &options.contamination, "The probability that a row is contaminated"},
      {"contamination_law", &options.contamination_law,
       "The contaminating distribution, such as normal(loc=10, scale=1)"},
      {"outliers", &options.outliers, "Values that replace the last responses of every sample"},
      {"threads", &options.execution.threads, "Threads; by default, all cores"}};
  for (Option option : list_fit_options(options.fit)) {
    if (option.name == "replicates") option.name = "bootstrap_replicates";
    all.push_back(option);
  }
  return all;
}

Table simulate_part(const Truth& truth, const SimulateOptions& options, Part part) {
  return run_part(SimulationExperiment(truth, options), options.execution, part);
}

Study simulate(const Truth& truth, const SimulateOptions& options, std::span<const Table> parts) {
  return SimulationExperiment(truth, options).summarise(parts);
}

Study simulate(const Truth& truth, const SimulateOptions& options) {
  const SimulationExperiment experiment(truth, options);
  return experiment.summarise(std::array{run_part(experiment, options.execution, {})});
}

}  // namespace skewfit
