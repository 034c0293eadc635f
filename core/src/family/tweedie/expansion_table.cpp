#include "family/tweedie/expansion_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "family/tweedie/parameters.hpp"

namespace skewfit::tweedie {

double compute_roughness(double power) { return std::max(1.0, 0.1 / (power - 1)); }

bool should_use_density_tables(const KernelPlan& plan) {
  // A fit with a fixed power reuses the tables in every iteration.
  const double uses = plan.fixed_mask[power_index] ? 8 : 1;
  return uses * static_cast<double>(plan.row_count) >
         400 * compute_roughness(plan.shared[power_index]);
}

ExpansionTable::ExpansionTable(Function function, double power)
    : function_(std::move(function)),
      tables_{make_table(DerivativeOrder::value, power),
              make_table(DerivativeOrder::dispersion, power),
              make_table(DerivativeOrder::power, power)} {}

ChebyshevTable ExpansionTable::make_table(DerivativeOrder order, double power) const {
  return {[this, order](ConstSpan x, std::span<TileBuffer> columns) {
            evaluate(x, order, false, columns);
          },
          {.column_count = column_count(order), .tolerance = 2e-14 * compute_roughness(power)}};
}

void ExpansionTable::evaluate(ConstSpan x, DerivativeOrder order, bool use_table,
                              std::span<TileBuffer> columns) const {
  columns = columns.first(column_count(order));
  if (use_table) return tables_[static_cast<std::size_t>(order)].evaluate(x, columns);
  for (std::size_t row = 0; row < x.size(); ++row) {
    const Expansion f = std::isnan(x[row]) ? Expansion{} : function_(x[row], order);
    const std::array members{f.value, f.x, f.xx, f.p, f.xp, f.pp};
    for (std::size_t j = 0; j < columns.size(); ++j) columns[j][row] = members[j];
  }
}

}  // namespace skewfit::tweedie
