#pragma once

#include <span>
#include <string>

#include "api/row_matching.hpp"
#include "inference/result_state.hpp"

// The rows of a table that is given to an existing result.
namespace skewfit {

/// Records that the held rows are not in their fitted order, and drops the tables that are.
void set_fitted_order(std::optional<Array<std::size_t>> order, Result::State& state);

/// Whether `available` has every column that the expression `text` reads.
bool can_evaluate(const std::string& text, std::span<const std::string> available);

/// Whether the fit has the column `name` only for its clusters, as the model does not read it.
bool is_cluster_column(const Result::State& state, const std::string& name);

/// The first of the fit's columns that `data` lacks. Columns read only as clusters do not count.
std::optional<std::string> find_absent_column(const Result::State& state, const Table& data);

/// `data` with its columns converted to the types that were fitted.
Table conform_data(const Result::State& state, const Table& data);

/// The rows of `data` that the model can describe, by the rules of the fit. A subset applies only
/// if `data` has its columns and a row in it: otherwise these are rows that the subset held out.
RowIndices select_model_rows(const Result::State& state, const Table& data);

/// The index in `data` of the row number of each of `rows`. Nothing if one is not there.
std::optional<RowIndices> match_row_numbers(const Table& rows, const Table& data);

}  // namespace skewfit
