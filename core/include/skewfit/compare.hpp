#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skewfit/fit.hpp"
#include "skewfit/study.hpp"

namespace skewfit {

/// Every candidate is fitted by maximum likelihood with these options, in place of `family`. A
/// fixed parameter holds for the candidates that have it. The fits share one copy of the rows.
struct CompareOptions : FitOptions {
  /// Each is a family, perhaps with fixed parameters: "t", "tweedie(power=1.5)". Empty: every
  /// family that suits the response.
  std::vector<std::string> families;
  /// "bic", "aic", "loglik", "ks", "ad", "cvm", or "cv" for the cross-validated log score.
  std::string rank_by = "bic";
  /// Folds of cross-validation. 0: none, or 10 if the ranking needs them.
  int folds = 0;
  /// Bootstrap samples for each candidate's goodness-of-fit p-values. 0: none.
  int gof_replicates = 0;
  /// Samples drawn from the best fit to estimate its probability of correct selection. 0: none.
  int pcs_replicates = 0;
};

Options options_of(CompareOptions& options);

/// The table has a row for each candidate, best first: rank, candidate, status, loglik, parameters,
/// aic, bic, akaike_weight, ks, ad, cvm, any p-values, cv_log_score and picked if asked for, and
/// the reason for a flag or for having no rank. The values are n and, if asked for, pcs and
/// pcs_std_error.
///
/// A boundary fit is ranked. A candidate is not ranked if its fit is degenerate, failed or threw
/// InputError; if it gives only a density to values, such as zeros, to which another gives a
/// probability mass; or if it is implausible for the data (see docs/choosing.md), unless every
/// candidate is.
struct Comparison : Study {
  /// In the order of the table.
  std::vector<NamedFit> fits;
  /// Unset if no candidate could be ranked.
  std::optional<Result> best;
};

std::vector<std::string> columns_for(const std::string& formula, const CompareOptions& options,
                                     std::span<const std::string> available);

/// Fits each candidate to the same rows and ranks them. Throws InputError if the input is invalid
/// for every candidate.
Comparison compare(const Table& data, const std::string& formula,
                   const CompareOptions& options = {});

/// The same in two steps: fit and measure some of the candidates, then rank them all. The second
/// step throws InputError unless the fits describe the same data.
std::vector<NamedFit> compare_part(const Table& data, const std::string& formula,
                                   const CompareOptions& options, Part part);
Comparison compare(std::vector<NamedFit> fits, const CompareOptions& options);

/// The JSON object of the best fit, with the members of the study and the fit's name as "best".
std::string summary_json(const Comparison& comparison);

}  // namespace skewfit
