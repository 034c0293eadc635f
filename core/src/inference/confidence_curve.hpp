#pragma once

#include <functional>
#include <vector>

#include "base/numbers.hpp"

namespace skewfit {

/// The outcome of a two-sided test at every null value of one parameter (Birnbaum 1961), from which
/// p-values and confidence sets at any level follow without the data.
///
/// The outcome is held as the normal deviate z >= 0 with the same two-sided p-value, which for a
/// Wald test is |estimate - null value| / standard error. It is interpolated linearly between
/// nodes, and is constant beyond the outermost ones.
class ConfidenceCurve {
 public:
  struct Node {
    double null_value;
    double deviate;
  };

  /// The values center + scale * tan(angle), whose angles cover the whole line.
  struct TangentGrid {
    double center = 0;
    double scale = 1;
  };

  /// Throws InputError unless there is a node, all are finite, and they are sorted by null value.
  explicit ConfidenceCurve(std::vector<Node> nodes);

  /// Tabulates `run_test` adaptively. The null values are measured in standard errors from
  /// the estimate, and `grid` must resolve any features that are not on that scale.
  /// `exact_null_value` is always a node.
  static ConfidenceCurve tabulate(const std::function<double(double)>& run_test, TangentGrid grid,
                                  double exact_null_value);

  /// The curve of origin + unit * parameter, for unit > 0.
  ConfidenceCurve rescale(double origin, double unit) const;

  /// The curve of slope * parameter + an independent error, which is Student's t on `df` times a
  /// standard error that may depend on the parameter: `std_errors` has one for each node. The
  /// parameter is profiled out: a value's squared deviate is the least sum of the two terms' own.
  ConfidenceCurve add_independent_error(double slope, ConstSpan std_errors, double df) const;

  const std::vector<Node>& get_nodes() const { return nodes_; }
  double compute_deviate(double null_value) const;
  double compute_p_value(double null_value) const;
  /// The null values that are not rejected, as disjoint intervals in increasing order. The first
  /// and the last may be unbounded.
  std::vector<Interval> compute_confidence_set(double level) const;
  /// The smallest interval that contains the confidence set. Its ends are NaN if that is empty.
  Interval compute_interval(double level) const;

 private:
  std::vector<Node> nodes_;
};

}  // namespace skewfit
