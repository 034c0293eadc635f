// Attaches rows to an existing result, and verifies them against the fitted rows.
#include "api/fitted_rows.hpp"

#include <algorithm>
#include <cmath>

#include "api/row_identity.hpp"
#include "api/series/series_rows.hpp"
#include "base/input_error.hpp"
#include "formula/column_types.hpp"
#include "models/series/series_estimator.hpp"
#include "skewfit/columns.hpp"

namespace skewfit {
namespace {

using State = Result::State;

constexpr const char* window_note =
    "Forecasts start from the last of the rows given to with_data, which are not the fitted rows.";

const SeriesEstimator* get_series_model(const State& state) {
  return dynamic_cast<const SeriesEstimator*>(state.estimator.get());
}

// The fit's columns and those of later clusters, as far as they are available.
std::vector<std::string> list_held_columns(const State& state,
                                           std::span<const std::string> available) {
  std::vector<std::string> names = state.selection.columns;
  std::erase_if(names, [&](const auto& name) { return std::ranges::count(available, name) == 0; });
  for (const std::string& cluster : state.errors.cluster) {
    if (can_evaluate(cluster, available)) names = columns_in({&cluster, 1}, available, names);
  }
  return names;
}

// The rows of `data` that have `values`, and a count and an exposure above 0.
RowIndices filter_rows(const State& state, const Table& data, const RequiredValues& values) {
  if (data.rows() == 0) throw_input_error("the data have no rows");
  const std::string& subset = state.selection.subset;
  RowFilter filter(data, list_held_columns(state, data.names()));
  if (can_evaluate(subset, data.names()) && !rows_in_subset(data, subset).empty()) {
    filter.apply_subset(subset);
  }
  filter.require_values(
      values, get_series_model(state) ? MissingValuePolicy::reject : MissingValuePolicy::drop);
  RowIndices indices = filter.list_kept_rows().value_or(make_row_range(data.rows()));
  const auto usable = state.estimator->find_usable_rows(filter.take_rows().rows);
  if (!usable) return indices;
  for (std::size_t i = 0; i < usable->size(); ++i) indices[i] = indices[(*usable)[i]];
  indices.resize(usable->size());
  return indices;
}

// The fit also dropped the rows that lack a cluster and, in release 0.2.0, those with any missing
// cell outside the optional columns.
RowIndices filter_rows_as_fitted(const State& state, const Table& data, RequiredValues values) {
  for (const std::string& cluster : state.errors.cluster) {
    if (can_evaluate(cluster, data.names()))
      values.push_back({Expression::parse(cluster, data.names())});
  }
  RowIndices indices = filter_rows(state, data, values);
  for (const std::string& name : state.selection.columns) {
    if (!data.has(name) || std::ranges::count(state.selection.optional_columns, name) > 0) continue;
    std::erase_if(indices, std::bind_front(&Column::is_missing, &data[name]));
  }
  return indices;
}

// The positions in `indices` in the order in which `order`, a permutation, lists their values.
RowIndices restrict_order(std::span<const std::size_t> order, const RowIndices& indices,
                          std::size_t row_count) {
  RowIndices ranks(row_count, row_count);
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    if (order.size() != row_count || order[rank] >= row_count || ranks[order[rank]] < row_count) {
      throw_input_error("order must be a permutation of the {} rows of the data", row_count);
    }
    ranks[order[rank]] = rank;
  }
  RowIndices positions = make_row_range(indices.size());
  std::ranges::sort(positions, {}, [&](std::size_t i) { return ranks[indices[i]]; });
  return positions;
}

RowIndices sort_by_column(const Column& column) {
  RowIndices order = make_row_range(column.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t row) {
    return column.is_factor() ? column.codes()[row] : column.values()[row];
  });
  return order;
}

// How some rows relate to the fitted rows, and the indices that restore the fitted order.
struct Alignment {
  RowMatch match = RowMatch::different;
  std::optional<RowIndices> order;
};

