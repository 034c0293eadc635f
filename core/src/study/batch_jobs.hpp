#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/execution.hpp"
#include "skewfit/study.hpp"

// Runs a part of a job with one thread per fit, and merges the parts.

namespace skewfit {

/// RandomKey::purpose for each random stream of a study, other than that of the response.
namespace study_purpose {
inline constexpr std::uint64_t folds = 501;
inline constexpr std::uint64_t contaminated_rows = 502;
inline constexpr std::uint64_t contaminant_seed = 503;
inline constexpr std::uint64_t bootstrap_seed = 504;
}  // namespace study_purpose

/// Calls task(k, inner) for each k of the part, out of `total`. `inner` is for the task's own work.
void for_each_in_part(std::size_t total, Part part, const Execution& execution,
                      std::string_view label,
                      const std::function<void(std::size_t, const Execution&)>& task);

/// A job that gives a row of numbers for each replicate.
struct ReplicateJob {
  /// Fills the row of replicate k, which starts as NaN.
  using Task = std::function<void(std::size_t k, const Execution& inner, MutableSpan row)>;

  /// Throws InputError for a job whose table would not fit in memory.
  ReplicateJob(int count, std::vector<std::string> columns);

  /// The column "replicate", then the job's own.
  Table run(Part part, const Execution& execution, std::string_view label, const Task& task) const;
  /// Throws InputError for parts that do not hold each replicate exactly once.
  Table merge(std::span<const Table> parts) const;

 private:
  Table make_table(std::vector<Vector> columns) const;

  std::size_t count_;
  std::vector<std::string> names_;
};

/// The fits of `part`. `fit_one` names and fills the NamedFit at a position; if it throws
/// InputError, the message is stored. If `is_parallel` is false, the fits run sequentially and each
/// gets all the threads.
std::vector<NamedFit> make_fits(std::size_t total, Part part, const Execution& execution,
                                bool is_parallel,
                                const std::function<void(NamedFit&, const Execution&)>& fit_one);

/// Sorts the fits of all parts by position. Throws InputError if one is missing or none has a
/// result.
void sort_and_check_fits(std::vector<NamedFit>& fits);

/// Status::failed if `named` has no result.
Status get_fit_status(const NamedFit& named);
/// The error message, or the first warning of a fit that did not converge. Empty if it converged.
std::string get_failure_reason(const NamedFit& named);

/// The binomial standard error of `proportion` in `trials` independent trials.
double compute_proportion_std_error(double proportion, double trials);

}  // namespace skewfit
