#include "inference/meat.hpp"

#include <algorithm>

#include "base/interrupt.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

double compute_bartlett_weight(std::size_t lag, std::size_t lags) {
  return 1 - static_cast<double>(lag) / static_cast<double>(lags + 1);
}

// For each row, the weighted sum of the scores of all rows, times the row's own count.
Vector sum_dependent_scores(ConstSpan score, ConstSpan counts,
                            const std::vector<Dependence>& dependence) {
  const std::size_t n = score.size();
  Vector sums(n);
  for (const Dependence& term : dependence) {
    if (term.group.empty()) {
      arrays::add_multiple(term.factor, score, sums);
      for (std::size_t lag = 1; lag <= term.lags && lag < n; ++lag) {
        poll_interrupt();
        const double weight = term.factor * compute_bartlett_weight(lag, term.lags);
        arrays::add_multiple(weight, score.first(n - lag), MutableSpan(sums).subspan(lag));
        arrays::add_multiple(weight, score.subspan(lag), MutableSpan(sums).first(n - lag));
      }
      continue;
    }
    Vector totals(term.groups);
    for (std::size_t i = 0; i < n; ++i) {
      totals[term.group[i]] += counts.empty() ? score[i] : counts[i] * score[i];
    }
    for (std::size_t i = 0; i < n; ++i) sums[i] += term.factor * totals[term.group[i]];
  }
  if (!counts.empty()) arrays::multiply(sums, counts, sums);
  return sums;
}

void add_level_pair(std::int32_t a, std::int32_t b, double product, Meat& meat) {
  if (a < 0 || b < 0) return;
  if (a == b) {
    meat.diagonal[a] += product;
  } else if (meat.levels.rows() > 0) {
    meat.levels(a, b) += product;
  }
}

void add_neighbouring_levels(const RowScores& scores, const Dependence& term, Meat& meat) {
  const std::size_t n = scores.level.size();
  for (std::size_t i = 0; i < n; ++i) {
    const double weighted_score =
        term.factor * scores.level_score[i] * (scores.counts.empty() ? 1 : scores.counts[i]);
    for (std::size_t j = i - std::min(i, term.lags); j < n && j <= i + term.lags; ++j) {
      const double weight = compute_bartlett_weight(i > j ? i - j : j - i, term.lags);
      add_level_pair(scores.level[i], scores.level[j],
                     weight * weighted_score * scores.level_score[j], meat);
    }
  }
}

void add_grouped_levels(const RowScores& scores, const Dependence& term, Meat& meat) {
  struct Cell {
    std::int32_t group;
    std::int32_t level;
    double total;
  };
  std::vector<Cell> rows;
  for (std::size_t i = 0; i < scores.level.size(); ++i) {
    const double count = scores.counts.empty() ? 1 : scores.counts[i];
    rows.push_back({term.group[i], scores.level[i], count * scores.level_score[i]});
  }
  const auto key = [](const Cell& cell) { return std::pair(cell.group, cell.level); };
  std::ranges::stable_sort(rows, {}, key);
  std::vector<Cell> cells;
  for (const Cell& row : rows) {
    if (cells.empty() || key(cells.back()) != key(row)) cells.push_back({row.group, row.level, 0});
    cells.back().total += row.total;
  }

  for (std::size_t a = 0; a < cells.size(); ++a) {
    if (meat.levels.rows() > 0) poll_interrupt();
    add_level_pair(cells[a].level, cells[a].level, term.factor * square(cells[a].total), meat);
    for (std::size_t b = a + 1;
         meat.levels.rows() > 0 && b < cells.size() && cells[b].group == cells[a].group; ++b) {
      const double product = term.factor * cells[a].total * cells[b].total;
      add_level_pair(cells[a].level, cells[b].level, product, meat);
      add_level_pair(cells[b].level, cells[a].level, product, meat);
    }
  }
}

}  // namespace

Meat compute_meat(const RowScores& scores, std::size_t levels,
                  const std::vector<Dependence>& dependence, bool all_pairs) {
  const std::size_t head = scores.dense_scores.size();
  Meat meat{Matrix(head, head), Matrix(levels, head), Vector(levels),
            all_pairs ? Matrix(levels, levels) : Matrix()};
  for (std::size_t j = 0; j < head; ++j) {
    poll_interrupt();
    const Vector sums = sum_dependent_scores(scores.dense_scores[j], scores.counts, dependence);
    for (std::size_t i = 0; i <= j; ++i) {
      meat.head(i, j) = meat.head(j, i) = arrays::dot(scores.dense_scores[i], sums);
    }
    for (std::size_t row = 0; row < scores.level.size(); ++row) {
      if (scores.level[row] < 0) continue;
      meat.cross(scores.level[row], j) += scores.level_score[row] * sums[row];
    }
  }
  for (const Dependence& term : dependence) {
    if (term.group.empty()) {
      add_neighbouring_levels(scores, term, meat);
    } else {
      add_grouped_levels(scores, term, meat);
    }
  }
  return meat;
}

}  // namespace skewfit
