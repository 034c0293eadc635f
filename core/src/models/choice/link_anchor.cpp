#include "models/choice/link_anchor.hpp"

#include <cmath>

#include "models/choice/choice_fit.hpp"
#include "models/coefficients.hpp"

namespace skewfit {
namespace {

// A quartile is covered if at least this fraction of the rows is near it.
constexpr double min_covering_fraction = 0.05;

}  // namespace

double choose_anchor_probability(const ChoiceFormulas& formulas, const DesignSpec& choice_recipe,
                                 const ChoiceReader& reader, const Table& rows,
                                 const Execution& execution) {
  const bool has_shapes = ChoiceLink::get_variable_count(*formulas.form.link) > 1;
  if (!has_shapes || !formulas.equations[0].has_intercept()) return not_a_number;
  const Design design = choice_recipe.build_design(rows);
  if (!design.offset.empty()) return not_a_number;

  const ChoiceProblem logit{.form = {&find_family("logistic")},
                            .parameters = {{design}},
                            .names = design.names,
                            .chosen = reader.read_choices(rows),
                            .counts = formulas.weights.evaluate_weights(rows),
                            .execution = execution};
  const auto compute_fraction = [&](ConstSpan values, const auto& predicate) {
    double weight_sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (predicate(values[i])) weight_sum += logit.counts.empty() ? 1 : logit.counts[i];
    }
    return weight_sum / logit.get_observation_count();
  };
  const Vector log_odds = evaluate_linear_predictor(design, fit_choice(logit).get_values());
  // In log odds the three quartiles are this far apart, and each has a window of this width.
  const double spacing = std::log(3);
  const auto is_covered = [&](double quartile) {
    const auto is_near = [=](double x) { return std::abs(x - quartile) < spacing / 2; };
    return compute_fraction(log_odds, is_near) >= min_covering_fraction;
  };
  if (is_covered(-spacing) && is_covered(0) && is_covered(spacing)) return not_a_number;
  return compute_fraction(logit.chosen, [](double choice) { return choice == 1; });
}

}  // namespace skewfit
