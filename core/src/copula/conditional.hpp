#pragma once

#include "base/tile.hpp"

namespace skewfit {

enum class CopulaKind { independence, gaussian, frank, fgm, amh, clayton, gumbel, joe };

/// Which of a copula's variables are replaced by one minus themselves.
struct Reflection {
  bool u = false;
  bool v = false;
};

/// The log odds of h(u, v) = P(U <= u | V = v) on a tile of rows, from the log odds of u and v,
/// with its derivatives in those two and in the coordinate: atanh(theta) for the Gaussian copula,
/// and theta for the others.
///
/// Log odds are accurate in both tails, so log h and log(1 - h) are too. Where u is 0 or 1 the
/// result is infinite and its derivatives are 0.
void derive_conditional(CopulaKind kind, Reflection reflection, ConstSpan u_odds, ConstSpan v_odds,
                        double coordinate, Tile& out);

}  // namespace skewfit
