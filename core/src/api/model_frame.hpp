#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/required_value.hpp"
#include "inference/result_state.hpp"

// The model frame: the columns and rows of the user's table that a model reads.
namespace skewfit {

/// A model's formulas: the main one, and those of other parameters.
std::vector<std::string> list_formula_texts(const std::string& main, const NamedTexts& others);

/// A model's own columns, those that its formulas subtract, and those that the common options name.
std::vector<std::string> list_all_columns(std::vector<std::string> model_columns,
                                          const std::vector<std::string>& formulas,
                                          const ModelOptions& options,
                                          std::span<const std::string> available);

/// The rows that a fit uses, with counts of the excluded rows.
struct ModelFrame {
  Table rows;
  RowSelection selection;
  /// Warnings about the columns that the subset reads, over all rows.
  std::vector<std::string> subset_warnings;

  /// Keeps only the rows `usable`, if it is set. Throws InputError if it is empty.
  void keep_usable_rows(const std::optional<std::vector<std::size_t>>& usable);
};

enum class MissingValuePolicy { drop, reject };

/// Where a required value is missing, for messages.
struct MissingCell {
  std::string name;
  std::size_t row_number = 0;
};

/// Excludes rows of a table step by step, and counts them. The table must outlive it.
class RowFilter {
 public:
  /// `columns` are all that the required values read.
  RowFilter(const Table& data, std::vector<std::string> columns,
            const Execution& execution = {.threads = 1});

  /// Comes before the other steps. An empty `subset` keeps every row.
  void apply_subset(const std::string& subset);
  /// Excludes the remaining rows that lack `value`, and returns the first of them.
  std::optional<MissingCell> exclude_missing(const RequiredValue& value);
  /// The same for each value that a fit needs. Throws InputError if no row remains or, with
  /// MissingValuePolicy::reject, if any is excluded.
  void require_values(const RequiredValues& values, MissingValuePolicy missing_policy);

  std::size_t get_row_count() const { return selection_.rows; }
  /// The indices of the remaining rows, or nothing if none was excluded.
  std::optional<std::vector<std::size_t>> list_kept_rows() const;
  /// The remaining rows of `columns`. They may share the table's storage.
  ModelFrame take_rows() const;

 private:
  void exclude_row(std::size_t row);

  const Table& data_;
  Execution execution_;
  RowSelection selection_;
  std::vector<bool> is_excluded_;  // Empty until a row is excluded.
};

/// The rows in the subset that have all of `values` and their clusters, in the model's `columns`
/// and those of the clusters. They are a copy, unless the options say that none is kept.
ModelFrame build_model_frame(const Table& data, std::vector<std::string> columns,
                             RequiredValues values, const ModelOptions& options,
                             MissingValuePolicy missing_policy = MissingValuePolicy::drop);

/// The same for one part of the data, which may be left with no row.
ModelFrame build_partial_model_frame(const Table& part, std::vector<std::string> columns,
                                     const RequiredValues& values, const std::string& subset);

/// Both members are unset if every row can be predicted.
struct PredictableRows {
  std::optional<std::vector<std::size_t>> indices;
  std::optional<MissingCell> first_missing;
};

/// The rows that lack no predictor, among the predictors whose columns `rows` has.
PredictableRows find_predictable_rows(const Estimator& estimator, const Table& rows);

}  // namespace skewfit
