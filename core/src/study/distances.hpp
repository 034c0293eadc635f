#pragma once

#include <array>
#include <string_view>

#include "inference/estimator.hpp"

// Goodness-of-fit distances between the responses and their fitted distributions.
//
// Each row is placed at u = F(y), which is uniform if the distributions are true. A row on an atom
// is spread evenly from P(Y < y) to P(Y <= y), and a censored row over its interval (Czado,
// Gneiting and Held 2009). With G the distribution function of all that mass, and n rows,
//
//   ks = max |G(u) - u|,   cvm = n int (G - u)^2 du,   ad = n int (G - u)^2 / (u (1 - u)) du.
//
// For a continuous sample these are the textbook statistics. With tied zeros, ks is the largest gap
// between the empirical and the fitted distribution function on either side of each value.

namespace skewfit {

struct Distances {
  static constexpr std::array<std::string_view, 3> names{"ks", "ad", "cvm"};

  std::array<double, 3> to_array() const { return {ks, ad, cvm}; }

  double ks = not_a_number;
  double ad = not_a_number;
  double cvm = not_a_number;
};

Distances compute_distances(const Outcomes& outcomes);

}  // namespace skewfit
