#pragma once

#include <nlohmann/json_fwd.hpp>

#include "inference/result_state.hpp"

// The part of a saved model that every kind shares. docs/saved-models.md describes it.

namespace skewfit {

/// Everything but the estimator and the rows.
nlohmann::json save_state(const Result::State& state);
/// Throws InputError if the sizes of the parts are inconsistent, which prevents out-of-bounds reads
/// later.
Result::State load_state(const nlohmann::json& saved);

}  // namespace skewfit
