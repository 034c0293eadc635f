#include "family/interval_kernel.hpp"

#include <algorithm>
#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr double step = 1e-4;

// The tails at each point, which may be infinite.
void compute_log_tails(const Kernel& kernel, ConstSpan points,
                       const ParameterPointers& row_parameters, TileBuffer& lower,
                       TileBuffer& upper) {
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (std::ranges::any_of(points, is_finite)) {
    TileBuffer finite;
    std::ranges::transform(points, finite.begin(), [&](double x) { return is_finite(x) ? x : 0; });
    kernel.log_tails(finite.first(points.size()), row_parameters,
                     {lower.first(points.size()), upper.first(points.size())});
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (is_finite(points[i])) continue;
    lower[i] = points[i] < 0 ? -infinity : 0;
    upper[i] = points[i] < 0 ? 0 : -infinity;
  }
}

}  // namespace

IntervalKernel::IntervalKernel(const Family& family, const KernelPlan& plan)
    : family_(family), plan_(plan) {
  plan_.needs_derivatives = false;
  plan_.previous_kernel = nullptr;
  add_stencil_point({});
  if (!plan.needs_derivatives) return;

  const FamilyInfo& info = family.info();
  if (plan.is_varying(*info.find(info.equivariance == Equivariance::mean_dispersion
                                     ? ParameterRole::mean
                                     : ParameterRole::scale))) {
    // The location's step is proportional to the row's scale, so the location varies by row too.
    if (const auto location = info.find(ParameterRole::location))
      plan_.shared[*location] = not_a_number;
  }
  for (std::size_t k = 0; k < info.size(); ++k) {
    if (plan.fixed_mask[k]) continue;
    free_indices_.push_back(k);
    const ParameterInfo& parameter = info.parameters[k];
    if (plan.is_varying(k) || parameter.role == ParameterRole::location) continue;
    const double x = to_coordinate(parameter.coordinate, plan.shared[k]);
    if (parameter.coordinate == Coordinate::reciprocal) {
      centre_[k] = x < step ? 1 : 0;
    } else if (parameter.coordinate == Coordinate::identity) {
      centre_[k] =
          x - step < parameter.domain.low ? 1 : (x + step > parameter.domain.high ? -1 : 0);
    }
  }
  location_ = plan.shared[0];

  add_stencil_point(centre_);
  for (std::size_t a = 0; a < free_indices_.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      for (const double sign : {1.0, -1.0}) {
        ParameterVector steps = centre_;
        steps[free_indices_[a]] += sign;
        if (b != a) steps[free_indices_[b]] += sign;
        add_stencil_point(steps);
      }
    }
  }
}

double IntervalKernel::perturb_parameter(std::size_t parameter, double value, double steps,
                                         double scale) const {
  if (steps == 0) return value;
  const ParameterInfo& info = family_.info().parameters[parameter];
  if (info.role == ParameterRole::location) return value + steps * step * scale;
  const double x = to_coordinate(info.coordinate, value) + steps * step;
  return std::clamp(from_coordinate(info.coordinate, x), info.domain.low, info.domain.high);
}

void IntervalKernel::add_stencil_point(const ParameterVector& steps) {
  KernelPlan plan = plan_;
  for (std::size_t k = 0; k < family_.info().size(); ++k) {
    if (!plan.is_varying(k))
      plan.shared[k] = perturb_parameter(k, plan_.shared[k], steps[k], plan_.shared[1]);
  }
  if (!nodes_.empty()) plan.previous_kernel = nodes_.front().kernel.get();
  nodes_.push_back({steps, family_.make_kernel(plan)});
}

