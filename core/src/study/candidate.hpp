#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "family/family.hpp"
#include "skewfit/distribution.hpp"
#include "skewfit/options.hpp"

namespace skewfit {

/// A family with values for some of its parameters, written "t" or "esgt(power=2, tail=3)".
struct Candidate {
  static constexpr std::size_t max_count = 200;

  /// Throws InputError for an unknown family or parameter, and a value outside its parameter's
  /// range.
  static Candidate parse(std::string_view text);
  /// Also throws InputError for a duplicate candidate.
  static std::vector<Candidate> parse_list(std::span<const std::string> texts);

  /// With the parameters in the family's order. It parses to the same candidate.
  std::string text() const;
  /// Throws InputError if a parameter has neither a value nor a default.
  Distribution make_distribution() const;

  const Family* family;
  NamedNumbers fixed;
};

/// One distribution, as a family and its parameter vector.
struct ScalarDistribution {
  /// The distribution on the first row.
  static ScalarDistribution from_first_row(const Distribution& distributions);
  /// Throws InputError unless `distribution.size()` is 1.
  static ScalarDistribution from_distribution(const Distribution& distribution);

  /// With six significant digits.
  std::string text() const;
  Distribution to_distribution() const;
  Atoms atoms() const { return family->atoms(point); }

  const Family* family;
  ParameterVector point{};
};

/// True if a distribution with these `atoms` has a probability mass at `y`, possibly 0, rather than
/// a density.
constexpr bool is_discrete_at(const Atoms& atoms, double y) {
  return atoms.kind == Atoms::Kind::lattice || (atoms.kind == Atoms::Kind::zero && y == 0);
}

}  // namespace skewfit
