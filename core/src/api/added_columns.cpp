// Columns that are added to the rows of a result, to cluster or to group by.
#include <algorithm>

#include "api/fitted_rows.hpp"
#include "base/input_error.hpp"
#include "formula/column_types.hpp"
#include "skewfit/columns.hpp"
#include "skewfit/inference.hpp"

namespace skewfit {
namespace {

using State = Result::State;

// Pairs the fitted rows with those of `data`, and verifies the pairs on the columns they share.
class RowPairing {
 public:
  RowPairing(const State& state, const Table& fitted, const Table& data,
             std::vector<std::string> added_names)
      : state_(state), data_(data), added_names_(std::move(added_names)) {
    std::vector<std::string> shared = state.selection.columns;
    std::erase_if(shared, [&](const std::string& name) {
      return !data.has(name) || std::ranges::count(added_names_, name) > 0;
    });
    fitted_ = fitted.select(shared);
  }

  RowIndices pair_rows(std::span<const std::size_t> positions) const {
    check_row_count();
    std::optional<std::string> differing;
    for (RowIndices& indices : list_candidates(positions)) {
      differing = find_differing_column(fitted_, data_, indices);
      if (!differing) return std::move(indices);
    }
    if (std::optional<RowIndices> indices = pair_by_content()) return std::move(*indices);
    throw_input_error("these are not the rows that the model was given{}",
                      differing ? fmt::format(": the values of '{}' differ", *differing) : "");
  }

 private:
  void check_row_count() const {
    const RowSelection& selection = state_.selection;
    const std::size_t given_count =
        selection.rows + selection.outside_subset + selection.missing + selection.unusable;
    if (data_.rows() == given_count || data_.rows() == selection.rows) return;
    // Rows that the fit left out need not be there, if the others can be verified.
    if (list_usable_rows().size() == selection.rows) return;
    throw_input_error("the model was given {} rows, but these data have {}", given_count,
                      data_.rows());
  }

  RowIndices list_usable_rows() const {
    const bool is_filtered = data_.rows() == fitted_.rows();
    return is_filtered || find_absent_column(state_, data_) ? make_row_range(data_.rows())
                                                            : select_model_rows(state_, data_);
  }

  std::vector<RowIndices> list_candidates(std::span<const std::size_t> positions) const {
    std::vector<RowIndices> candidates;
    if (!positions.empty()) {
      if (positions.size() != fitted_.rows() || std::ranges::max(positions) >= data_.rows()) {
        throw_input_error("positions must have an index below {} for each of the {} fitted rows",
                          data_.rows(), fitted_.rows());
      }
      candidates.emplace_back(positions.begin(), positions.end());
    }
    if (auto indices = match_row_numbers(fitted_, data_)) candidates.push_back(std::move(*indices));
    if (data_.rows() == fitted_.rows()) candidates.push_back(make_row_range(data_.rows()));
    return candidates;
  }

  std::optional<RowIndices> pair_by_content() const {
    const RowIndices usable = list_usable_rows();
    std::optional<RowIndices> indices = match_rows_by_content(fitted_, data_.take(usable));
    if (!indices) return std::nullopt;
    for (std::size_t& index : *indices) index = usable[index];
    for (const std::string& name : added_names_) {
      if (const auto row = find_ambiguous_row(fitted_, data_[name].take(*indices))) {
        throw_input_error(
            "the rows are in another order than they were fitted in, and fitted row {} equals "
            "another that has a different '{}', so they cannot be paired; keep the order or the "
            "row labels of the fit, or call with_data on these data first",
            fitted_.row_number(*row), name);
      }
    }
    return indices;
  }

  const State& state_;
  const Table& data_;
  std::vector<std::string> added_names_;
  Table fitted_;  // in the shared columns
};

}  // namespace

Result with_columns(const Result& result, const Table& data,
                    std::span<const std::string> expressions,
                    std::span<const std::size_t> positions) {
  if (!result.has_rows()) return with_columns(result.with_data(data), data, expressions);
  const std::vector<std::string>& model_columns = result.columns();
  // A column that the model reads is verified. Any other replaces the held column of the same name.
  std::vector<std::string> names = columns_in(expressions, data.names());
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(model_columns, name) > 0 && !is_cluster_column(result.state(), name);
  });
  auto state = std::make_shared<State>(result.state());
  std::optional<Table>& types = state->selection.column_types;
  const Table added_types = extract_column_types(data.select(names));
  for (const std::string& name : names) {
    if (types && types->has(name)) types->replace(name, added_types[name]);
  }
  const Table conformed = conform_data(*state, data);
  const RowIndices indices =
      RowPairing(*state, result.data(), conformed, names).pair_rows(positions);

  for (const std::string& name : names) {
    Column column = conformed[name].take(indices).owned();
    if (state->rows->has(name)) {
      state->rows->replace(name, std::move(column));
    } else {
      state->rows->add(name, std::move(column));
    }
    if (std::ranges::count(model_columns, name) > 0) state->selection.fingerprint.reset();
  }
  return Result(std::move(state));
}

}  // namespace skewfit
