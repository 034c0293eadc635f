#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skewfit/estimate.hpp"
#include "skewfit/matrix.hpp"
#include "skewfit/table.hpp"

namespace skewfit {

/// A fitted model of any kind. It is immutable and cheap to copy, and threads may share it.
class Result {
 public:
  struct State;
  explicit Result(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  const State& state() const { return *state_; }

  /// The kind of model: "regression", "garch", "binary" and so on.
  std::string model() const;
  std::string family() const;
  std::string formula() const;
  /// True if the rows are in order of time, so that `predict` forecasts the steps after them.
  bool is_series() const;

  /// Unless `is_usable(status())`, the estimates are not valid.
  Status status() const;
  /// Warning messages. There is at least one unless the fit converged.
  const std::vector<std::string>& warnings() const;
  /// Notes on interpreting the estimates, and on the rows that were dropped.
  const std::vector<std::string>& notes() const;

  /// NaN for an estimator that has no likelihood, and so are AIC and BIC.
  double loglik() const;
  double aic() const;
  double bic() const;
  /// The rows used, each times its count.
  double n() const;
  std::size_t free_parameters() const;
  /// Rows left out for a missing value, or for a count or exposure of zero.
  std::size_t dropped_rows() const;

  std::vector<Estimate> estimates() const;
  /// parameter, term, name, estimate, std_error, z, p_value, lower, upper (Wald), kind and df.
  /// Only coefficients are tested against zero.
  Table estimate_table(double level = 0.95) const;
  /// The main formula's coefficients by term, on the scale of its link.
  NamedValues coefficients() const;
  /// The parameters that are the same on every row, on their natural scale.
  NamedValues parameters() const;

  /// Of `estimates()`. NaN where an estimate has no standard error and, in a model with over 1,500
  /// estimates, between two levels of its widest factor.
  Matrix covariance() const;
  /// Where the standard errors come from: "observed information", "clustered by firm".
  const std::string& error_method() const;
  /// The small-sample corrections in the standard errors and their degrees of freedom, by name.
  const std::vector<std::string>& corrections() const;

  /// Model-specific results, such as a GARCH persistence or marginal effects.
  const NamedValues& statistics() const;
  const std::vector<Test>& tests() const;
  const std::vector<std::pair<std::string, Table>>& tables() const;

  /// The columns that were used, and the expression that picked the rows, which may be empty.
  const std::vector<std::string>& columns() const;
  const std::string& subset() const;

  bool has_data() const;
  /// The rows and columns that were used. Throws InputError if they were not kept.
  const Table& data() const;
  /// As `has_data` and `data`, but also for another window of a series. See `with_data`.
  bool has_rows() const;
  const Table& get_rows() const;
  /// The same fit with its rows again, picked from `data` as they were at first. Throws InputError
  /// for other rows, except that a series takes them as the window from which it forecasts.
  ///
  /// `order` is a permutation of the rows of `data` that may restore the fitted order, such as one
  /// derived from row labels. It is verified, and ignored if it is wrong.
  Result with_data(const Table& data, std::span<const std::size_t> order = {}) const;
  /// The columns that `with_data` would read, of those available.
  std::vector<std::string> columns_for_data(std::span<const std::string> available) const;
  /// The same fit with rows that `get_rows` once gave, as when a stored object is restored.
  Result with_rows(const Table& rows) const;

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace skewfit
