#include "family/quadrature_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t typical_node_count = 512;

// A node of the double-exponential rule on (0, 1). Its mirror image is a node too.
struct Abscissa {
  double from_end;
  double weight;
};

// The nodes that a level adds, at logit(u) = pi sinh(s). Each level halves the step in s.
const std::vector<Abscissa>& get_abscissas(std::size_t level) {
  static const auto table = [] {
    constexpr double max_abscissa =
        4.5;  // u = 1e-61: near enough to a cusp whose score is unbounded
    std::array<std::vector<Abscissa>, QuadratureGrid::level_count> nodes;
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const double step = std::ldexp(0.125, -static_cast<int>(k));
      for (int j = k == 0 ? 0 : 1; j * step <= max_abscissa; j += k == 0 ? 1 : 2) {
        const double u = 1 / (1 + std::exp(std::numbers::pi * std::sinh(j * step)));
        const double weight = step * std::numbers::pi * std::cosh(j * step) * u * (1 - u);
        nodes[k].push_back({u, j == 0 ? weight / 2 : weight});
      }
    }
    return nodes;
  }();
  return table[level];
}

// Weights for summing a smooth function over the integers from `first` to `last`. A long run
// takes every h-th: trapezoid sums with steps h, 2 h and 4 h are extrapolated, in the squared
// step, to a step of 1.
QuadratureRule make_summation_rule(double first, double last) {
  constexpr double max_step_count = 4096;
  QuadratureRule nodes;
  nodes.add(first, 0.5);
  for (double at = first; at < last;) {
    const double h = std::max(1.0, std::floor((last - at) / max_step_count));
    const auto steps = static_cast<int>(h == 1 ? last - at : max_step_count);
    const double x = 1 / square(h);
    const double fine = h * (x - 4) * (x - 16) / 45;
    const double middle = 2 * h * (x - 1) * (x - 16) / -36;
    const double coarse = 4 * h * (x - 1) * (x - 4) / 180;
    nodes.weight.back() += (fine + middle + coarse) / 2;
    for (int j = 1; j <= steps; ++j) {
      nodes.add(at + j * h, fine + (j % 2 == 0 ? middle : 0) + (j % 4 == 0 ? coarse : 0));
    }
    nodes.weight.back() /= 2;
    at = nodes.y.back();
  }
  nodes.weight.back() += 0.5;
  return nodes;
}

}  // namespace

QuadratureGrid::QuadratureGrid(const Family& family, const ParameterVector& point, bool derivatives,
                               const Kernel* previous)
    : kernel_(family.make_kernel({.shared = point,
                                  .row_count = typical_node_count,
                                  .needs_derivatives = derivatives,
                                  .previous_kernel = previous})),
      scalar_kernel_(family.make_kernel({.shared = point, .previous_kernel = kernel_.get()})),
      atoms_(family.atoms(point)),
      support_(family.support(point)),
      has_real_support_(family.info().equivariance == Equivariance::location_scale ||
                        support_.low < 0) {
  if (family.info().equivariance == Equivariance::location_scale) {
    centre_ = point[0];
    unit_ = point[1];
  } else if (has_real_support_) {
    unit_ = std::sqrt(point[*family.info().find(ParameterRole::dispersion)]);
  } else {
    if (atoms_.kind == Atoms::Kind::zero) log_positive_mass_ = log_tail(0, Tail::upper);
    unit_ = clamp_to_representable(quantile(log_positive_mass_ - std::numbers::ln2, Tail::upper));
  }
}

double QuadratureGrid::log_density(double y) const {
  double result = 0;
  kernel_->log_density({&y, 1}, {}, {&result, 1});
  return result;
}

double QuadratureGrid::log_tail(double y, Tail tail) const {
  LogTails<double> tails{};
  scalar_kernel_->log_tails({&y, 1}, {}, {{&tails.lower, 1}, {&tails.upper, 1}});
  return tail == Tail::lower ? tails.lower : tails.upper;
}

double QuadratureGrid::quantile(double log_p, Tail tail) const {
  LogTails<double> at{log_p, 0};
  arrays::log1m_exp({&at.lower, 1}, {&at.upper, 1});
  if (tail == Tail::upper) std::swap(at.lower, at.upper);
  double y = 0;
  scalar_kernel_->quantile({{&at.lower, 1}, {&at.upper, 1}}, {}, {&y, 1});
  return y;
}

double QuadratureGrid::find_tail_cutoff(Tail tail, double log_p, double depth) const {
  const double y = quantile(std::min(log_p, log_positive_mass_) - depth, tail);
  return atoms_.kind == Atoms::Kind::lattice ? y : clamp_to_representable(y);
}

