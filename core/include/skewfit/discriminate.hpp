#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/distribution.hpp"
#include "skewfit/options.hpp"
#include "skewfit/study.hpp"

// Divergences between distributions, and the probability of correct selection between families.

namespace skewfit {

/// A distribution from its text, such as "tweedie(mean=1, dispersion=2, power=1.5)".
Distribution parse_law(std::string_view text);

/// The mean of log(f / g) under `distribution`, whose density is f. It is infinite if
/// `distribution` has an atom or an interval of support that `other` lacks, or a sufficiently
/// heavier tail.
double kl_divergence(const Distribution& distribution, const Distribution& other);

/// sqrt(1 - integral of sqrt(f g)): 0 for equal distributions, and 1 for mutually singular ones.
double hellinger_distance(const Distribution& distribution, const Distribution& other);

/// Model selection between the true family and `rivals`, each fitted by maximum likelihood.
struct ChoiceOptions {
  /// Each is a family, perhaps with fixed parameters: "gamma", "geotweedie(power=2)".
  std::vector<std::string> rivals;
  /// "lrt" picks the largest likelihood, and "ksd" the smallest Kolmogorov-Smirnov distance. Also
  /// "aic", "bic", "ad" and "cvm". A tie goes to the candidate with fewer parameters.
  std::string rule = "lrt";
  /// The true family is refitted with a Tweedie power fixed at its true value. `hold` names other
  /// parameters to fix; `free` names the power if it is to be estimated.
  std::vector<std::string> hold;
  std::vector<std::string> free;
  /// 0: Cox's approximation alone.
  int replicates = 10'000;
  std::uint64_t seed = 0;
  Execution execution;
};

struct PcsOptions : ChoiceOptions {
  /// The size of each sample.
  int n = 0;
};

Options options_of(PcsOptions& options);

/// The probability of correct selection: how often the rule picks the family of `distribution`.
///
/// The values are probability, std_error, cox_probability (of the likelihood ratio rule, against
/// the hardest rival), n and replicates. The table has a row for the truth and for each rival:
/// candidate, picked, unranked, closest (the rival's distribution nearest to the truth), kl, sd (of
/// the log ratio of densities) and cox_probability.
Study pcs(const Distribution& distribution, const PcsOptions& options);

/// The same in two steps: select a model in some replicates, then compute the selection rates over
/// all parts.
Table pcs_part(const Distribution& distribution, const PcsOptions& options, Part part);
Study pcs(const Distribution& distribution, const PcsOptions& options,
          std::span<const Table> parts);

struct SampleSizeOptions : ChoiceOptions {
  /// The probability of correct selection to reach.
  double probability = 0.9;
  /// The upper limit of the search over sample sizes.
  int largest_n = 10'000;
};

Options options_of(SampleSizeOptions& options);

/// The sample size at which `rule` selects the true family with the given `probability`.
///
/// The values are n, found by simulation to within 2% (NaN if `largest_n` is not enough), the
/// probability there with its std_error, and cox_n. The table has each size that was tried.
Study sample_size(const Distribution& distribution, const SampleSizeOptions& options);

/// The same, with the study at each size computed by `pcs_at`, which may distribute it.
Study sample_size(const Distribution& distribution, const SampleSizeOptions& options,
                  const std::function<Study(int n)>& pcs_at);

}  // namespace skewfit
