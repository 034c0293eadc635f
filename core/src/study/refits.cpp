#include "study/refits.hpp"

#include <numeric>

#include "base/input_error.hpp"
#include "simd/arrays.hpp"
#include "study/batch_jobs.hpp"

namespace skewfit {
namespace {

std::vector<std::size_t> assign_folds(std::size_t rows, std::size_t folds, std::uint64_t seed) {
  std::vector<std::size_t> fold_of(rows);
  RandomStream stream({.seed = seed, .purpose = study_purpose::folds}, 0);
  for (std::size_t i = 0; i < rows; ++i) {
    fold_of[i] = i % folds;
    std::swap(fold_of[i], fold_of[stream.draw_index(i + 1)]);
  }
  return fold_of;
}

}  // namespace

std::optional<Fit> try_fit(const Estimator& estimator, const Table& rows, const Refit& refit) {
  try {
    Fit fit = estimator.fit(rows, refit);
    if (is_usable(fit.status)) return fit;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void check_can_simulate(const Estimator& estimator, const Table& rows, ConstSpan estimates,
                        bool edits_response) {
  struct ResponseDrawn {};  // aborts the trial after simulation, before fitting
  Refit trial{.warm_start = estimates, .simulate = RandomKey{}, .execution = {.threads = 1}};
  if (edits_response) trial.edit_response = [](MutableSpan /*y*/) { throw ResponseDrawn{}; };
  try {
    estimator.fit(rows, trial);
  } catch (const ResponseDrawn&) {
    return;
  }
  if (edits_response) {
    throw_input_error("the simulated response of the model '{}' cannot be accessed or modified",
                      estimator.describe_model().model);
  }
}

double compute_cv_log_score(const Estimator& estimator, const Table& rows, std::size_t folds,
                            std::uint64_t seed, const Execution& execution) {
  const std::vector<std::size_t> fold_of = assign_folds(rows.rows(), folds, seed);
  const Array<double> counts = estimator.evaluate_counts(rows);
  Vector scores(folds, not_a_number);
  for_each_in_part(folds, {}, execution, "folds", [&](std::size_t fold, const Execution& inner) {
    std::vector<std::size_t> training_indices;
    std::vector<std::size_t> test_indices;
    for (std::size_t i = 0; i < fold_of.size(); ++i) {
      (fold_of[i] == fold ? test_indices : training_indices).push_back(i);
    }
    const std::optional<Fit> fit =
        try_fit(estimator, rows.take(training_indices), {.execution = inner});
    if (!fit) return;
    const Table test_rows = rows.take(test_indices);
    try {
      const Vector terms = estimator.compute_row_logliks(test_rows, fit->get_values());
      scores[fold] =
          counts.empty() ? arrays::sum(terms) : arrays::dot(terms, counts.take(test_indices));
    } catch (const InputError&) {
      scores[fold] = -infinity;  // the estimates give invalid parameters on a test row
    }
  });
  return std::accumulate(scores.begin(), scores.end(), 0.0) /
         (counts.empty() ? static_cast<double>(rows.rows()) : arrays::sum(counts));
}

}  // namespace skewfit