QuadratureRule QuadratureGrid::make_fixed_nodes(Interval range, double log_p) const {
  QuadratureRule nodes;
  if (atoms_.kind == Atoms::Kind::lattice) {
    nodes = make_summation_rule(std::round(range.low / atoms_.spacing),
                                std::round(range.high / atoms_.spacing));
    for (double& y : nodes.y) y *= atoms_.spacing;
    apply_density_weights(nodes, Vector(nodes.y.size(), -log_p));
  } else if (!has_real_support_ && range.low == min_y) {
    const double atom = std::exp(log_tail(0, Tail::lower) - log_p);
    const double underflow_mass = std::exp(log_tail(min_y, Tail::lower) - log_p) - atom;
    if (atom > 0) nodes.add(0, atom);
    if (underflow_mass > 1e-13 * atom) append_underflow(nodes, underflow_mass, range, log_p);
  }
  // The mass beyond +-max_y is assigned to a node at that bound.
  for (const auto& [y, tail] : {std::pair{range.low, Tail::lower}, {range.high, Tail::upper}}) {
    if (std::abs(y) == max_y) nodes.add(y, std::exp(log_tail(y, tail) - log_p));
  }
  return nodes;
}

QuadratureRule QuadratureGrid::make_level_nodes(std::size_t level, Interval range,
                                                double log_p) const {
  QuadratureRule nodes;
  if (atoms_.kind == Atoms::Kind::lattice) return nodes;
  Vector log_factor;
  const double log_unit = std::log(unit_) - log_p;
  const auto add = [&](double t, double weight) {
    // The large part of dy/dt joins the log density, since each alone may be out of range.
    log_factor.push_back(log_unit + (has_real_support_ ? std::abs(t) : t));
    if (has_real_support_) {
      const double e = std::expm1(std::abs(t));
      const double shrink = 1 / (1 + e);
      nodes.add(centre_ + unit_ * std::copysign(0.5 * e * (1 + shrink), t),
                weight * 0.5 * (1 + square(shrink)));
    } else {
      const double root = std::exp(t / 2);
      nodes.add(unit_ * root * root, weight);
    }
  };
  const double low = to_t(range.low);
  const double high = to_t(range.high);
  for (const auto [from, to] : {Interval{low, std::min(high, 0.0)}, {std::max(low, 0.0), high}}) {
    if (!(from < to)) continue;
    for (const auto [from_end, weight] : get_abscissas(level)) {
      add(from + (to - from) * from_end, (to - from) * weight);
      add(to - (to - from) * from_end, (to - from) * weight);
    }
  }
  apply_density_weights(nodes, std::move(log_factor));
  return nodes;
}

// Adds nodes for the mass between 0 and min_y. The density is a power of y there, so log y is
// exponential, and three nodes extrapolate any function that is quadratic in log y.
void QuadratureGrid::append_underflow(QuadratureRule& nodes, double mass, Interval range,
                                      double log_p) const {
  // Wide gaps keep the weights small, but the nodes must stay far below the bulk of the
  // distribution.
  const double gap = (std::log(range.high) - std::log(min_y) - tail_depth) / 2;
  if (mass < square(epsilon) || gap < tail_depth) return nodes.add(min_y, mass);
  const double r = mass / (gap * std::exp(std::log(min_y) + log_density(min_y) - log_p));
  nodes.add(min_y, mass * (r * r + 1.5 * r + 1));
  nodes.add(min_y * std::exp(gap), mass * -2 * (r * r + r));
  nodes.add(min_y * std::exp(2 * gap), mass * (r * r + 0.5 * r));
}

double QuadratureGrid::clamp_to_representable(double y) const {
  return std::clamp(y, has_real_support_ ? -max_y : min_y, max_y);
}

double QuadratureGrid::to_t(double y) const {
  if (has_real_support_) return std::asinh(clamp_to_representable((y - centre_) / unit_));
  return std::isnormal(y / unit_) ? std::log(y / unit_) : std::log(y) - std::log(unit_);
}

// Multiplies each weight by e^log_factor and the density, and removes nodes of weight 0.
void QuadratureGrid::apply_density_weights(QuadratureRule& nodes, Vector log_factor) const {
  TileBuffer density;
  std::size_t kept_count = 0;
  for (std::size_t start = 0; start < nodes.y.size(); start += tile_rows) {
    const MutableSpan out = density.first(std::min(tile_rows, nodes.y.size() - start));
    kernel_->log_density(ConstSpan(nodes.y).subspan(start, out.size()), {}, out);
    arrays::add_multiple(1, ConstSpan(log_factor).subspan(start, out.size()), out);
    arrays::exp(out, out);
    for (std::size_t i = 0; i < out.size(); ++i) {
      nodes.y[kept_count] = nodes.y[start + i];
      nodes.weight[kept_count] = nodes.weight[start + i] * out[i];
      if (nodes.weight[kept_count] != 0) ++kept_count;
    }
  }
  nodes.y.resize(kept_count);
  nodes.weight.resize(kept_count);
}

}  // namespace skewfit
