#include "api/partitions/pilot.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/input_error.hpp"
#include "base/random.hpp"
#include "formula/levels.hpp"
#include "formula/terms.hpp"
#include "simd/arrays.hpp"

namespace skewfit::partitions {
namespace {

using notation::Variable;

// The column of pilot weights. It is 0 on a row that is included only as a required row.
constexpr const char* weight_column = "(rows stood for)";
constexpr std::size_t extreme_response_count = 32;
// Enough rows to estimate a location and a scale for each level.
constexpr std::size_t rows_per_cell = 8;

std::vector<notation::Terms> list_terms(const RegressionFormulas& formulas) {
  std::vector<notation::Terms> all;
  for (const std::optional<Formula>& formula : formulas.formulas) {
    if (!formula) continue;
    const std::vector<std::string> columns = formula->list_columns();
    const notation::Scope scope(formula->get_text(), columns);
    if (auto right = notation::parse_sides(formula->get_text()).right) {
      all.push_back(notation::expand_terms(*right, scope, nullptr, columns, {}));
    }
  }
  return all;
}

class RequiredRows {
 public:
  RequiredRows(const RegressionFormulas& formulas, const Table& rows)
      : rows_(rows), y_(formulas.reader.read_response_values(rows)), is_marked_(rows.rows()) {
    mark_extreme_responses(std::less());
    mark_extreme_responses(std::greater());
    for (const auto& [option, expression] : formulas.reader.list_given_options()) {
      mark_extremes(expression.evaluate(rows).values());
    }
    for (const notation::Terms& terms : list_terms(formulas)) mark_terms(terms);
  }

  // The required rows, and the rows whose weight is not 0.
  Table take_with_weighted_rows(const Table& rows, ConstSpan weights) const {
    std::vector<std::size_t> kept;
    Vector kept_weights;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0 && !is_marked_[row]) continue;
      kept.push_back(row);
      kept_weights.push_back(weights[row]);
    }
    return rows.take(kept).add(weight_column, std::move(kept_weights));
  }

 private:
  template <class Order>
  void mark_extreme_responses(Order order) {
    Vector extremes(std::min(extreme_response_count, y_.size()));
    std::partial_sort_copy(y_.begin(), y_.end(), extremes.begin(), extremes.end(), order);
    for (std::size_t row = 0; row < y_.size(); ++row) {
      if (order(y_[row], extremes.back())) is_marked_[row] = true;
    }
    is_marked_[std::ranges::find(y_, extremes.back()) - y_.begin()] = true;
  }

  void mark_extremes(ConstSpan values) {
    if (values.empty()) return;
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    is_marked_[low - values.begin()] = is_marked_[high - values.begin()] = true;
  }

  void mark_terms(const notation::Terms& terms) {
    std::vector<Column> inputs;
    for (const Variable& variable : terms.variables) {
      const Column input = variable.input.evaluate(rows_);
      const bool has_levels = variable.form == Variable::Form::factor || input.is_factor() ||
                              input.kind() == Column::Kind::logical;
      inputs.push_back(has_levels ? notation::as_factor(input, variable.name) : input);
      mark_extremes(inputs.back().values());
    }
    for (const notation::Term& term : terms.terms) {
      std::vector<std::uint64_t> cells;
      for (const std::size_t v : term) {
        const Array<std::int32_t>& codes = inputs[v].codes();
        if (!codes.empty()) cells.resize(codes.size());
        for (std::size_t row = 0; row < codes.size(); ++row) {
          cells[row] = cells[row] * (inputs[v].levels().size() + 1) + (codes[row] + 1);
        }
      }
      mark_cells(cells);
    }
  }

  // Each cell's minimum and maximum response are kept, so a cell is all zeros in the pilot sample
  // only if it is in the data.
  void mark_cells(std::span<const std::uint64_t> cells) {
    struct CellSummary {
      std::size_t lowest;
      std::size_t highest;
      std::size_t rows = 0;
    };
    std::unordered_map<std::uint64_t, CellSummary> seen;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      CellSummary& cell = seen.try_emplace(cells[row], CellSummary{row, row}).first->second;
      if (++cell.rows <= rows_per_cell) is_marked_[row] = true;
      if (y_[row] < y_[cell.lowest]) cell.lowest = row;
      if (y_[row] > y_[cell.highest]) cell.highest = row;
    }
    for (const auto& [key, cell] : seen) is_marked_[cell.lowest] = is_marked_[cell.highest] = true;
  }

  const Table& rows_;
  Array<double> y_;
  std::vector<bool> is_marked_;
};

