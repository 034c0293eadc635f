#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "family/family.hpp"

namespace skewfit {

/// log P(low < Y <= high) on a tile of rows, for censored and truncated responses. Either end may
/// be infinite.
///
/// Tails have no derivatives in the shapes in closed form, so all are central differences, good to
/// about 1e-8.
class IntervalKernel {
 public:
  IntervalKernel(const Family& family, const KernelPlan& plan);

  void log_probability(ConstSpan low, ConstSpan high, const ParameterPointers& row_parameters,
                       MutableSpan out) const;
  /// In the parameters' coordinates, like Kernel::compute_derivatives.
  void compute_derivatives(ConstSpan low, ConstSpan high, const ParameterPointers& row_parameters,
                           Tile& out) const;

 private:
  // A point of the stencil: how many steps each coordinate has moved.
  struct StencilPoint {
    ParameterVector steps{};
    std::unique_ptr<Kernel> kernel;
  };

  double perturb_parameter(std::size_t parameter, double value, double steps, double scale) const;
  void add_stencil_point(const ParameterVector& steps);
  void evaluate(const StencilPoint& node, ConstSpan low, ConstSpan high,
                const ParameterPointers& row_parameters, MutableSpan out) const;

  const Family& family_;
  KernelPlan plan_;
  double location_ = 0;  // the shared location, if plan_ marks it as varying
  std::vector<std::size_t> free_indices_;
  // The stencil's centre, in steps: a shape at the end of its range is differenced just inside.
  ParameterVector centre_{};
  std::vector<StencilPoint> nodes_;  // the point itself, the centre, then pairs of opposite nodes
};

}  // namespace skewfit