// A result that holds its rows compares them cell by cell.
Alignment align_with_held_rows(const State& state, const Table& rows,
                               std::vector<RowIndices> candidates) {
  Table fitted = state.rows->select(state.selection.columns);
  if (!state.fitted_order->empty()) fitted = fitted.take(*state.fitted_order);
  if (!find_differing_column(fitted, rows, make_row_range(rows.rows()))) {
    return {RowMatch::identical};
  }
  for (RowIndices& order : candidates) {
    if (!find_differing_column(fitted, rows, order)) return {RowMatch::reordered, std::move(order)};
  }
  std::optional<RowIndices> order = match_rows_by_content(fitted, rows);
  if (!order) return {};
  // In a series the order is part of the content, so only an index may restore it.
  return {RowMatch::reordered, get_series_model(state) ? std::nullopt : std::move(order)};
}

Alignment align_rows(const State& state, const Table& rows, std::vector<RowIndices> candidates) {
  const auto is_given = [&](const std::string& name) { return rows.has(name); };
  if (rows.rows() != state.selection.rows ||
      !std::ranges::all_of(state.selection.columns, is_given)) {
    return {};
  }
  if (state.rows && state.fitted_order) {
    return align_with_held_rows(state, rows, std::move(candidates));
  }
  const RowMatch match = match_fitted_rows(state, rows);
  if (match == RowMatch::identical) return {match};
  for (RowIndices& order : candidates) {
    if (match_fitted_rows(state, rows.take(order)) == RowMatch::identical) {
      return {RowMatch::reordered, std::move(order)};
    }
  }
  return {match};
}

[[noreturn]] void throw_different_rows(const State& state, const Table& rows) {
  constexpr const char* hint = "to apply the model to other rows, use predict or balance";
  for (const std::string& name : state.selection.columns) {
    if (!rows.has(name))
      throw_input_error("the fit used the column '{}', which the data lack", name);
  }
  if (rows.rows() != state.selection.rows) {
    throw_input_error("the model was fitted to {} rows, but these data give {}; {}",
                      state.selection.rows, rows.rows(), hint);
  }
  const Fingerprint actual = compute_fingerprint(rows.select(state.selection.columns));
  std::vector<std::string> differing;
  for (const ColumnFingerprint& column : get_fingerprint(state).value_or(actual).columns) {
    if (actual.find_column(column.name)->multiset_hash != column.multiset_hash) {
      differing.push_back(column.name);
    }
  }
  throw_input_error("these are not the rows that the model was fitted to: {}; {}",
                    differing.empty()
                        ? "they do not reproduce the fit"
                        : fmt::format("the values of {} differ", format_quoted_list(differing)),
                    hint);
}

// A copy of `original` that holds no rows, and still identifies the fitted ones.
std::shared_ptr<State> copy_without_rows(const State& original) {
  auto state = std::make_shared<State>(original);
  state->selection.fingerprint = get_fingerprint(original);
  state->rows.reset();
  state->window.reset();
  state->fitted_order.emplace();
  std::erase(state->fit.notes, window_note);
  return state;
}

Result attach_window(const Result& result, const Table& rows) {
  const SeriesEstimator& model =
      *get_series_model(require_usable_state(result, "forecast from other rows"));
  SeriesOptions options;
  options.index = model.index();
  options.subset = result.subset();
  check_series_rows(rows, options);
  const std::shared_ptr<State> state = copy_without_rows(result.state());
  state->window = rows.owned();
  state->fit.notes.emplace_back(window_note);
  model.set_forecast_origin(rows, state->fit);
  return Result(state);
}

