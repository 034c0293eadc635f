#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "copula/conditional.hpp"
#include "family/info.hpp"

namespace skewfit {

/// A family of joint distributions C(u, v) of two uniform variables, with at most one parameter,
/// theta.
struct CopulaFamily {
  std::string_view name;
  CopulaKind kind = CopulaKind::independence;
  Domain domain;
  /// The bounds on theta in a fit.
  Interval search_range;
  /// The theta that gives independence.
  double independence = 0;
  /// Values of theta near independence and near a Kendall's tau of +-1/2, as far as they exist.
  std::vector<double> starts;
  double max_step = 0.5;
  double (*kendall_tau)(double theta) = nullptr;
  /// True if every rotation is a member of the family already.
  bool is_symmetric = false;
};

/// A copula family, perhaps rotated. With h(u, v) = dC/dv = P(U <= u | V = v), the rotations by 90,
/// 180 and 270 degrees have 1 - h(1 - u, v), 1 - h(1 - u, 1 - v) and h(u, 1 - v).
struct Copula {
  std::string name;  ///< "frank", "clayton90"
  const CopulaFamily* family = nullptr;
  Reflection reflection;

  bool has_parameter() const { return family->kind != CopulaKind::independence; }
  /// True if independence is on the boundary of theta's domain, which changes the null distribution
  /// of a test of independence.
  bool has_independence_at_boundary() const { return family->independence == family->domain.low; }
  double kendall_tau(double theta) const;

  /// See `derive_conditional`.
  void compute_derivatives(ConstSpan u_odds, ConstSpan v_odds, double coordinate, Tile& out) const {
    derive_conditional(family->kind, reflection, u_odds, v_odds, coordinate, out);
  }
};

std::span<const Copula> list_copulas();

/// Throws InputError for an unknown name, and suggests the nearest match.
const Copula& find_copula(std::string_view name);

}  // namespace skewfit
