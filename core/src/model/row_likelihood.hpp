#pragma once

#include <memory>
#include <optional>

#include "criterion/criterion.hpp"
#include "family/interval_kernel.hpp"
#include "model/basis.hpp"
#include "model/response.hpp"

namespace skewfit {

/// Each row's log-likelihood as a function of a family's parameters, at one trial point: the
/// density or, if the row is censored, a probability; divided by the chance of seeing the row.
///
/// The distribution describes the response in working units, (y - origin) / unit. A criterion,
/// which needs a complete response, puts its own terms in the place of the log densities.
class RowLikelihood {
 public:
  RowLikelihood(const Family& family, const KernelPlan& plan, const Response& response, Units units,
                std::unique_ptr<RowCriterion> criterion = nullptr);

  const Kernel& kernel() const { return *kernel_; }

  void compute_values(RowRange rows, const ParameterPointers& slots, MutableSpan out) const;
  void compute_derivatives(RowRange rows, const ParameterPointers& slots, Tile& out) const;

 private:
  struct Batch;

  ConstSpan load_working_response(RowRange rows, TileBuffer& storage) const;
  template <class Visit>
  void for_each_interval_part(RowRange rows, const ParameterPointers& slots,
                              const Visit& visit) const;

  const Response& response_;
  Units units_;
  KernelPlan plan_;
  std::size_t parameters_;
  std::unique_ptr<Kernel> kernel_;
  std::unique_ptr<RowCriterion> criterion_;
  std::optional<IntervalKernel> intervals_;
};

}  // namespace skewfit
