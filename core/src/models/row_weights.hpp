#pragma once

#include <optional>
#include <span>
#include <string>

#include "fit/fit.hpp"
#include "formula/expression.hpp"

namespace skewfit {

/// The weights that multiply the rows' log-likelihood terms: frequency weights (option `counts`),
/// probability weights (option `sampling_weights`) or neither.
class RowWeights {
 public:
  RowWeights() = default;
  /// An empty string is an option that is not given. Throws InputError if both are given.
  RowWeights(const std::string& counts, const std::string& sampling_weights,
             std::span<const std::string> available);

  /// Unset if the rows are unweighted.
  const std::optional<Expression>& get_expression() const { return expression_; }
  /// "counts" or "sampling_weights"
  std::string get_option_name() const;
  bool has_sampling_weights() const { return has_sampling_weights_; }

  /// The weight of each row, or an empty array if the rows are unweighted. Probability weights are
  /// scaled to a mean of 1, so that no result depends on their unit. Throws InputError for a weight
  /// that is negative or not finite, and for a fractional count.
  Array<double> evaluate_weights(const Table& rows) const;
  /// The frequency weights alone. Knots and orthogonal polynomials are defined by the sample, so
  /// they use these and ignore probability weights.
  Array<double> evaluate_frequencies(const Table& rows) const;

  /// With probability weights, sets the number of observations to the row count and records the
  /// design effect. Otherwise does nothing.
  void record_sample_size(const Table& rows, Fit& fit) const;

 private:
  std::optional<Expression> expression_;
  bool has_sampling_weights_ = false;
};

}  // namespace skewfit
