#pragma once

#include "family/kernel.hpp"
#include "family/tweedie/expansion.hpp"

namespace skewfit::tweedie {

/// The base class of both families' kernels: stores the plan and implements sampling.
class PowerKernel : public Kernel {
 public:
  PowerKernel(CountDistribution count, const KernelPlan& plan) : count_(count), plan_(plan) {}

  void sample(const RandomKey& key, std::size_t first_row, const ParameterPointers& row_parameters,
              MutableSpan out) const final;

 protected:
  CountDistribution count() const { return count_; }
  const KernelPlan& plan() const { return plan_; }

 private:
  CountDistribution count_;
  KernelPlan plan_;
};

}  // namespace skewfit::tweedie
