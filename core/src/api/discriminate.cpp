#include "skewfit/discriminate.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "models/regression/regression_estimator.hpp"
#include "study/batch_jobs.hpp"
#include "study/divergence.hpp"
#include "study/selection_experiment.hpp"
#include "study/table_builder.hpp"

namespace skewfit {
namespace {

Candidate make_true_candidate(const ScalarDistribution& truth, const ChoiceOptions& options) {
  const FamilyInfo& info = truth.family->info();
  Candidate candidate{truth.family};
  const auto hold = [&](std::size_t k) {
    candidate.fixed.emplace(info.parameters[k].name, truth.point[k]);
  };
  if (const auto power = info.find(ParameterRole::variance_power)) hold(*power);
  if (truth.atoms().kind == Atoms::Kind::lattice) hold(*info.find(ParameterRole::dispersion));
  for (const std::string& name : options.hold) hold(find_parameter(info, name));
  for (const std::string& name : options.free) {
    find_parameter(info, name);
    if (std::ranges::count(options.hold, name) > 0)
      throw_input_error("{} is listed in both hold and free", name);
    candidate.fixed.erase(name);
  }
  return candidate;
}

// The true family, then its rivals.
std::vector<Candidate> list_candidates(const ScalarDistribution& truth,
                                       const ChoiceOptions& options) {
  check_count("replicates", options.replicates, 0, most_study_replicates);
  if (parse_rule(options.rule) == Rule::cv)
    throw_input_error("the rule cannot be cross-validation here");
  std::vector<Candidate> candidates = Candidate::parse_list(options.rivals);
  if (candidates.empty())
    throw_input_error("name at least one rival, such as 'geotweedie(power=2)'");
  const Candidate own = make_true_candidate(truth, options);
  if (std::ranges::count(candidates, own.text(), &Candidate::text) > 0) {
    throw_input_error("the rival '{}' is the true family itself", own.text());
  }
  candidates.insert(candidates.begin(), own);
  return candidates;
}

// The largest number of free parameters among `candidates`, plus 1.
int compute_min_sample_size(std::span<const Candidate> candidates) {
  std::size_t max_free_count = 1;
  for (const Candidate& candidate : candidates) {
    max_free_count =
        std::max(max_free_count, candidate.family->info().size() - candidate.fixed.size());
  }
  return static_cast<int>(max_free_count) + 1;
}

SelectionExperiment make_selection_experiment(const Distribution& distribution,
                                              const PcsOptions& options) {
  const std::vector<Candidate> candidates =
      list_candidates(ScalarDistribution::from_distribution(distribution), options);
  check_count("n", options.n, compute_min_sample_size(candidates), most_study_rows);
  SelectionExperiment experiment{.truth = distribution, .rule = parse_rule(options.rule)};
  experiment.rows.add("y", Vector(options.n));
  for (const Candidate& candidate : candidates) {
    FitOptions own;
    own.family = candidate.family->info().name;
    own.fixed = candidate.fixed;
    experiment.candidates.push_back(std::make_shared<RegressionEstimator>(
        RegressionFormulas::parse("y", own, experiment.rows.names()), own, experiment.rows));
  }
  return experiment;
}

std::string format_nesting_note(const Candidate& rival) {
  return fmt::format(
      "The rival {} includes the true distribution, so its likelihood is never lower. Only a rule "
      "that penalises parameters, aic or bic, can distinguish them.",
      rival.text());
}

// Doubles the size until `is_sufficient` holds, then bisects to within 2%. NaN if `limits.high` is
// insufficient.
template <class Predicate>
double search_sample_size(int start, Interval limits, const Predicate& is_sufficient) {
  double insufficient_size = limits.low - 1;
  double sufficient_size = std::clamp<double>(start, limits.low, limits.high);
  while (!is_sufficient(static_cast<int>(sufficient_size))) {
    if (sufficient_size == limits.high) return not_a_number;
    insufficient_size = std::exchange(sufficient_size, std::min(2 * sufficient_size, limits.high));
  }
  while (sufficient_size - insufficient_size > std::max(1.0, 0.02 * sufficient_size)) {
    const double middle = std::floor((insufficient_size + sufficient_size) / 2);
    (is_sufficient(static_cast<int>(middle)) ? sufficient_size : insufficient_size) = middle;
  }
  return sufficient_size;
}

Options append_choice_options(Options own, ChoiceOptions& options) {
  const Options common{
      {"rivals", &options.rivals, "Other families, such as gamma or geotweedie(power=2)"},
      {"rule", &options.rule, "lrt (likelihood), ksd (Kolmogorov-Smirnov), aic, bic, ad or cvm"},
      {"hold", &options.hold, "Parameters of the true family to fix at their true values"},
      {"free", &options.free, "'power' estimates a true Tweedie power, which is otherwise fixed"},
      {"replicates", &options.replicates, "Samples to simulate; 0 gives Cox's approximation alone"},
      {"seed", &options.seed, "Seed of the samples"},
      {"threads", &options.execution.threads, "Threads; by default, all cores"}};
  own.insert(own.end(), common.begin(), common.end());
  return own;
}

}  // namespace

Distribution parse_law(std::string_view text) { return Candidate::parse(text).make_distribution(); }

double kl_divergence(const Distribution& distribution, const Distribution& other) {
  return compute_log_ratio(ScalarDistribution::from_distribution(distribution),
                           ScalarDistribution::from_distribution(other))
      .mean;
}

double hellinger_distance(const Distribution& distribution, const Distribution& other) {
  return compute_hellinger_distance(ScalarDistribution::from_distribution(distribution),
                                    ScalarDistribution::from_distribution(other));
}

Options options_of(PcsOptions& options) {
  return append_choice_options({{"n", &options.n, "The size of each sample"}}, options);
}

Options options_of(SampleSizeOptions& options) {
  return append_choice_options(
      {{"probability", &options.probability, "The probability of correct selection to reach"},
       {"largest_n", &options.largest_n, "The largest sample size to try"}},
      options);
}

Table pcs_part(const Distribution& distribution, const PcsOptions& options, Part part) {
  return make_selection_experiment(distribution, options)
      .run(options.replicates, options.seed, part, options.execution);
}

Study pcs(const Distribution& distribution, const PcsOptions& options,
          std::span<const Table> parts) {
  const SelectionExperiment experiment = make_selection_experiment(distribution, options);
  const ScalarDistribution truth = ScalarDistribution::from_distribution(distribution);
  const std::vector<Candidate> candidates = list_candidates(truth, options);
  Study study{.title = fmt::format("Probability of picking {} by {}", truth.text(),
                                   describe(experiment.rule)),
              .replicates = experiment.merge(options.replicates, parts)};

  TableBuilder rows;
  double cox = not_a_number;
  bool is_nested = false;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    rows.add_row()
        .set("candidate", candidates[i].text())
        .set("picked", SelectionExperiment::compute_selection_rate(study.replicates, i))
        .set("unranked", SelectionExperiment::compute_unranked_rate(study.replicates, i));
    if (SelectionExperiment::compute_unranked_rate(study.replicates, i) == 1) {
      study.notes.push_back(fmt::format(
          "{} could not be ranked on any sample: the values may be outside its support.",
          candidates[i].text()));
    }
    if (i == 0) continue;
    const ClosestRival rival = ClosestRival::find(truth, candidates[i]);
    rows.set("closest", rival.distribution ? rival.distribution->text() : "")
        .set("kl", rival.ratio.mean)
        .set("sd", rival.ratio.sd)
        .set("cox_probability", rival.compute_selection_probability(options.n));
    cox = std::fmin(cox, rival.compute_selection_probability(options.n));
    is_nested |= rival.contains_truth();
    if (rival.contains_truth()) study.notes.push_back(format_nesting_note(candidates[i]));
  }
  const double probability = SelectionExperiment::compute_selection_rate(study.replicates, 0);
  study.values = {{"probability", probability},
                  {"std_error", compute_proportion_std_error(probability, options.replicates)},
                  {"cox_probability", is_nested ? not_a_number : cox},
                  {"n", options.n},
                  {"replicates", options.replicates}};
  study.table = rows.build_table();
  return study;
}