void IntervalKernel::evaluate(const StencilPoint& node, ConstSpan low, ConstSpan high,
                              const ParameterPointers& row_parameters, MutableSpan out) const {
  const std::size_t row_count = out.size();
  std::array<TileBuffer, max_parameter_count> storage;
  ParameterPointers at = row_parameters;
  for (std::size_t k = 0; k < family_.info().size(); ++k) {
    if (!plan_.is_varying(k) || (node.steps[k] == 0 && row_parameters[k] != nullptr)) continue;
    for (std::size_t i = 0; i < row_count; ++i) {
      storage[k][i] = perturb_parameter(
          k, row_parameters[k] != nullptr ? row_parameters[k][i] : location_, node.steps[k],
          plan_.is_varying(1) ? row_parameters[1][i] : plan_.shared[1]);
    }
    at[k] = storage[k].data();
  }

  LogTails<TileBuffer> from;
  LogTails<TileBuffer> to;
  compute_log_tails(*node.kernel, low, at, from.lower, from.upper);
  compute_log_tails(*node.kernel, high, at, to.lower, to.upper);
  // The difference is taken between the two smaller tails.
  TileBuffer ratio;
  for (std::size_t i = 0; i < row_count; ++i) {
    const bool from_left = to.lower[i] < from.upper[i];
    out[i] = from_left ? to.lower[i] : from.upper[i];
    const double part = from_left ? from.lower[i] : to.upper[i];
    ratio[i] = part == -infinity ? part : std::min(part - out[i], 0.0);
  }
  arrays::log1m_exp(ratio.first(row_count), ratio.first(row_count));
  arrays::add_multiple(1, ratio.first(row_count), out);
}

void IntervalKernel::log_probability(ConstSpan low, ConstSpan high,
                                     const ParameterPointers& row_parameters,
                                     MutableSpan out) const {
  evaluate(nodes_.front(), low, high, row_parameters, out);
}

void IntervalKernel::compute_derivatives(ConstSpan low, ConstSpan high,
                                         const ParameterPointers& row_parameters, Tile& out) const {
  const std::size_t row_count = low.size();
  auto node = nodes_.begin();
  TileBuffer centre;
  evaluate(*node++, low, high, row_parameters, out.value.first(row_count));
  evaluate(*node++, low, high, row_parameters, centre.first(row_count));

  // First in units of steps. Along two axes at once, the second difference is aa + 2 ab + bb.
  for (std::size_t a = 0; a < free_indices_.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      TileBuffer up;
      TileBuffer down;
      evaluate(*node++, low, high, row_parameters, up.first(row_count));
      evaluate(*node++, low, high, row_parameters, down.first(row_count));
      TileBuffer& hessian_entry = out.hessian[packed_index(free_indices_[a], free_indices_[b])];
      for (std::size_t i = 0; i < row_count; ++i) {
        hessian_entry[i] = (up[i] - centre[i]) + (down[i] - centre[i]);
        if (a == b) out.gradient[free_indices_[a]][i] = 0.5 * (up[i] - down[i]);
      }
    }
  }

  const auto location = family_.info().find(ParameterRole::location);
  for (std::size_t i = 0; i < row_count; ++i) {
    const auto hessian_entry = [&](std::size_t j, std::size_t k) -> double& {
      return out.hessian[packed_index(j, k)][i];
    };
    const auto width = [&](std::size_t k) {
      return k != location ? step
                           : step * (plan_.is_varying(1) ? row_parameters[1][i] : plan_.shared[1]);
    };
    for (const std::size_t j : free_indices_) {
      for (const std::size_t k : free_indices_) {
        if (k < j)
          hessian_entry(j, k) =
              0.5 * (hessian_entry(j, k) - hessian_entry(j, j) - hessian_entry(k, k));
      }
    }
    for (const std::size_t j : free_indices_) {
      for (const std::size_t k : free_indices_)
        out.gradient[j][i] -= hessian_entry(j, k) * centre_[k];
      out.gradient[j][i] /= width(j);
    }
    for (const std::size_t j : free_indices_) {
      for (const std::size_t k : free_indices_) {
        if (k <= j) hessian_entry(j, k) /= width(j) * width(k);
      }
    }
  }
}

}  // namespace skewfit
