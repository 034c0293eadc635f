#pragma once

#include <cmath>
#include <cstddef>
#include <memory>

#include "family/family.hpp"

// Quadrature nodes for integrating over one distribution of any family.
//
// A density is integrated in t, where y = loc + scale sinh(t) on the whole line and y = median e^t
// on the positive numbers, so that a power tail decays exponentially. The range of t ends where a
// tail holds e^-100, and is split at 0, where a peaked distribution has its cusp. Each piece gets
// the double-exponential rule of Takahasi and Mori (1974), whose step is halved until the sums
// converge. That takes three quantiles, and otherwise only densities. Atoms are nodes of their own.
//
// Nodes are doubles, so a singularity at the mode is resolved best with the location at 0.

namespace skewfit {

/// A rule for expectations under one distribution: E g(Y) is about the sum of weight[i] * g(y[i]).
/// A few weights are negative where the rule extrapolates: to mass below the smallest double, or
/// along a lattice too long to list in full.
struct QuadratureRule {
  Vector y;
  Vector weight;

  void add(double at, double node_weight) {
    y.push_back(at);
    weight.push_back(node_weight);
  }
};

class QuadratureGrid {
 public:
  static constexpr double tail_depth = 100;  ///< Tails are truncated at probability e^-100.
  static constexpr double min_y = 1e-300;
  static constexpr double max_y = 1e300;
  static constexpr std::size_t level_count = 9;  ///< The finest has 18,000 nodes on each piece.

  QuadratureGrid(const Family& family, const ParameterVector& point, bool derivatives = false,
                 const Kernel* previous = nullptr);

  const Kernel& kernel() const { return *kernel_; }
  const Atoms& atoms() const { return atoms_; }
  bool is_bounded(Tail tail) const {
    return std::isfinite(tail == Tail::lower ? support_.low : support_.high);
  }

  double log_density(double y) const;
  double log_tail(double y, Tail tail) const;
  double quantile(double log_p, Tail tail) const;

  /// The y beyond which `tail` has probability e^(log_p - depth).
  double find_tail_cutoff(Tail tail, double log_p = 0, double depth = tail_depth) const;

  /// The nodes in `range` that are independent of the level, with weights divided by e^log_p.
  QuadratureRule make_fixed_nodes(Interval range, double log_p) const;
  /// The nodes that `level` adds, with weights divided by e^log_p.
  QuadratureRule make_level_nodes(std::size_t level, Interval range, double log_p) const;

 private:
  void append_underflow(QuadratureRule& nodes, double mass, Interval range, double log_p) const;
  double clamp_to_representable(double y) const;
  double to_t(double y) const;
  void apply_density_weights(QuadratureRule& nodes, Vector log_factor) const;

  std::unique_ptr<Kernel> kernel_;
  std::unique_ptr<Kernel> scalar_kernel_;  // without tables, for scalar tails and quantiles
  Atoms atoms_;
  Interval support_;
  bool has_real_support_;
  double centre_ = 0;
  double unit_ = 1;
  double log_positive_mass_ = 0;
};

}  // namespace skewfit
