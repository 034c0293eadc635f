#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "family/family.hpp"
#include "formula/required_value.hpp"
#include "model/response.hpp"
#include "models/row_weights.hpp"
#include "skewfit/fit.hpp"

namespace skewfit {

/// Evaluates `expression` on every row. Throws InputError if it is text; `what` names it in the
/// message.
Array<double> evaluate_numeric(const Expression& expression, const Table& rows,
                               std::string_view what);

/// Also throws InputError, naming the row, for a non-finite value.
Array<double> evaluate_finite(const Expression& expression, const Table& rows,
                              std::string_view what);

/// Also throws InputError for a negative value.
Array<double> evaluate_nonnegative(const Expression& expression, const Table& rows,
                                   std::string_view what);

/// Evaluates and validates the response, weights, exposure, censoring and truncation of each row.
class ResponseReader {
 public:
  ResponseReader(Expression response, const FitOptions& options,
                 std::span<const std::string> available);

  const Expression& response() const { return response_; }
  const RowWeights& get_weights() const { return weights_; }
  const std::optional<Expression>& get_exposure() const { return exposure_; }
  /// The options that are given, each with its expression.
  std::vector<std::pair<std::string, Expression>> list_given_options() const;
  /// The response and the options. A censored row does not need the bound on its open side.
  RequiredValues list_required_values() const;

  /// Leaves out rows with a weight of zero, and those with no exposure and nothing observed.
  std::optional<std::vector<std::size_t>> find_usable_rows(const Table& rows) const;

  Array<double> evaluate_counts(const Table& rows) const { return weights_.evaluate_weights(rows); }
  /// See Response::dispersion_factor.
  Array<double> compute_dispersion_factors(const Table& rows) const;
  /// The options' bounds include the bound itself, and become the half-open intervals of Response.
  /// The exception is truncate_below = 0, which excludes a mass at zero.
  Response read(const Table& rows) const;
  /// The response, or interval_end on a left-censored row that has none.
  Array<double> read_response_values(const Table& rows) const;

 private:
  /// interval_end, or `y` on a censored row that has none.
  Vector read_interval_ends(const Table& rows, ConstSpan y, ConstSpan left, ConstSpan right) const;
  double to_exclusive_bound(double inclusive_bound) const;
  RowIntervals read_censoring(const Table& rows, const Array<double>& y) const;
  RowIntervals read_truncation(const Table& rows, const Array<double>& y) const;

  Expression response_;
  RowWeights weights_;
  bool is_lattice_;
  std::optional<Expression> exposure_;
  std::optional<Expression> left_censored_;
  std::optional<Expression> right_censored_;
  std::optional<Expression> interval_end_;
  std::optional<Expression> truncate_below_;
  std::optional<Expression> truncate_above_;
};

}  // namespace skewfit
