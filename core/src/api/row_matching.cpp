#include "api/row_matching.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>

#include "base/interrupt.hpp"
#include "inference/cell_keys.hpp"

namespace skewfit {
namespace {

// Writers of CSV keep at least 15 significant digits, and fast parsers lose up to 3 more.
constexpr double rounding_tolerance = 1e-11;

// Whole numbers are exempt from the tolerance, because they may be identifiers.
bool differ_by_rounding(double a, double b) {
  const bool are_whole = a == std::trunc(a) && b == std::trunc(b);
  return !are_whole && std::abs(a - b) <= rounding_tolerance * std::min(std::abs(a), std::abs(b));
}

// A lexicographic order of the rows that is the same for any storage of the same values. Keys of
// numbers are monotone in magnitude, so rounding keeps the order too.
class RowOrder {
 public:
  explicit RowOrder(const Table& rows)
      : keys_(rows.columns().begin(), rows.columns().end()), row_count_(rows.rows()) {}

  std::strong_ordering compare_rows(std::size_t a, std::size_t b) const {
    for (const CellKeys& column : keys_) {
      const std::strong_ordering order = column.get_key(a) <=> column.get_key(b);
      if (std::is_neq(order)) return order;
    }
    return std::strong_ordering::equal;
  }

  RowIndices sort_rows() const {
    constexpr std::size_t comparisons_per_poll = 1 << 20;
    RowIndices indices = make_row_range(row_count_);
    std::size_t comparison_count = 0;
    std::ranges::stable_sort(indices, [&](std::size_t a, std::size_t b) {
      if (++comparison_count % comparisons_per_poll == 0) poll_interrupt();
      return std::is_lt(compare_rows(a, b));
    });
    return indices;
  }

 private:
  std::vector<CellKeys> keys_;
  std::size_t row_count_;
};

}  // namespace

RowIndices make_row_range(std::size_t row_count) {
  RowIndices indices(row_count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::optional<std::string> find_differing_column(const Table& expected, const Table& actual,
                                                 std::span<const std::size_t> indices) {
  for (const std::string& name : expected.names()) {
    const Column& first = expected[name];
    const Column& second = actual[name];
    const CellKeys first_keys(first);
    const CellKeys second_keys(second);
    const bool are_numeric =
        first.kind() == Column::Kind::numeric && second.kind() == Column::Kind::numeric;
    for (std::size_t row = 0; row < indices.size(); ++row) {
      if (first_keys.get_key(row) == second_keys.get_key(indices[row])) continue;
      if (!are_numeric || !differ_by_rounding(first.values()[row], second.values()[indices[row]])) {
        return name;
      }
    }
  }
  return std::nullopt;
}

std::optional<RowIndices> match_rows_by_content(const Table& expected, const Table& actual) {
  if (expected.rows() != actual.rows()) return std::nullopt;
  const RowIndices expected_order = RowOrder(expected).sort_rows();
  const RowIndices actual_order = RowOrder(actual.select(expected.names())).sort_rows();
  RowIndices indices(expected.rows());
  for (std::size_t rank = 0; rank < indices.size(); ++rank) {
    indices[expected_order[rank]] = actual_order[rank];
  }
  if (find_differing_column(expected, actual, indices)) return std::nullopt;
  return indices;
}

std::optional<std::size_t> find_ambiguous_row(const Table& rows, const Column& values) {
  const RowOrder order(rows);
  const RowIndices sorted = order.sort_rows();
  const CellKeys keys(values);
  const auto found = std::ranges::adjacent_find(sorted, [&](std::size_t a, std::size_t b) {
    return keys.get_key(a) != keys.get_key(b) && std::is_eq(order.compare_rows(a, b));
  });
  return found == sorted.end() ? std::nullopt : std::optional(*found);
}

}  // namespace skewfit