Study pcs(const Distribution& distribution, const PcsOptions& options) {
  return pcs(distribution, options, std::array{pcs_part(distribution, options, {})});
}

Study sample_size(const Distribution& distribution, const SampleSizeOptions& options,
                  const std::function<Study(int n)>& pcs_at) {
  const ScalarDistribution truth = ScalarDistribution::from_distribution(distribution);
  const std::vector<Candidate> candidates = list_candidates(truth, options);
  const Rule rule = parse_rule(options.rule);
  check_count("largest_n", options.largest_n, compute_min_sample_size(candidates), most_study_rows);
  if (!(options.probability > 0.5 && options.probability < 1)) {
    throw_input_error("probability is {}, but must lie between 0.5 and 1", options.probability);
  }
  Study study{.title = fmt::format("Sample size to pick {} by {} with probability {}", truth.text(),
                                   describe(rule), options.probability)};

  double cox_n = not_a_number;
  for (const Candidate& candidate : std::span(candidates).subspan(1)) {
    const ClosestRival rival = ClosestRival::find(truth, candidate);
    if (rival.contains_truth() && rule != Rule::aic && rule != Rule::bic) {
      throw_input_error(
          "the rival {} includes the true distribution, so no sample size is sufficient; use rule "
          "= 'bic'",
          candidate.text());
    }
    cox_n = std::fmax(cox_n, rival.compute_sample_size(options.probability));
  }

  std::map<double, NamedValues> results_by_size;
  const auto is_sufficient = [&](int n) {
    const Study at = pcs_at(n);
    results_by_size[n] = {{"probability", at["probability"]}, {"std_error", at["std_error"]}};
    return at["probability"] >= options.probability;
  };
  double n = not_a_number;
  if (options.replicates > 0) {
    const int start = std::isnan(cox_n) ? 20 : static_cast<int>(std::min(cox_n, 200.0));
    n = search_sample_size(
        start, {1.0 * compute_min_sample_size(candidates), 1.0 * options.largest_n}, is_sufficient);
    if (std::isnan(n))
      study.notes.push_back(fmt::format("The target probability is not reached at largest_n = {}.",
                                        options.largest_n));
  }

  TableBuilder rows;
  study.values = {{"n", n}, {"probability", not_a_number}, {"std_error", not_a_number}};
  for (const auto& [size, found] : results_by_size) {
    rows.add_row().set("n", size);
    for (const auto& [name, value] : found) rows.set(name, value);
    if (size == n) std::ranges::copy(found, study.values.begin() + 1);
  }
  study.values.emplace_back("cox_n", cox_n);
  study.table = rows.build_table();
  return study;
}

Study sample_size(const Distribution& distribution, const SampleSizeOptions& options) {
  return sample_size(distribution, options, [&](int n) { return pcs(distribution, {options, n}); });
}

}  // namespace skewfit
