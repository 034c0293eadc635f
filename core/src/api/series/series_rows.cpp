#include "api/series/series_rows.hpp"

#include "api/row_order.hpp"
#include "base/input_error.hpp"
#include "models/regression/regression_formulas.hpp"
#include "models/series/series_estimator.hpp"
#include "skewfit/columns.hpp"

namespace skewfit {
namespace {

// '.' expands to the columns other than the index and the clusters.
Formula parse_series_formula(const std::string& text, const SeriesOptions& options,
                             std::span<const std::string> available) {
  std::vector<std::string> taken;
  if (!options.index.empty())
    taken.push_back(available[require_name_index("column", options.index, available)]);
  return Formula::parse(text, available, columns_in(options.cluster, available, std::move(taken)));
}

std::vector<std::string> list_series_columns(const Formula& formula, const SeriesOptions& options) {
  std::vector<std::string> names = formula.list_columns();
  if (!options.index.empty()) append_unique_names({options.index}, names);
  return names;
}

}  // namespace

SeriesRows::SeriesRows(const Table& data, const std::string& text, const SeriesOptions& options)
    : formula(parse_series_formula(text, options, data.names())),
      model_frame(build_model_frame(data, list_series_columns(formula, options),
                                    list_series_values(formula, options.index), options,
                                    MissingValuePolicy::reject)) {
  check_series_rows(model_frame.rows, options);
  if (!options.index.empty() || has_date_labels(data)) return;
  check_date_column_order(
      options.subset.empty() ? data : data.take(rows_in_subset(data, options.subset)),
      RequiredOrder::increasing);
}

void check_series_rows(const Table& rows, const SeriesOptions& options) {
  const bool may_skip_rows =
      options.subset.empty() || !options.index.empty() || has_date_labels(rows);
  for (std::size_t row = 1; !may_skip_rows && row < rows.rows(); ++row) {
    if (rows.row_number(row) == rows.row_number(row - 1) + 1) continue;
    throw_input_error(
        "the subset '{}' leaves a gap at row {}, and a series cannot have one; if the rows that "
        "it keeps are a whole series, name their index",
        options.subset, rows.row_number(row - 1) + 1);
  }
  check_series_index(rows, options.index);
}

std::vector<std::string> columns_for(const std::string& formula, const SeriesOptions& options,
                                     std::span<const std::string> available) {
  return list_all_columns(
      list_series_columns(parse_series_formula(formula, options, available), options), {formula},
      options, available);
}

}  // namespace skewfit
