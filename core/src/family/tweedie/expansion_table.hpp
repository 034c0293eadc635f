#pragma once

#include <array>
#include <functional>
#include <span>

#include "family/kernel.hpp"
#include "family/tweedie/expansion.hpp"
#include "numeric/chebyshev_table.hpp"

namespace skewfit::tweedie {

/// How many members of an Expansion an order needs, from the first.
constexpr std::size_t column_count(DerivativeOrder order) {
  return order == DerivativeOrder::value ? 1 : (order == DerivativeOrder::dispersion ? 3 : 6);
}

/// Near p = 1 the density has a mode for each number of jumps. Its tables need about this many
/// times more pieces, and the rounding of an argument counts that much more.
double compute_roughness(double power);

/// True if a density's tables cost less to build than they are likely to save.
bool should_use_density_tables(const KernelPlan& plan);

/// A costly function of one variable at a given power, with a table for each order.
class ExpansionTable {
 public:
  using Function = std::function<Expansion(double x, DerivativeOrder order)>;

  ExpansionTable(Function function, double power);

  /// Writes the members of the Expansion as columns, with zeros where x is NaN.
  void evaluate(ConstSpan x, DerivativeOrder order, bool use_table,
                std::span<TileBuffer> columns) const;

 private:
  ChebyshevTable make_table(DerivativeOrder order, double power) const;

  Function function_;
  std::array<ChebyshevTable, 3> tables_;
};

}  // namespace skewfit::tweedie
