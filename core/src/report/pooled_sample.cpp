#include "report/pooled_sample.hpp"

#include <algorithm>
#include <cmath>

#include "inference/quantile_residuals.hpp"

namespace skewfit {

std::optional<Outcomes> select_positive_outcomes(const Outcomes& outcomes) {
  const Response& response = outcomes.response;
  if (!response.is_complete() || std::ranges::min(response.y) != 0) return std::nullopt;
  if (!(std::ranges::max(outcomes.distributions.property("zero_mass")) > 0)) return std::nullopt;
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < response.y.size(); ++i) {
    if (response.y[i] > 0) rows.push_back(i);
  }
  if (rows.empty()) return std::nullopt;
  Distribution::Parameters parameters;
  for (const auto& [name, values] : outcomes.distributions.parameters()) {
    parameters[name] = values.size() > 1 ? values.take(rows) : values;
  }
  Outcomes kept{response.select_rows(rows),
                outcomes.counts.take(rows),
                {outcomes.distributions.family(), parameters}};
  kept.response.truncation = {Vector(rows.size(), 0), Vector(rows.size(), infinity)};
  return kept;
}

PooledSample pool_residuals(const Outcomes& outcomes, std::uint64_t seed) {
  // A row with a frequency weight gets several randomised residuals; otherwise its observations
  // would coincide.
  constexpr double max_residual_count = 50'000;
  const Array<double>& counts = outcomes.counts;
  const double replicate_count =
      counts.empty()
          ? 1
          : std::ceil(std::min({std::ranges::max(counts), 1000.0,
                                max_residual_count / static_cast<double>(counts.size())}));
  Vector residuals;
  Vector weights;
  for (int k = 0; k < replicate_count; ++k) {
    const Vector replicate_residuals = compute_randomized_quantile_residuals(outcomes, seed + k);
    residuals.insert(residuals.end(), replicate_residuals.begin(), replicate_residuals.end());
    for (const double count : counts) weights.push_back(count / replicate_count);
  }
  return {"quantile residual", {residuals, weights}, {{"standard normal", {"normal", {}}}}};
}

std::optional<PooledSample> pool_response(const Outcomes& outcomes, const std::string& response) {
  if (!outcomes.response.is_complete()) return std::nullopt;
  Vector y(outcomes.response.y.begin(), outcomes.response.y.end());
  std::string label = response;
  Distribution::Parameters common;
  const auto parameters = outcomes.distributions.parameters();
  // loc precedes scale in `parameters`, and is subtracted whenever y is divided by the scale.
  for (const auto& [name, values] : parameters) {
    if (name == "loc" && outcomes.distributions.size() > 1) {
      for (std::size_t i = 0; i < y.size(); ++i) y[i] -= values[values.size() > 1 ? i : 0];
      common[name] = {0.0};
      label = "error of " + response;
    } else if (values.size() == 1) {
      common[name] = values;
    } else if (name == "scale") {
      for (std::size_t i = 0; i < y.size(); ++i) y[i] /= values[i];
      common[name] = {1.0};
      label = (common.contains("loc") ? "error" : response) + " / scale";
    } else {
      return std::nullopt;
    }
  }
  const std::string family(outcomes.distributions.family());
  return PooledSample{label, {y, outcomes.counts}, {{family, {family, common}}}};
}

}  // namespace skewfit
