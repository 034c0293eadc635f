#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "skewfit/execution.hpp"

namespace skewfit {

using NamedNumbers = std::map<std::string, double>;
using NamedTexts = std::map<std::string, std::string>;

/// One field of a struct of options, so that an interface can set it by name. Every such struct has
/// an `options_of`, and so the command line, Python and R share one vocabulary, one default and one
/// line of help for each option.
struct Option {
  using Field =
      std::variant<bool*, int*, std::uint64_t*, double*, std::optional<int>*,
                   std::optional<double>*, std::string*, std::vector<int>*, std::vector<double>*,
                   std::vector<std::string>*, NamedNumbers*, NamedTexts*>;

  std::string_view name;  ///< In snake case. The command line writes it with hyphens.
  Field field;
  std::string_view help;
};

using Options = std::vector<Option>;

/// Throws InputError for an unknown name, with the nearest match.
const Option& find_option(const Options& options, std::string_view name);

/// Options of the standard errors.
struct ErrorOptions {
  /// "model", "quasi", "sandwich", "cluster", "newey-west", "bootstrap" (of rows, or of clusters if
  /// `cluster` is given), "parametric" (bootstrap) or "none". Empty: "cluster" if `cluster` is
  /// given, and otherwise what suits the estimator.
  std::string se;
  /// One or two columns or expressions.
  std::vector<std::string> cluster;
  /// For "newey-west". By default floor(4 (n / 100)^(2/9)).
  std::optional<int> lags;
  int replicates = 999;
  std::uint64_t seed = 0;
  /// "auto" applies the small-sample corrections that suit `se`. "none" gives asymptotic standard
  /// errors, with normal and chi-square p-values.
  std::string correction = "auto";
};

Options options_of(ErrorOptions& options);

/// Options common to all models.
struct ModelOptions : ErrorOptions {
  /// Parameters or coefficients that are not estimated, by name.
  NamedNumbers fixed;
  /// An expression that is true on the rows to use.
  std::string subset;
  /// If false, the result keeps no copy of the rows, and what needs them must be given them again.
  bool keep_data = true;
  Execution execution;
};

Options options_of(ModelOptions& options);

}  // namespace skewfit
