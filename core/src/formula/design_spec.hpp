#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/design.hpp"
#include "base/numbers.hpp"
#include "formula/formula.hpp"
#include "skewfit/table.hpp"

namespace skewfit {

namespace notation {
struct Coding;
}

/// A formula's right-hand side, with the state determined from the training rows: the levels of
/// factors, the coefficients of orthogonal polynomials and the knots of splines. It builds the same
/// design columns for any table, and stores no rows.
class DesignSpec {
 public:
  /// `rows` must have no missing value in a column that is used. Levels that they lack are dropped.
  /// `counts` is empty, or says how many times each row occurs.
  static DesignSpec from_data(const Formula& formula, const Table& rows, ConstSpan counts);

  /// Throws InputError for a value that is not finite, a new level or a column of the wrong kind.
  /// The design may share the storage of `rows`. Aliased columns are not detected.
  Design build_design(const Table& rows) const;

  /// The names of the design's columns, which need no rows.
  std::vector<std::string> list_column_names() const;
  /// The columns of data that `build_design` reads.
  std::vector<std::string> list_columns() const;
  /// The variables that have levels, as they are written: "aircon", "factor(zone)".
  std::vector<std::string> list_factor_names() const;
  /// One of those variables on the given rows, as a factor with the training levels.
  Column evaluate_factor(std::string_view name, const Table& rows) const;

  /// The arguments of its offset() terms.
  std::vector<Expression> list_offsets() const;

  enum class InputKind { numeric, factor, offset };
  /// The same terms and codings, with each variable and offset computed from another expression.
  /// `replace` is called for the variables in order, and then for the offsets.
  DesignSpec replace_inputs(
      const std::function<Expression(const Expression&, InputKind)>& replace) const;

  /// The variables of `formula` that have levels, each evaluated on `rows`. Unlike `from_data`,
  /// this accepts rows that lack a value or the baseline, or that are too few for a polynomial.
  static std::vector<std::pair<std::string, Column>> evaluate_factors(const Formula& formula,
                                                                      const Table& rows);
  /// False if a factor has a level on `rows` that the training rows lack.
  bool has_levels_of(const Table& rows) const;

  /// Lossless for all numbers and names.
  void to_json(nlohmann::json& saved) const;
  /// Throws InputError if `saved` is damaged.
  static DesignSpec from_json(const nlohmann::json& saved);

 private:
  DesignSpec(Formula formula, std::vector<notation::Coding> codings);

  Formula formula_;
  std::shared_ptr<const std::vector<notation::Coding>> codings_;  // one for each variable
};

}  // namespace skewfit
