#include "skewfit/compare.hpp"

#include <algorithm>
#include <cmath>

#include "api/comparable_fits.hpp"
#include "api/pipeline.hpp"
#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "models/regression/regression_estimator.hpp"
#include "skewfit/goodness_of_fit.hpp"
#include "study/batch_jobs.hpp"
#include "study/candidate.hpp"
#include "study/comparison.hpp"
#include "study/refits.hpp"

namespace skewfit {
namespace {

constexpr int max_fold_count = 10'000;

int get_fold_count(const CompareOptions& options) {
  return options.folds == 0 && parse_rule(options.rank_by) == Rule::cv ? 10 : options.folds;
}

void check_limits(const CompareOptions& options) {
  if (options.folds != 0) check_count("folds", options.folds, 2, max_fold_count);
  check_count("gof_replicates", options.gof_replicates, 0, most_study_replicates);
  check_count("pcs_replicates", options.pcs_replicates, 0, most_study_replicates);
  if (parse_rule(options.rank_by) == Rule::cv && options.pcs_replicates > 0) {
    throw_input_error("pcs_replicates cannot be used with rank_by = 'cv' (cross-validation)");
  }
}

bool has_parameter(const Candidate& candidate, std::string_view name) {
  return std::ranges::count(candidate.family->info().parameters, name, &ParameterInfo::name) > 0;
}

FitOptions make_candidate_options(const Candidate& candidate, std::span<const Candidate> all,
                                  const CompareOptions& common) {
  FitOptions options = static_cast<const FitOptions&>(common);
  options.family = candidate.family->info().name;
  options.keep_data = true;
  std::erase_if(options.fixed, [&](const auto& entry) {
    const auto has_entry_parameter = [&](const Candidate& other) {
      return has_parameter(other, entry.first);
    };
    return !has_entry_parameter(candidate) && std::ranges::any_of(all, has_entry_parameter);
  });
  for (const auto& [name, value] : candidate.fixed) options.fixed[name] = value;
  return options;
}

// The candidates in `families` or, if it is empty, every family that supports `formulas` and
// `exposure`.
std::vector<Candidate> list_possible_candidates(const CompareOptions& options) {
  std::vector<Candidate> candidates = Candidate::parse_list(options.families);
  if (!candidates.empty()) return candidates;
  for (const Family* family : list_families()) {
    const Candidate candidate{family};
    const auto has_entry_parameter = [&](const auto& entry) {
      return has_parameter(candidate, entry.first);
    };
    if (!std::ranges::all_of(options.formulas, has_entry_parameter)) continue;
    if (options.exposure.empty() || family->info().accepts_exposure()) {
      candidates.push_back(candidate);
    }
  }
  if (candidates.empty())
    throw_input_error("no family has all the parameters that the options refer to");
  return candidates;
}

// Parses the formulas for any one candidate: all that accept them read the same columns.
RegressionFormulas parse_common_formulas(const std::string& formula,
                                         std::span<const Candidate> candidates,
                                         const CompareOptions& options,
                                         std::span<const std::string> available) {
  for (std::size_t i = candidates.size() - 1;; --i) {
    try {
      return RegressionFormulas::parse(
          formula, make_candidate_options(candidates[i], candidates, options), available);
    } catch (const InputError&) {
      if (i == 0) throw;
    }
  }
}

// Negative values require support on the real line; exact zeros among positive values require an
// atom at 0.
void filter_by_support(const Response& response, std::vector<Candidate>& candidates) {
  bool has_zero = false;
  bool has_negative = false;
  for (std::size_t i = 0; i < response.y.size(); ++i) {
    has_zero |= response.y[i] == 0 && response.is_exact(i);
    has_negative |= (response.is_exact(i) ? response.y[i] : response.censoring.high[i]) < 0;
  }
  const Equivariance needed =
      has_negative ? Equivariance::location_scale : Equivariance::mean_dispersion;
  const auto is_incompatible = [&](const Candidate& c) {
    return c.family->info().equivariance != needed;
  };
  if ((has_zero || has_negative) && !std::ranges::all_of(candidates, is_incompatible)) {
    std::erase_if(candidates, is_incompatible);
  }
}

NamedValues compute_measures(const Result& result, const CompareOptions& options,
                             const Execution& execution) {
  const Result::State& state = result.state();
  const GoodnessOptions bootstrap{options.gof_replicates, options.seed, false, execution};
  NamedValues measures = goodness_of_fit(result, bootstrap).values;
  if (options.gof_replicates == 0) {
    std::erase_if(measures, [](const auto& entry) { return entry.first.ends_with("p_value"); });
  }
  if (const int folds = get_fold_count(options); folds > 0) {
    measures.emplace_back("cv_log_score", compute_cv_log_score(*state.estimator, result.data(),
                                                               folds, options.seed, execution));
  }
  return measures;
}

}  // namespace

Options options_of(CompareOptions& options) {
  Options all{
      {"families", &options.families,
       "Candidates, such as t or tweedie(power=1.5); by default, all that support the response"},
      {"rank_by", &options.rank_by, "bic, aic, loglik, ks, ad, cvm or cv"},
      {"folds", &options.folds, "Add a log score cross-validated in this many folds"},
      {"gof_replicates", &options.gof_replicates,
       "Add goodness-of-fit p-values from this many bootstrap samples"},
      {"pcs_replicates", &options.pcs_replicates,
       "Add the probability of correct selection, from this many samples of the best fit"}};
  const Options fit_options = options_of(static_cast<FitOptions&>(options));
  for (const char* name :
       {"formulas", "counts", "sampling_weights", "exposure", "left_censored", "right_censored",
        "interval_end", "truncate_below", "truncate_above", "fixed", "subset", "se", "cluster",
        "lags", "replicates", "seed", "threads"}) {
    all.push_back(find_option(fit_options, name));
  }
  return all;
}

std::vector<std::string> columns_for(const std::string& formula, const CompareOptions& options,
                                     std::span<const std::string> available) {
  return list_all_columns(
      parse_common_formulas(formula, list_possible_candidates(options), options, available)
          .list_columns(),
      list_formula_texts(formula, options.formulas), options, available);
}

std::vector<NamedFit> compare_part(const Table& data, const std::string& formula,
                                   const CompareOptions& options, Part part) {
  check_limits(options);
  std::vector<Candidate> candidates = list_possible_candidates(options);
  const std::vector<Candidate> possible = candidates;
  const RegressionFormulas common_formulas =
      parse_common_formulas(formula, candidates, options, data.names());
  ModelFrame model_frame = build_model_frame(data, common_formulas.list_columns(),
                                             common_formulas.list_required_values(), options);
  model_frame.keep_usable_rows(common_formulas.reader.find_usable_rows(model_frame.rows));
  model_frame.rows = model_frame.rows.owned();

  const Response response = common_formulas.reader.read(model_frame.rows);
  if (options.families.empty()) filter_by_support(response, candidates);
  if (get_fold_count(options) > std::ssize(response.y)) {
    throw_input_error("{} rows are too few for {} folds", response.y.size(),
                      get_fold_count(options));
  }
  if (options.gof_replicates + options.pcs_replicates > 0 &&
      (!response.is_complete() || common_formulas.reader.get_weights().get_expression())) {
    throw_input_error(
        "gof_replicates and pcs_replicates cannot be used with counts, sampling_weights, censoring "
        "or truncation");
  }

  const auto fit_candidate = [&](NamedFit& named, const Execution& inner) {
    const Candidate& candidate = candidates[named.position];
    named.name = candidate.text();
    FitOptions candidate_options = make_candidate_options(candidate, possible, options);
    candidate_options.execution = inner;
    auto estimator = std::make_shared<RegressionEstimator>(
        RegressionFormulas::parse(formula, candidate_options, data.names()), candidate_options,
        model_frame.rows);
    named.fit = build_result(std::move(estimator), model_frame, candidate_options);
    if (is_usable(named.fit->status()))
      named.measures = compute_measures(*named.fit, options, inner);
  };
  return make_fits(candidates.size(), part, options.execution, options.gof_replicates == 0,
                   fit_candidate);
}

Comparison compare(std::vector<NamedFit> fits, const CompareOptions& options) {
  check_limits(options);
  sort_and_check_fits(fits);
  const Result* previous = nullptr;
  for (const NamedFit& named : fits) {
    if (!named.fit) continue;
    if (previous) require_same_data(*previous, *named.fit);
    previous = &*named.fit;
  }
  return rank_fits(std::move(fits), options);
}

Comparison compare(const Table& data, const std::string& formula, const CompareOptions& options) {
  std::vector<NamedFit> fits = compare_part(data, formula, options, {});
  sort_and_check_fits(fits);
  return rank_fits(std::move(fits), options);
}

}  // namespace skewfit
