#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/array.hpp"
#include "skewfit/execution.hpp"
#include "skewfit/matrix.hpp"
#include "skewfit/table.hpp"
#include "skewfit/tail.hpp"

namespace skewfit {

/// Whether a density or probability is given as it is, or as its logarithm.
enum class Scale { plain, log };

/// One distribution, or one for each of many rows: a family with values for its parameters.
///
/// Parameters and arguments broadcast: each has one value, or as many as the output. A NaN
/// argument gives NaN. The object is immutable and cheap to copy, and threads may share it.
class Distribution {
 public:
  using Parameters = std::map<std::string, Array<double>, std::less<>>;
  using In = std::span<const double>;
  using Out = std::span<double>;

  /// Throws InputError for an unknown family, and a parameter that is unknown, missing or out of
  /// range.
  Distribution(std::string_view family, const Parameters& parameters, Execution execution = {});

  std::string_view family() const;
  /// Every parameter, defaults included, in the family's order.
  std::vector<std::pair<std::string, Array<double>>> parameters() const;
  /// The number of distributions: 1 if every parameter has one value.
  std::size_t size() const;

  /// At an atom this is its probability.
  void density(In x, Scale scale, Out out) const;
  /// P(Y <= x) or P(Y > x). Each tail is accurate by itself, however small.
  void probability(In x, Tail tail, Scale scale, Out out) const;
  /// P(Y = x), which is 0 except at an atom.
  void mass(In x, Out out) const;
  /// The inverse of `probability`. NaN if p is not a probability.
  void quantile(In p, Tail tail, Scale scale, Out out) const;
  /// The conditional mean of the tail with probability p: the expected shortfall.
  void tail_mean(In p, Tail tail, Out out) const;
  /// out[i] depends on the seed, the replicate and i alone.
  void sample(std::uint64_t seed, Out out, std::uint64_t replicate = 0) const;

  /// One value for each distribution. The name is one of `property_names()`. A moment that diverges
  /// is infinite, and one without meaning is NaN.
  std::vector<double> property(std::string_view name) const;
  /// mean, variance, sd, skewness, excess_kurtosis, median, support_low, support_high, entropy,
  /// zero_mass and variation_index.
  static std::vector<std::string> property_names();

  /// The Fisher information of one observation from a single distribution, in its natural
  /// parameters.
  Matrix information() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// A row for each family: name, title, parameters, support, and what the main formula drives.
Table families();

/// A row for each parameter of a family: name, meaning, allowed values, default and search range.
Table family_parameters(std::string_view family);

}  // namespace skewfit
