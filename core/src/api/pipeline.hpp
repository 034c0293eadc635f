#pragma once

#include <memory>

#include "api/model_frame.hpp"

// The steps common to every model's entry point, after it has built its model frame.
namespace skewfit {

/// Fits, and adds standard errors and notes. `draws` are bootstrap replicates made elsewhere.
Result build_result(std::shared_ptr<const Estimator> estimator, ModelFrame model_frame,
                    const ModelOptions& options, Matrix draws = {});

/// The same for a fit that is already made.
Result build_result(std::shared_ptr<const Estimator> estimator, Fit fit, ModelFrame model_frame,
                    const ModelOptions& options, Matrix draws = {});

}  // namespace skewfit
