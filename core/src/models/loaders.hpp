#pragma once

#include <memory>
#include <string_view>

#include "inference/estimator.hpp"

namespace skewfit {

/// Reconstructs an estimator from the output of its `to_json`. See base/saved_values.hpp.
///
/// It must throw InputError if the estimates of `fit` differ from the estimator's in number or
/// order, because the estimator's methods index them without a check.
using Loader = std::shared_ptr<const Estimator>(const nlohmann::json& saved, const Fit& fit);

#define SKEWFIT_MODEL(kind, loader) Loader loader;
#include "models/models.def"
#undef SKEWFIT_MODEL

/// Null for a kind that this version does not know.
inline Loader* find_loader(std::string_view model) {
#define SKEWFIT_MODEL(kind, loader) \
  if (model == (kind)) return loader;
#include "models/models.def"
#undef SKEWFIT_MODEL
  return nullptr;
}

}  // namespace skewfit
