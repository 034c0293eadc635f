#pragma once

#include <algorithm>
#include <memory>

#include "family/tweedie/closed_forms.hpp"
#include "family/tweedie/continuous_kernel.hpp"
#include "family/tweedie/density.hpp"
#include "family/tweedie/geometric_density.hpp"
#include "family/tweedie/geometric_tails.hpp"
#include "family/tweedie/tails.hpp"

namespace skewfit::tweedie {

/// Either family's kernel for p > 1. `Tables` is what depends on the power alone, and passes from
/// one kernel to the next while the power stays the same.
template <class Tables>
class TabulatedKernel final : public ContinuousKernel {
 public:
  TabulatedKernel(CountDistribution count, const KernelPlan& plan)
      : ContinuousKernel(count, plan),
        tables_(get_tables(plan)),
        use_table_(should_use_density_tables(plan)) {}

  void log_density(ConstSpan y, const ParameterPointers& row_parameters,
                   MutableSpan out) const override {
    Tile tile;
    tweedie::compute_derivatives(*tables_, use_table_, DerivativeOrder::value, y,
                                 {plan(), row_parameters}, tile);
    std::copy_n(tile.value.begin(), y.size(), out.begin());
  }

  void compute_derivatives(ConstSpan y, const ParameterPointers& row_parameters,
                           Tile& out) const override {
    const DerivativeOrder order =
        plan().fixed_mask[power_index] ? DerivativeOrder::dispersion : DerivativeOrder::power;
    tweedie::compute_derivatives(*tables_, use_table_, order, y, {plan(), row_parameters}, out);
  }

 private:
  static std::shared_ptr<const Tables> get_tables(const KernelPlan& plan) {
    const double power = plan.shared[power_index];
    const auto* previous = dynamic_cast<const TabulatedKernel*>(plan.previous_kernel);
    if (previous != nullptr && previous->tables_->power() == power) return previous->tables_;
    return std::make_shared<const Tables>(power);
  }

  void compute_logits(ConstSpan l, ConstSpan log_psi, MutableSpan out) const override {
    tweedie::compute_cdf_logits(*tables_, l, log_psi, out);
  }

  std::shared_ptr<const Tables> tables_;
  bool use_table_;
};

/// The kernel at any power.
template <class Tables>
std::unique_ptr<Kernel> make_power_kernel(CountDistribution count, const KernelPlan& plan) {
  if (plan.shared[power_index] <= 1) return make_closed_form_kernel(count, plan);
  return std::make_unique<TabulatedKernel<Tables>>(count, plan);
}

}  // namespace skewfit::tweedie
