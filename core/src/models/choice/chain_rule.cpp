#include "models/choice/chain_rule.hpp"

#define SKEWFIT_DISPATCHED_FILE "models/choice/chain_rule.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

SKEWFIT_INLINE void add(const Lanes& x, TileBuffer& to, std::size_t i) {
  store(load(to.data() + i) + x, to.data() + i);
}

SKEWFIT_INLINE Lanes load_partial(const Argument& argument, std::size_t variable, std::size_t i) {
  return argument.tile != nullptr ? load(argument.tile->gradient[variable].data() + i) : 1;
}

// The terms that have the outer function's slope in one argument.
void add_first_order_terms(const TileBuffer& slope, const Argument& a, std::size_t rows,
                           const TermDerivatives& sum) {
  for (std::size_t j = 0; j < a.size; ++j) {
    for (std::size_t i = 0; i < rows; i += Lanes::size) {
      add(load(slope.data() + i) * load_partial(a, j, i), sum.gradient[a.first + j], i);
    }
    for (std::size_t k = 0; k <= j && a.tile != nullptr; ++k) {
      const TileBuffer& inner = a.tile->hessian[packed_index(j, k)];
      TileBuffer& to = sum.hessian[packed_index(a.first + j, a.first + k)];
      for (std::size_t i = 0; i < rows; i += Lanes::size) {
        add(load(slope.data() + i) * load(inner.data() + i), to, i);
      }
    }
  }
}

// The terms that have its second derivative in two arguments, in the lower triangle.
void add_second_order_terms(const TileBuffer& curvature, const Argument& a, const Argument& b,
                            std::size_t rows, const TermDerivatives& sum) {
  for (std::size_t j = 0; j < a.size; ++j) {
    for (std::size_t k = 0; k < b.size && b.first + k <= a.first + j; ++k) {
      TileBuffer& to = sum.hessian[packed_index(a.first + j, b.first + k)];
      for (std::size_t i = 0; i < rows; i += Lanes::size) {
        add(load(curvature.data() + i) * load_partial(a, j, i) * load_partial(b, k, i), to, i);
      }
    }
  }
}

}  // namespace

void add_composition(const Tile& outer, std::span<const Argument> arguments, std::size_t rows,
                     const TermDerivatives& sum) {
  for (std::size_t i = 0; i < rows; i += Lanes::size) {
    add(load(outer.value.data() + i), sum.value, i);
  }
  for (const Argument& a : arguments) {
    add_first_order_terms(outer.gradient[a.position], a, rows, sum);
    for (const Argument& b : arguments) {
      add_second_order_terms(outer.hessian[packed_index(a.position, b.position)], a, b, rows, sum);
    }
  }
}

void odds_to_log_tail(ConstSpan is_upper, std::size_t variables, Tile& tile) {
  for (std::size_t i = 0; i < is_upper.size(); i += Lanes::size) {
    const Lanes sign = 2 * load(is_upper, i) - 1;
    const auto tail = -softplus(sign * variable<0>(load(tile.value.data() + i)));
    store(tail.value, tile.value.data() + i);
    // From the last variable down, so that each gradient is read before it is replaced.
    for (std::size_t j = variables; j-- > 0;) {
      const Lanes slope = load(tile.gradient[j].data() + i);
      for (std::size_t k = 0; k <= j; ++k) {
        double* const entry = tile.hessian[packed_index(j, k)].data() + i;
        store(first<0>(tail) * load(entry) +
                  second<0, 0>(tail) * slope * load(tile.gradient[k].data() + i),
              entry);
      }
      store(first<0>(tail) * slope, tile.gradient[j].data() + i);
    }
  }
}
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(add_composition);
void add_composition(const Tile& outer, std::span<const Argument> arguments, std::size_t rows,
                     const TermDerivatives& sum) {
  SKEWFIT_DISPATCH(add_composition)(outer, arguments, rows, sum);
}

SKEWFIT_EXPORT(odds_to_log_tail);
void odds_to_log_tail(ConstSpan is_upper, std::size_t variables, Tile& tile) {
  SKEWFIT_DISPATCH(odds_to_log_tail)(is_upper, variables, tile);
}

}  // namespace skewfit
#endif
