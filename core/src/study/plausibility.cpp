#include "study/plausibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include "simd/arrays.hpp"
#include "study/candidate.hpp"

namespace skewfit {
namespace {

// A normal distribution has less than this below 0 if its coefficient of variation is under 0.43.
constexpr double max_negative_probability = 0.01;
// The fitted mean is far from the sample's beyond this many mean absolute deviations. For a
// positive response, that includes every fitted mean of twice the sample's or more.
constexpr double max_mean_error = 0.5;
// The level at which the absence of values beyond the sample's extreme rejects a fit.
constexpr double tail_test_level = 0.001;
// A tied value is an atom if it is this many times as frequent as each adjacent value. Rounding
// gives adjacent values similar frequencies.
constexpr double min_atom_frequency_ratio = 5;

double get_weight(const Outcomes& outcomes, std::size_t row) {
  return outcomes.counts.empty() ? 1 : outcomes.counts[row];
}

double compute_total_weight(const Outcomes& outcomes) {
  return outcomes.counts.empty() ? static_cast<double>(outcomes.response.y.size())
                                 : arrays::sum(outcomes.counts);
}

// `values` has one entry for each row, or one for all.
double compute_row_mean(const Outcomes& outcomes, ConstSpan values) {
  if (values.size() == 1) return values[0];
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += get_weight(outcomes, i) * values[i];
  return sum / compute_total_weight(outcomes);
}

// True if every value and every finite bound is positive, and some row hides small values. A lower
// bound of 0 or less says that the response can be negative.
bool hides_small_positive_values(const Response& response) {
  bool is_hidden = false;
  for (std::size_t i = 0; i < response.y.size(); ++i) {
    if (response.y[i] <= 0) return false;
    is_hidden |= !response.truncation.empty() && response.truncation.low[i] > 0;
    is_hidden |= !response.censoring.empty() && response.censoring.low[i] == -infinity;
  }
  return is_hidden;
}

bool is_logarithm(std::string_view formula) {
  return formula.starts_with("log(") || formula.starts_with("log2(") ||
         formula.starts_with("log10(");
}

std::string check_support(const Outcomes& outcomes) {
  if (!hides_small_positive_values(outcomes.response)) return {};
  Vector probabilities(outcomes.distributions.size());
  outcomes.distributions.probability(Vector{-std::numeric_limits<double>::min()}, Tail::lower,
                                     Scale::plain, probabilities);
  const double probability = compute_row_mean(outcomes, probabilities);
  if (!(probability > max_negative_probability)) return {};
  return fmt::format(
      "The response is positive, but this fit puts {:.3g}% of its probability on negative values, "
      "where truncation or censoring hides it from the likelihood.",
      100 * probability);
}

// The number of rows expected beyond the most extreme one, on the scale of the rows' own tail
// probabilities. None is observed, which has a probability of about exp(-count).
double count_expected_exceedances(const Outcomes& outcomes, Tail tail) {
  const Response& response = outcomes.response;
  const bool is_upper = tail == Tail::upper;
  const auto compute_log_tails = [&](ConstSpan points) {
    Vector log_tails(points.size());
    outcomes.distributions.probability(points, tail, Scale::log, log_tails);
    return log_tails;
  };
  const RowIntervals& censoring = response.censoring;
  const RowIntervals& truncation = response.truncation;
  Vector log_tails = compute_log_tails(
      censoring.empty() ? response.y : (is_upper ? censoring.high : censoring.low));
  if (!truncation.empty()) {
    arrays::add_multiple(-1, compute_log_tails(is_upper ? truncation.low : truncation.high),
                         log_tails);
  }
  return compute_total_weight(outcomes) * std::exp(std::ranges::min(log_tails));
}

struct Atom {
  double value;
  double frequency;
};

// The most frequent value, if it is an atom of the sample.
std::optional<Atom> find_atom(const Outcomes& outcomes) {
  std::map<double, double> frequencies;
  for (std::size_t i = 0; i < outcomes.response.y.size(); ++i) {
    frequencies[outcomes.response.y[i]] += get_weight(outcomes, i);
  }
  const auto mode =
      std::ranges::max_element(frequencies, {}, [](const auto& entry) { return entry.second; });
  const double below = mode == frequencies.begin() ? 0 : std::prev(mode)->second;
  const double above = std::next(mode) == frequencies.end() ? 0 : std::next(mode)->second;
  if (mode->second < min_atom_frequency_ratio * std::max({below, above, 1.0})) return std::nullopt;
  return Atom{mode->first, mode->second};
}

// True if the fitted density at `value` is at least half of its maximum over the rows.
bool is_in_peak(const Outcomes& outcomes, double value) {
  const Array<double>& y = outcomes.response.y;
  Vector densities(y.size());
  outcomes.distributions.density(y, Scale::plain, densities);
  const double half_maximum = std::ranges::max(densities) / 2;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (y[i] == value && densities[i] >= half_maximum) return true;
  }
  return false;
}

std::string check_mean(const Outcomes& outcomes) {
  const Response& response = outcomes.response;
  const double fitted_mean = compute_row_mean(outcomes, outcomes.distributions.property("mean"));
  const double sample_mean = compute_row_mean(outcomes, response.y);
  Vector deviations(response.y.size());
  std::ranges::transform(response.y, deviations.begin(),
                         [=](double y) { return std::abs(y - sample_mean); });
  const double error = fitted_mean - sample_mean;
  const double tolerance = max_mean_error * compute_row_mean(outcomes, deviations);
  if (!(std::abs(error) > tolerance)) return {};

  // If the fitted mean is near the sample median, outliers have displaced the sample mean instead.
  Vector is_beyond(response.y.size());
  std::ranges::transform(response.y, is_beyond.begin(), [=](double y) {
    return (error > 0 ? fitted_mean - y : y - fitted_mean) > tolerance;
  });
  if (compute_row_mean(outcomes, is_beyond) < 0.5) return {};

  // Truncation of the tail towards which the fitted mean errs explains the error.
  const Tail tail = error > 0 ? Tail::upper : Tail::lower;
  const auto is_finite = [](double bound) { return std::isfinite(bound); };
  if (std::ranges::any_of(error > 0 ? response.truncation.high : response.truncation.low,
                          is_finite)) {
    return {};
  }
  const std::string means = fmt::format("The fitted mean is {:.6g}, but the sample mean is {:.6g}",
                                        fitted_mean, sample_mean);
  const bool is_continuous =
      ScalarDistribution::from_first_row(outcomes.distributions).atoms().kind == Atoms::Kind::none;
  if (is_continuous && response.censoring.empty()) {
    const std::optional<Atom> atom = find_atom(outcomes);
    if (atom && is_in_peak(outcomes, atom->value)) {
      return fmt::format("{}: the density is a spike on {:.6g} values tied at {:.6g}.", means,
                         atom->frequency, atom->value);
    }
  }
  const double expected_count = count_expected_exceedances(outcomes, tail);
  if (!(expected_count > -std::log(tail_test_level))) return {};
  return fmt::format("{}: the fit predicts {:.0f} values beyond the most extreme observation.",
                     means, expected_count);
}

}  // namespace

std::string find_implausibility(const Outcomes& outcomes, std::string_view formula) {
  const std::string reason = is_logarithm(formula) ? "" : check_support(outcomes);
  return reason.empty() ? check_mean(outcomes) : reason;
}

}  // namespace skewfit
