#include "study/contamination.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "study/batch_jobs.hpp"
#include "study/candidate.hpp"

namespace skewfit {

Contamination::Contamination(const SimulateOptions& options, std::size_t rows)
    : probability_(options.contamination), outliers_(options.outliers) {
  if (!(probability_ >= 0 && probability_ < 1)) {
    throw_input_error("contamination is {}, but must be at least 0 and below 1", probability_);
  }
  if (probability_ > 0 && options.contamination_law.empty()) {
    throw_input_error("contamination needs a contamination_law, such as 'normal(loc=10, scale=1)'");
  }
  if (!options.contamination_law.empty())
    distribution_ = Candidate::parse(options.contamination_law).make_distribution();
  if (outliers_.size() >= rows) {
    throw_input_error("outliers has {} values, but must have fewer than the sample size {}",
                      outliers_.size(), rows);
  }
  for (const double outlier : outliers_) {
    if (!std::isfinite(outlier)) throw_input_error("an outlier is {}, but must be finite", outlier);
  }
}

void Contamination::apply(const RandomKey& key, MutableSpan y) const {
  if (distribution_) {
    Vector others(y.size());
    distribution_->sample(
        RandomStream({key.seed, key.replicate, study_purpose::contaminant_seed}, 0).draw_bits(),
        others);
    RandomStream stream({key.seed, key.replicate, study_purpose::contaminated_rows}, 0);
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (stream.draw_uniform() < probability_) y[i] = others[i];
    }
  }
  std::ranges::copy(outliers_, y.last(outliers_.size()).begin());
}

}  // namespace skewfit
