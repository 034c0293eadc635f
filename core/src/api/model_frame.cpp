#include "api/model_frame.hpp"

#include <algorithm>
#include <cmath>

#include "api/column_notes.hpp"
#include "api/row_order.hpp"
#include "base/input_error.hpp"
#include "base/table_copy.hpp"
#include "formula/column_types.hpp"
#include "formula/subtracted_columns.hpp"
#include "models/regression/regression_formulas.hpp"
#include "simd/arrays.hpp"
#include "skewfit/columns.hpp"

namespace skewfit {
namespace {

bool may_have_missing_cells(const Column& column) {
  if (column.is_factor()) return std::ranges::count(column.codes(), Column::missing_code) > 0;
  return std::isnan(arrays::sum(column.values()));
}

std::vector<std::string> list_incomplete_columns(const Table& table, const Execution& execution) {
  std::vector<char> is_incomplete(table.names().size());
  for_each_column(table, execution, [&](std::size_t j) {
    is_incomplete[j] = may_have_missing_cells(table.columns()[j]) ? 1 : 0;
  });
  std::vector<std::string> names;
  for (std::size_t j = 0; j < is_incomplete.size(); ++j) {
    if (is_incomplete[j] != 0) names.push_back(table.names()[j]);
  }
  return names;
}

}  // namespace

RowFilter::RowFilter(const Table& data, std::vector<std::string> columns,
                     const Execution& execution)
    : data_(data), execution_(execution) {
  selection_.rows = data.rows();
  selection_.optional_columns = list_incomplete_columns(data.select(columns), execution);
  selection_.columns = std::move(columns);
}

void RowFilter::exclude_row(std::size_t row) {
  is_excluded_.resize(data_.rows());
  is_excluded_[row] = true;
  --selection_.rows;
}

void RowFilter::apply_subset(const std::string& subset) {
  selection_.subset = subset;
  if (subset.empty()) return;
  const std::vector<std::size_t> inside = rows_in_subset(data_, subset);
  for (std::size_t row = 0, next = 0; row < data_.rows(); ++row) {
    if (next < inside.size() && inside[next] == row) {
      ++next;
    } else {
      exclude_row(row);
    }
  }
  selection_.outside_subset = data_.rows() - inside.size();
}

std::optional<MissingCell> RowFilter::exclude_missing(const RequiredValue& value) {
  const std::vector<bool> is_missing = value.find_missing_rows(data_, selection_.optional_columns);
  std::optional<MissingCell> first;
  for (std::size_t row = 0; row < is_missing.size(); ++row) {
    if (!is_missing[row] || (!is_excluded_.empty() && is_excluded_[row])) continue;
    if (!first) first = {value.get_missing_name(data_, row), data_.row_number(row)};
    exclude_row(row);
    ++selection_.missing;
  }
  return first;
}

void RowFilter::require_values(const RequiredValues& values, MissingValuePolicy missing_policy) {
  for (const RequiredValue& value : values) {
    const auto missing = value.is_needed_to_fit ? exclude_missing(value) : std::nullopt;
    if (!missing) continue;
    if (missing_policy == MissingValuePolicy::reject) {
      throw_input_error(
          "'{}' is missing in row {}, and a series cannot have a gap; fill it, or use a subset "
          "on one side of it",
          missing->name, missing->row_number);
    }
    if (selection_.rows == 0) {
      throw_input_error(
          "no row is left once those with a missing value are dropped; check column '{}'",
          missing->name);
    }
  }
}

std::optional<std::vector<std::size_t>> RowFilter::list_kept_rows() const {
  if (is_excluded_.empty()) return std::nullopt;
  std::vector<std::size_t> rows;
  rows.reserve(selection_.rows);
  for (std::size_t row = 0; row < data_.rows(); ++row) {
    if (!is_excluded_[row]) rows.push_back(row);
  }
  return rows;
}

ModelFrame RowFilter::take_rows() const {
  const Table used = data_.select(selection_.columns);
  const auto kept = list_kept_rows();
  if (!kept) return {used, selection_};
  ModelFrame model_frame{copy_rows(used, *kept, execution_), selection_};
  model_frame.selection.optional_columns =
      list_incomplete_columns(model_frame.rows.select(selection_.optional_columns), execution_);
  return model_frame;
}

std::vector<std::string> list_formula_texts(const std::string& main, const NamedTexts& others) {
  std::vector<std::string> texts{main};
  for (const auto& [parameter, text] : others) texts.push_back(text);
  return texts;
}

std::vector<std::string> list_all_columns(std::vector<std::string> model_columns,
                                          const std::vector<std::string>& formulas,
                                          const ModelOptions& options,
                                          std::span<const std::string> available) {
  for (const std::string& text : formulas)
    append_unique_names(list_subtracted_columns(text, available), model_columns);
  model_columns = columns_in(options.cluster, available, std::move(model_columns));
  return options.subset.empty()
             ? model_columns
             : columns_in({&options.subset, 1}, available, std::move(model_columns));
}

void ModelFrame::keep_usable_rows(const std::optional<std::vector<std::size_t>>& usable) {
  if (!usable) return;
  if (usable->empty())
    throw_input_error("every row has a count, a sampling weight or an exposure of 0");
  selection.unusable = rows.rows() - usable->size();
  selection.rows = usable->size();
  rows = rows.take(*usable);
}

ModelFrame build_model_frame(const Table& data, std::vector<std::string> columns,
                             RequiredValues values, const ModelOptions& options,
                             MissingValuePolicy missing_policy) {
  if (data.rows() == 0) throw_input_error("the data have no rows");
  for (const std::string& cluster : options.cluster) {
    values.push_back({Expression::parse(cluster, data.names())});
  }
  const std::vector<std::string> subset_columns =
      options.subset.empty() ? std::vector<std::string>()
                             : columns_in({&options.subset, 1}, data.names());
  std::vector<std::string> typed_columns = columns;
  append_unique_names(subset_columns, typed_columns);
  RowFilter filter(data, columns_in(options.cluster, data.names(), std::move(columns)),
                   options.execution);
  filter.apply_subset(options.subset);
  if (filter.get_row_count() == 0)
    throw_input_error("no row is in the subset '{}'", options.subset);
  filter.require_values(values, missing_policy);
  if (options.se == "newey-west" && missing_policy == MissingValuePolicy::drop &&
      !has_date_labels(data)) {
    const auto kept = filter.list_kept_rows();
    check_date_column_order(kept ? data.take(*kept) : data, RequiredOrder::monotonic);
  }
  ModelFrame model_frame = filter.take_rows();
  model_frame.selection.column_types = extract_column_types(data.select(typed_columns));
  model_frame.subset_warnings = list_case_variant_warnings(data.select(subset_columns));
  if (options.keep_data) model_frame.rows = make_owned_copy(model_frame.rows, options.execution);
  return model_frame;
}

ModelFrame build_partial_model_frame(const Table& part, std::vector<std::string> columns,
                                     const RequiredValues& values, const std::string& subset) {
  RowFilter filter(part, std::move(columns));
  filter.apply_subset(subset);
  for (const RequiredValue& value : values) filter.exclude_missing(value);
  return filter.take_rows();
}

PredictableRows find_predictable_rows(const Estimator& estimator, const Table& rows) {
  RowFilter filter(rows, rows.names());
  std::optional<MissingCell> first;
  for (const RequiredValue& value : estimator.list_required_values()) {
    const auto is_given = [&](const std::string& name) { return rows.has(name); };
    if (!value.is_predictor || !std::ranges::all_of(value.expression.list_columns(), is_given))
      continue;
    const std::optional<MissingCell> missing = filter.exclude_missing(value);
    if (!first) first = missing;
  }
  return {filter.list_kept_rows(), std::move(first)};
}

}  // namespace skewfit
