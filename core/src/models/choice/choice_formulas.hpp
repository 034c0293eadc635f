#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/design_spec.hpp"
#include "formula/required_value.hpp"
#include "models/choice/choice_form.hpp"
#include "models/choice/choice_reader.hpp"
#include "models/row_weights.hpp"

namespace skewfit {

struct EquationText {
  std::string formula;
  std::string family;
  std::string copula;  ///< Empty for the choice.
};

/// The choice equation, then the outcome equations of the selected and the unselected rows, if the
/// model has them.
using ChoiceTexts = std::vector<EquationText>;

/// The prefix of a regime's parameter names.
inline std::string get_regime_prefix(std::size_t regime) {
  return regime == 0 ? "" : "unselected_";
}

/// The parsed and validated formulas of a choice model, independent of the data.
struct ChoiceFormulas {
  static ChoiceFormulas parse(const ChoiceTexts& texts, RowWeights weights,
                              std::span<const std::string> clusters,
                              std::span<const std::string> available);

  /// The columns that a fit reads, each once.
  std::vector<std::string> list_columns() const;
  /// Which rows need an outcome depends on their choice; `find_complete_rows` handles that.
  RequiredValues list_required_values() const;
  /// The rows with a positive weight and no missing value in their own outcome equation; nullopt if
  /// that is every row.
  std::optional<std::vector<std::size_t>> find_complete_rows(const Table& rows,
                                                             const ChoiceReader& reader) const;
  /// A DesignSpec for each equation. Throws InputError if the choice is constant.
  std::vector<DesignSpec> build_design_specs(const Table& rows, const ChoiceReader& reader) const;

  ChoiceForm form;
  std::vector<Formula> equations;  ///< In the order of ChoiceTexts. Each has a response.
  RowWeights weights;
};

/// Throws InputError if `chosen` is constant.
void check_choice_varies(const Array<double>& chosen, const ChoiceReader& reader);

}  // namespace skewfit
