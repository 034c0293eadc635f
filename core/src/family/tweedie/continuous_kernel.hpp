#pragma once

#include <memory>
#include <optional>

#include "family/tweedie/parameters.hpp"
#include "family/tweedie/power_kernel.hpp"
#include "numeric/chebyshev_surface.hpp"
#include "numeric/chebyshev_table.hpp"

namespace skewfit::tweedie {

/// Tails and quantiles of either family for p > 1, from the logit of its CDF. That depends on l
/// and psi alone, so for many rows it is tabulated: in l if they share their parameters, or else in
/// both.
class ContinuousKernel : public PowerKernel {
 public:
  ContinuousKernel(CountDistribution count, const KernelPlan& plan);

  void log_tails(ConstSpan y, const ParameterPointers& row_parameters,
                 LogTails<MutableSpan> out) const final;
  void quantile(LogTails<ConstSpan> at, const ParameterPointers& row_parameters,
                MutableSpan out) const final;

 protected:
  /// The logit at finite l.
  virtual void compute_logits(ConstSpan l, ConstSpan log_psi, MutableSpan out) const = 0;

 private:
  bool should_use_table(double evaluations_per_row) const;
  void get_logits(ConstSpan l, ConstSpan log_psi, bool use_table, MutableSpan out) const;

  std::optional<ChebyshevTable> curve_;
  std::unique_ptr<ChebyshevSurface> surface_;
};

}  // namespace skewfit::tweedie
