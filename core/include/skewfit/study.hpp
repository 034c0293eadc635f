#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/result.hpp"

// Types common to jobs that consist of many fits.
//
// Each job can be split across processes or machines. One function runs a Part of the job, and
// another takes all the parts, in any order, with the same arguments. The result is bitwise
// identical to that of a single run, because replicate k depends only on the seed and k.

namespace skewfit {

inline constexpr int most_study_replicates = 10'000'000;
/// The maximum row count of one simulated sample.
inline constexpr int most_study_rows = 10'000'000;

/// One of `count` consecutive ranges, of nearly equal length, of a job's replicates, columns or
/// candidates. `index` counts from 0. The default is the whole job.
struct Part {
  int index = 0;
  int count = 1;
};

/// The results of a job.
struct Study {
  std::string title;
  /// The summary statistics. Each function documents its own.
  NamedValues values;
  Table table;
  /// Notes on interpreting the results.
  std::vector<std::string> notes;
  /// A row for each replicate, if the job has any.
  Table replicates;

  /// One of `values`. Throws InputError for an unknown name, with the nearest match.
  double operator[](std::string_view name) const;
};

/// One fit among many.
struct NamedFit {
  /// Its index in the whole job, from 0.
  std::size_t position = 0;
  std::string name;
  /// Unset if fitting threw InputError, whose text is then in `error_message`.
  std::optional<Result> fit;
  std::string error_message;
  /// Additional statistics that the job computed for this fit.
  NamedValues measures;
};

/// The title, the values, the table and the notes, as plain text.
std::string summary(const Study& study);
/// The same as one JSON object, in which the values are members.
std::string summary_json(const Study& study);

}  // namespace skewfit
