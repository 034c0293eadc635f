#pragma once

#include <array>
#include <cstddef>

#include "numeric/lazy_array.hpp"

namespace skewfit::tweedie {

/// Nodes on the path of steepest descent for inverting the Laplace transform. For p > 2 this is
/// Zolotarev's integral for a stable density, and nothing special happens at p = 2.
///
/// Node j is the v in the upper half plane where the exponent has fallen by D_j = exp(j step):
///
///   (v^alpha - 1) / alpha - (v - 1) = D_j.
///
/// The nodes depend on the power alone. They are computed in blocks, on first use.
class Contour {
 public:
  static constexpr int block_size = 16;
  using Column = std::array<double, block_size>;

  struct Block {
    Column log_height;  ///< log Im v
    Column real;        ///< Re(v - 1) / D
    Column imaginary;   ///< Im v / D
  };

  /// The derivatives of Im v in the power, over Im v.
  struct PowerDerivatives {
    Column first;
    Column second;
  };

  /// Nodes are needed only for log D <= `max_log_depth`.
  Contour(double power, double max_log_depth);

  double power() const { return power_; }
  double step() const { return step_; }

  /// The nodes from index * block_size on. A block outside the cached range is written to `buffer`.
  const Block& block(int index, Block& buffer) const {
    if (!is_cached(index)) return buffer = solve(power_, index);
    return blocks_.get(index - first_cached_block, [this, index] { return solve(power_, index); });
  }

  const PowerDerivatives& slopes(int index, PowerDerivatives& buffer) const {
    if (!is_cached(index)) return buffer = differentiate(index);
    return slopes_.get(index - first_cached_block, [this, index] { return differentiate(index); });
  }

 private:
  static constexpr int first_cached_block = -48;
  static constexpr int cached_block_count = 128;
  static bool is_cached(int index) {
    return index >= first_cached_block && index < first_cached_block + cached_block_count;
  }

  Block solve(double power, int index) const;
  PowerDerivatives differentiate(int index) const;

  double power_;
  double step_;
  double max_log_depth_;
  LazyArray<Block, cached_block_count> blocks_;
  LazyArray<PowerDerivatives, cached_block_count> slopes_;
};

}  // namespace skewfit::tweedie
