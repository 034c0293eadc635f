#pragma once

#include <memory>

#include "family/kernel.hpp"
#include "family/tweedie/expansion.hpp"

namespace skewfit::tweedie {

/// The kernel at power 0 or 1. These are isolated cases, so derivatives in the power are set to
/// zero. At power 1 the dispersion is the lattice spacing, and derivatives in it are zero too.
std::unique_ptr<Kernel> make_closed_form_kernel(CountDistribution count, const KernelPlan& plan);

}  // namespace skewfit::tweedie
