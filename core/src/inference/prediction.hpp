#pragma once

#include <string>

#include "base/numbers.hpp"
#include "inference/small_sample_correction.hpp"
#include "skewfit/distribution.hpp"
#include "skewfit/predict.hpp"

// Turns the distributions of some rows into the columns that PredictOptions asks for. Any model can
// use it.

namespace skewfit {

/// Throws InputError for a value that is out of range, naming its option.
void check_predict_options(const PredictOptions& options);

/// False if the options ask only for the centre, with or without its confidence interval.
bool needs_full_distribution(const PredictOptions& options);

/// The mean of each distribution or, unless all have one, the median.
struct Centre {
  Centre(const Distribution& distributions, std::size_t rows);

  std::string name;  ///< "mean" or "median", as Distribution::property knows it.
  Vector values;
};

/// The estimation error of the predicted means or medians.
struct CentreError {
  /// One for each row. NaN where it is not known, and empty if it is known nowhere.
  Vector std_error;
  /// True if the error acts as a factor, as it does on a response that cannot be negative.
  bool is_relative = false;
  /// The corrections for confidence intervals and for prediction intervals.
  SmallSampleCorrection confidence_correction;
  SmallSampleCorrection prediction_correction;
  /// The factor that is in both `std_error` and `prediction_correction`, and must be applied only
  /// once.
  double residual_df_multiplier = 1;
  /// The degrees of freedom of each `std_error`. If empty, `confidence_correction` applies to every
  /// row.
  Vector df;

  /// Takes the corrections from `fit`, and leaves `std_error` empty.
  static CentreError from_fit(const Fit& fit);
};

/// The centre, and the columns that `options` adds. `distributions` has one distribution, or one
/// for each row.
///
/// `error` is read only for a "confidence" or "prediction" interval, which throws InputError
/// without it.
Table make_prediction_table(const Distribution& distributions, Centre centre,
                            const CentreError& error, const PredictOptions& options);

}  // namespace skewfit
