#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>

#include "base/random.hpp"
#include "base/tile.hpp"
#include "family/info.hpp"
#include "numeric/log_tails.hpp"

namespace skewfit {

class Kernel;

/// Describes the calls that a kernel will receive, so that it can precompute constants and tables.
struct KernelPlan {
  /// The parameters that are the same on every row. NaN marks one that varies.
  ParameterVector shared{};
  /// The total number of rows to evaluate. Interpolation tables are built only if it is large.
  std::size_t row_count = 1;
  /// True if `compute_derivatives` or `compute_log_odds_derivatives` will be called.
  bool needs_derivatives = false;
  /// Parameters whose derivatives will not be read.
  std::bitset<max_parameter_count> fixed_mask;
  /// Smooths the cusp at the mode: |u|^power becomes (u^2 + smoothing^2)^(power / 2), where u is
  /// the standardised distance from the mode. It affects only `log_density` and
  /// `compute_derivatives`.
  double smoothing = 0;
  /// An earlier kernel of the same family, whose tables may be shared. It need not outlive this.
  const Kernel* previous_kernel = nullptr;

  bool is_varying(std::size_t parameter) const { return std::isnan(shared[parameter]); }
};

/// For each parameter that varies, its natural value on each row of the call. Others are unused.
using ParameterPointers = std::array<const double*, max_parameter_count>;

/// A family's functions on 1 to `tile_rows` rows at a time. Several threads may share a kernel.
///
/// Callers must pass valid parameters and finite y. No method throws.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Minus infinity outside the support; the log mass at an atom.
  virtual void log_density(ConstSpan y, const ParameterPointers& row_parameters,
                           MutableSpan out) const = 0;

  /// The log density with its derivatives in the parameters' coordinates. The derivatives are
  /// undefined where the value is minus infinity.
  virtual void compute_derivatives(ConstSpan y, const ParameterPointers& row_parameters,
                                   Tile& out) const = 0;

  virtual void log_tails(ConstSpan y, const ParameterPointers& row_parameters,
                         LogTails<MutableSpan> out) const = 0;

  /// t = log(lower tail / upper tail), with its derivatives in the parameters' coordinates. Both
  /// log tails and their derivatives follow from it with no cancellation, as log(1 / (1 + e^-t))
  /// and log(1 / (1 + e^t)). Outside the support t is infinite and its derivatives are 0.
  ///
  /// The value is NaN unless `Family::has_log_odds_derivatives`.
  virtual void compute_log_odds_derivatives(ConstSpan y, const ParameterPointers& row_parameters,
                                            Tile& out) const;

  /// The smallest y whose lower tail reaches `at`. Both tails are above zero.
  virtual void quantile(LogTails<ConstSpan> at, const ParameterPointers& row_parameters,
                        MutableSpan out) const = 0;

  /// out[i] is drawn from Stream(key, first_row + i), by inversion unless overridden.
  virtual void sample(const RandomKey& key, std::size_t first_row,
                      const ParameterPointers& row_parameters, MutableSpan out) const;
};

}  // namespace skewfit
