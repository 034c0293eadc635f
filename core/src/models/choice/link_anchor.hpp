#pragma once

#include "models/choice/choice_formulas.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// The value of ChoiceForm::anchor_probability that makes the coefficients well conditioned.
///
/// The data determine a link only over the range of the rows' probabilities. A normalisation at
/// the quartiles outside that range would pass the uncertainty of the shapes to every coefficient.
/// So the anchor is the observed rate of the choice, unless a logit's probabilities cover all three
/// quartiles. There is no anchor either if the link has no shapes, or if an offset or the lack of
/// an intercept makes the normalisation a part of the model.
double choose_anchor_probability(const ChoiceFormulas& formulas, const DesignSpec& choice_recipe,
                                 const ChoiceReader& reader, const Table& rows,
                                 const Execution& execution);

}  // namespace skewfit