Column concatenate_factors(std::span<const Table> tables, const std::string& name) {
  const Array<std::string>& first = tables.front()[name].levels();
  const bool has_equal_levels = std::ranges::all_of(
      tables, [&](const Table& table) { return std::ranges::equal(table[name].levels(), first); });
  std::vector<std::int32_t> codes;
  std::vector<std::string> levels;
  for (const Table& table : tables) {
    const Column& column = table[name];
    const auto start = static_cast<std::int32_t>(has_equal_levels ? 0 : levels.size());
    for (const std::int32_t code : column.codes()) {
      codes.push_back(code == Column::missing_code ? code : start + code);
    }
    if (has_equal_levels && !levels.empty()) continue;
    levels.insert(levels.end(), column.levels().begin(), column.levels().end());
  }
  return has_equal_levels ? Column::factor(std::move(codes), std::move(levels))
                          : Column::text(std::move(codes), std::move(levels));
}

Column concatenate_columns(std::span<const Table> tables, const std::string& name) {
  const Column::Kind kind = tables.front()[name].kind();
  const DateUnit date_unit = tables.front()[name].date_unit();
  Vector values;
  std::vector<std::int32_t> utc_offsets;
  for (const Table& table : tables) {
    const Column& column = table[name];
    if (column.kind() != kind || column.date_unit() != date_unit) {
      throw_input_error(
          "'{}' must be of one kind in every partition: numeric, logical, text or date (for dates "
          "as text, set date_order)",
          name);
    }
    if (!column.utc_offsets().empty()) {
      utc_offsets.resize(values.size());
      utc_offsets.insert(utc_offsets.end(), column.utc_offsets().begin(),
                         column.utc_offsets().end());
    }
    values.insert(values.end(), column.values().begin(), column.values().end());
  }
  if (kind == Column::Kind::factor) return concatenate_factors(tables, name);
  if (kind == Column::Kind::date) {
    if (!utc_offsets.empty()) utc_offsets.resize(values.size());
    return Column::date(std::move(values), date_unit, std::move(utc_offsets));
  }
  return kind == Column::Kind::logical ? Column::logical(std::move(values))
                                       : Column::numeric(std::move(values));
}

}  // namespace

void check_terms(const RegressionFormulas& formulas) {
  for (const notation::Terms& terms : list_terms(formulas)) {
    for (const Variable& variable : terms.variables) {
      const bool has_knots = variable.boundary && variable.knots.size() + 1 == variable.width;
      if (variable.form == Variable::Form::polynomial ||
          (variable.form == Variable::Form::spline && !has_knots)) {
        throw_input_error(
            "'{}' computes its basis from all the rows at once, so it cannot be fitted over "
            "partitions; give poly() raw = TRUE, and ns() its knots and Boundary.knots",
            variable.name);
      }
    }
  }
}

Table draw_pilot(const RegressionFormulas& formulas, const Table& rows, std::size_t size) {
  Vector weights(rows.rows());
  const std::size_t stride = (weights.size() + size - 1) / size;
  for (std::size_t first = 0; first < weights.size(); first += stride) {
    const std::size_t length = std::min(stride, weights.size() - first);
    weights[first + RandomStream({}, first).draw_index(length)] = static_cast<double>(length);
  }
  return RequiredRows(formulas, rows).take_with_weighted_rows(rows, weights);
}

Table merge_pilots(const RegressionFormulas& formulas, std::span<const Table> partition_pilots) {
  const Table all = concatenate_tables(partition_pilots);
  return RequiredRows(formulas, all)
      .take_with_weighted_rows(all.select(formulas.list_columns()), all[weight_column].values());
}

Table make_pilot_rows(const Table& rows, std::span<const std::size_t> chosen) {
  return rows.take(chosen).add(weight_column, Vector(chosen.size()));
}

Table concatenate_tables(std::span<const Table> tables) {
  Table all;
  for (const std::string& name : tables.front().names()) {
    all.add(name, concatenate_columns(tables, name));
  }
  return all;
}

Vector compute_pilot_counts(const RegressionFormulas& formulas, const Table& pilot,
                            double observations) {
  Vector counts;
  for (const double rows : pilot[weight_column].values()) counts.push_back(std::max(rows, 1.0));
  if (const Array<double> own = formulas.reader.evaluate_counts(pilot); !own.empty()) {
    arrays::multiply(counts, own, counts);
  }
  arrays::standardise(counts, 0, observations / arrays::sum(counts), counts);
  return counts;
}

}  // namespace skewfit::partitions
