#pragma once

#include <string>
#include <vector>

#include "inference/covariance.hpp"

namespace skewfit {

/// A table of functions of a fit's estimates, with standard errors by the delta method.
class DerivedEstimates {
 public:
  DerivedEstimates(const Fit& fit, const Covariance& covariance)
      : fit_(fit), covariance_(covariance) {}

  /// `gradient` is the derivative in each of the fit's estimates.
  void add(std::string name, double value, ConstSpan gradient);
  /// The same, but with the value NaN if it depends on an aliased coefficient of the choice.
  void add_if_estimable(std::string name, double value, ConstSpan gradient);
  const std::vector<std::string>& get_non_estimable_names() const { return non_estimable_names_; }

  bool empty() const { return names_.empty(); }
  /// name, estimate, std_error, the lower and upper end of a 95% interval, and df.
  Table to_table() const;

 private:
  const Fit& fit_;
  const Covariance& covariance_;
  std::vector<std::string> names_;
  std::vector<std::string> non_estimable_names_;
  Vector values_;
  Vector errors_;
  Vector df_;
};

}  // namespace skewfit
