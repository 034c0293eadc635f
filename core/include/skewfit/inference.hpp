#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

struct IntervalOptions {
  /// "wald", "profile" or "bootstrap". Empty: "bootstrap" if the errors came from one, else "wald".
  std::string method;
  double level = 0.95;
  /// The estimates to give intervals for. Empty: all.
  std::vector<std::string> names;
  int replicates = 999;
  std::uint64_t seed = 0;
  Execution execution;
};

Options options_of(IntervalOptions& options);

/// Confidence intervals: name, estimate, lower and upper.
Table intervals(const Result& result, const IntervalOptions& options = {});

struct ProfileOptions {
  /// Where the profile is evaluated. Empty: at `points` values that reach past the interval.
  std::vector<double> values;
  int points = 41;
  double level = 0.95;
  Execution execution;
};

Options options_of(ProfileOptions& options);

/// The profile likelihood of the estimate `name`: value, loglik, and deviance, which is twice the
/// decrease from the maximum.
Table profile(const Result& result, const std::string& name, const ProfileOptions& options = {});

/// A result keeps only the columns that it used. This adds those that `expressions` read, from the
/// table that was fitted, so that `with_errors` can cluster by them and `balance` group by them.
///
/// Rows are paired by `positions`, if given: the index in `data` of each fitted row, as derived
/// from row labels. Otherwise they are paired by position or, failing that, by content. Any of the
/// model's columns that `data` has must agree with the fitted rows.
Result with_columns(const Result& result, const Table& data,
                    std::span<const std::string> expressions,
                    std::span<const std::size_t> positions = {});

/// The same fit with standard errors of another kind.
Result with_errors(const Result& result, const ErrorOptions& options,
                   const Execution& execution = {});

/// The estimates of `count` bootstrap replicates from `first` on, counted from 0: a row for each,
/// all NaN if it failed. Ranges may be drawn anywhere, and in any order.
Matrix bootstrap_draws(const Result& result, const ErrorOptions& options, std::size_t first,
                       std::size_t count, const Execution& execution = {});

/// Bitwise identical to `with_errors`, given all the replicates from `bootstrap_draws`, in order.
Result with_bootstrap(const Result& result, const ErrorOptions& options, Matrix draws,
                      const Execution& execution = {});

/// The factors of the sandwich covariance, inverse_bread (sum of count * row row') inverse_bread.
struct Scores {
  std::vector<std::string> names;  ///< The estimates that have a standard error.
  Matrix rows;                     ///< The gradient of each row's term in those estimates.
  Matrix inverse_bread;            ///< The inverse of minus the derivative of the summed scores.
  Array<double> counts;            ///< Empty: each row occurs once.
};

Scores scores(const Result& result, const Execution& execution = {});

/// Tests linear restrictions jointly, each written like "educ = 2 * exper" or "alpha = 0.1436".
/// A term of the main formula, such as "factor(year)", says that all its coefficients are 0.
Test wald_test(const Result& result, std::span<const std::string> restrictions);

/// Compares two fits to the same rows, one a special case of the other.
Test lr_test(const Result& restricted, const Result& full);

/// Compares two fits to the same rows that are not nested. A positive statistic favours the first.
Test vuong_test(const Result& first, const Result& second);

struct NormalityOptions {
  /// "simulated", "asymptotic", or "auto": simulated, with fewer samples for a large problem.
  std::string p_values = "auto";
  /// For the LM test: "hessian", "opg" or "expected".
  std::string information = "hessian";
  int replicates = 999;
  std::uint64_t seed = 0;
  Execution execution;
};

Options options_of(NormalityOptions& options);

/// Tests of normal errors against GTL ones: "wald", "lr", "lm" and "vuong" after a gtl fit, and
/// "lm" alone after a normal one.
std::vector<Test> normality_tests(const Result& result, const NormalityOptions& options = {});

/// A fit's coefficients beside those of least squares, with the ratio of their standard errors.
Table beside_least_squares(const Result& result);

struct ResidualOptions {
  /// The seed of the randomised quantile residuals of rows that lie on an atom or are censored.
  std::uint64_t seed = 0;
};

Options options_of(ResidualOptions& options);

/// For each row used: row, observed, fitted, raw, standardised and quantile.
Table residuals(const Result& result, const ResidualOptions& options = {});

/// Actual against expected totals for each level of `by`, a column or an expression of the rows
/// used. Without `by`, for each factor of the main formula. The last row is the whole.
Table balance(const Result& result, const std::string& by = {});

/// The same on the rows of `data`, such as a holdout, if it has the model's columns. Otherwise it
/// only adds columns to the fitted rows, as in `with_columns`.
Table balance(const Result& result, const std::string& by, const Table& data,
              std::span<const std::size_t> positions = {});

}  // namespace skewfit