// `candidates` are permutations of `rows` that may restore the fitted order.
Result attach_rows(const Result& result, const Table& rows, std::vector<RowIndices> candidates) {
  const SeriesEstimator* series = get_series_model(result.state());
  if (series && !series->index().empty())
    candidates.push_back(sort_by_column(rows[series->index()]));
  Alignment alignment = align_rows(result.state(), rows, std::move(candidates));
  if (alignment.match == RowMatch::different) {
    if (series) return attach_window(result, rows);
    throw_different_rows(result.state(), rows);
  }

  const std::shared_ptr<State> state = copy_without_rows(result.state());
  if (alignment.match == RowMatch::identical) {
    state->rows = rows.owned();
  } else if (series || state->errors.se == "newey-west") {
    if (!alignment.order) {
      throw_input_error(
          "these are the fitted rows in another order, and {} depends on the row order; sort the "
          "data as they were for the fit",
          series ? "a series" : "se = 'newey-west'");
    }
    state->rows = rows.take(*alignment.order).owned();
  } else {
    state->rows = rows.owned();
    set_fitted_order(std::move(alignment.order), *state);
  }
  // The model may have been saved with the origin of another window.
  if (series && is_usable(result.status())) series->set_forecast_origin(*state->rows, state->fit);
  return Result(state);
}

}  // namespace

void set_fitted_order(std::optional<Array<std::size_t>> order, State& state) {
  state.fitted_order = std::move(order);
  std::erase_if(state.fit.tables, [&](const auto& table) {
    return std::ranges::count(state.fit.row_table_names, table.first) > 0;
  });
}

bool can_evaluate(const std::string& text, std::span<const std::string> available) try {
  if (text.empty()) return false;
  Expression::parse(text, available);
  return true;
} catch (const InputError&) {
  return false;
}

bool is_cluster_column(const State& state, const std::string& name) {
  return std::ranges::none_of(state.estimator->list_required_values(), [&](const auto& value) {
    return std::ranges::count(value.expression.list_columns(), name) > 0;
  });
}

std::optional<std::string> find_absent_column(const State& state, const Table& data) {
  for (const std::string& name : state.selection.columns) {
    if (!data.has(name) && !is_cluster_column(state, name)) return name;
  }
  return std::nullopt;
}

Table conform_data(const State& state, const Table& data) {
  return conform_columns(data, state.selection.column_types);
}

RowIndices select_model_rows(const State& state, const Table& data) {
  if (const std::optional<std::string> name = find_absent_column(state, data)) {
    throw_input_error("the model needs the column '{}', which the data lack", *name);
  }
  const RequiredValues values = state.estimator->list_required_values();
  RowIndices indices = filter_rows(state, data, values);
  if (indices.size() <= state.selection.rows || get_series_model(state)) return indices;
  RowIndices as_fitted = filter_rows_as_fitted(state, data, values);
  return as_fitted.size() == state.selection.rows ? as_fitted : indices;
}

std::optional<RowIndices> match_row_numbers(const Table& rows, const Table& data) {
  const std::size_t absent = data.rows();
  RowIndices index_by_number;
  for (std::size_t i = 0; i < data.rows(); ++i) {
    const std::size_t number = data.row_number(i);
    if (number >= index_by_number.size()) index_by_number.resize(number + 1, absent);
    index_by_number[number] = i;
  }
  RowIndices indices(rows.rows());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::size_t number = rows.row_number(i);
    if (number >= index_by_number.size() || index_by_number[number] == absent) return std::nullopt;
    indices[i] = index_by_number[number];
  }
  return indices;
}

bool Result::is_series() const { return !state_->estimator->has_independent_rows(); }

const std::vector<std::string>& Result::columns() const { return state_->selection.columns; }

const std::string& Result::subset() const { return state_->selection.subset; }

std::vector<std::string> Result::columns_for_data(std::span<const std::string> available) const {
  std::vector<std::string> names = list_held_columns(*state_, available);
  return can_evaluate(subset(), available) ? columns_in({&subset(), 1}, available, names) : names;
}

Result Result::with_rows(const Table& rows) const {
  return attach_rows(*this, conform_data(*state_, rows), {});
}

Result Result::with_data(const Table& data, std::span<const std::size_t> order) const {
  const Table conformed = conform_data(*state_, data);
  const RowIndices indices = select_model_rows(*state_, conformed);
  std::vector<RowIndices> candidates;
  if (!order.empty()) candidates.push_back(restrict_order(order, indices, data.rows()));
  const Table used = conformed.select(list_held_columns(*state_, data.names()));
  return attach_rows(*this, indices.size() == used.rows() ? used : used.take(indices),
                     std::move(candidates));
}

}  // namespace skewfit
