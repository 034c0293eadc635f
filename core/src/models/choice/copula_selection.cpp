#include "models/choice/copula_selection.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "inference/result_state.hpp"

namespace skewfit {
namespace {

CopulaSelection::Candidate compare_with_selected(const Result& candidate, const Result& selected) {
  std::unordered_map<std::string_view, const ParameterEstimate*> by_name;
  for (const ParameterEstimate& estimate : candidate.state().fit.estimates) {
    by_name.emplace(estimate.name, &estimate);
  }
  CopulaSelection::Candidate comparison{std::exp((selected.aic() - candidate.aic()) / 2)};
  for (const ParameterEstimate& estimate : selected.state().fit.estimates) {
    const ParameterEstimate* other =
        estimate.parameter.ends_with("theta") ? nullptr : by_name.at(estimate.name);
    const double ratio = other ? other->std_error / estimate.std_error : not_a_number;
    comparison.differences.push_back(other ? other->value - estimate.value : not_a_number);
    comparison.std_error_ratios.push_back(std::isfinite(ratio) ? ratio : 1);
  }
  return comparison;
}

}  // namespace

CopulaSelection CopulaSelection::from_fits(std::span<const Result> fits, const Result& selected) {
  CopulaSelection selection;
  double weight_sum = 0;
  for (const Result& fit : fits) {
    if (!is_usable(fit.status())) continue;
    selection.candidates.push_back(compare_with_selected(fit, selected));
    weight_sum += selection.candidates.back().akaike_weight;
  }
  for (Candidate& candidate : selection.candidates) candidate.akaike_weight /= weight_sum;
  return selection;
}

void CopulaSelection::to_json(nlohmann::json& saved) const {
  saved = nlohmann::json::array();
  for (const Candidate& candidate : candidates) {
    saved.push_back({{"akaike_weight", save_number(candidate.akaike_weight)},
                     {"differences", save_numbers(candidate.differences)},
                     {"std_error_ratios", save_numbers(candidate.std_error_ratios)}});
  }
}

CopulaSelection CopulaSelection::from_json(const nlohmann::json& saved,
                                           std::size_t estimate_count) {
  CopulaSelection selection;
  for (const nlohmann::json& entry : get_array_elements(saved)) {
    Candidate candidate{load_number(entry.at("akaike_weight")),
                        load_numbers(entry.at("differences")),
                        load_numbers(entry.at("std_error_ratios"))};
    if (candidate.differences.size() != estimate_count ||
        candidate.std_error_ratios.size() != estimate_count) {
      throw_input_error("each entry of copula_selection must have values for {} estimates",
                        estimate_count);
    }
    selection.candidates.push_back(std::move(candidate));
  }
  return selection;
}

void add_selection_variance(const CopulaSelection& selection, const Covariance& covariance,
                            Fit& fit) {
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    if (std::isnan(fit.estimates[i].std_error)) continue;
    double multiplier = 0;
    for (const CopulaSelection::Candidate& candidate : selection.candidates) {
      multiplier += candidate.akaike_weight *
                    std::hypot(candidate.std_error_ratios[i],
                               candidate.differences[i] / covariance.get_std_error(i));
    }
    if (std::isfinite(multiplier)) fit.estimates[i].se_multiplier *= multiplier;
  }
  fit.corrections.emplace_back("Buckland's unconditional errors over copulas");
}

void correct_independence_test(const CopulaSelection& selection, Fit& fit) {
  const double test_count = std::max(static_cast<double>(selection.candidates.size()) - 1, 1.0);
  for (Test& test : fit.tests) {
    if (std::isnan(test.p_value)) continue;
    test.p_value = std::min(test.p_value * test_count, 1.0);
    test.method += fmt::format(", Bonferroni over {} copulas", test_count);
  }
}

}  // namespace skewfit
