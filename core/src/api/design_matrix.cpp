#include "skewfit/design_matrix.hpp"

#include "api/model_frame.hpp"
#include "formula/column_types.hpp"
#include "inference/result_state.hpp"

namespace skewfit {
namespace {

Matrix expand_blocks(const Design& design) {
  Matrix values(design.row_count, design.names.size());
  for (const DesignBlock& block : design.blocks) {
    for (std::size_t row = 0; row < design.row_count; ++row) {
      const std::int32_t code = block.get_code(row);
      if (code != DesignBlock::no_column) values(row, block.columns[code]) = block.get_value(row);
    }
  }
  return values;
}

}  // namespace

std::vector<std::string> list_design_columns(const Result& result) {
  return result.state().estimator->list_design_columns();
}

DesignMatrix build_design_matrix(const Result& result, const Table& data) {
  const Result::State& state = result.state();
  const Estimator& estimator = *state.estimator;
  Table rows =
      conform_columns(data.select(estimator.list_design_columns()), state.selection.column_types);
  if (const auto indices = find_predictable_rows(estimator, rows).indices) {
    rows = rows.take(*indices);
  }
  const Design design = estimator.build_design(rows, state.fit.get_values());

  DesignMatrix matrix{.values = expand_blocks(design),
                      .column_names = design.names,
                      .term_indices = design.term_indices};
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    matrix.row_numbers.push_back(rows.row_number(row));
  }
  const std::string main_parameter = estimator.describe_model().primary_parameter;
  for (const ParameterEstimate& estimate : state.fit.estimates) {
    if (estimate.parameter == main_parameter) matrix.estimate_names.push_back(estimate.name);
  }
  return matrix;
}

}  // namespace skewfit
