#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/formula.hpp"
#include "models/regression/response_reader.hpp"

namespace skewfit {

/// A regression's formulas, parsed and validated against its family, independent of the data.
struct RegressionFormulas {
  static RegressionFormulas parse(const std::string& formula, const FitOptions& options,
                                  std::span<const std::string> available);

  /// The columns that a fit reads, each once.
  std::vector<std::string> list_columns() const;
  RequiredValues list_required_values() const;

  const Family* family;
  Formula main;
  /// The formula of each parameter that has terms or an offset. The primary parameter's is `main`.
  std::array<std::optional<Formula>, max_parameter_count> formulas;
  ResponseReader reader;
};

/// Appends the names that are not there yet.
void append_unique_names(const std::vector<std::string>& names, std::vector<std::string>& to);

}  // namespace skewfit
