#pragma once

#include <string>
#include <vector>

#include "family/family.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit::test {

/// |got - truth| / max(1, |truth|). It is 0 for equal infinities and for two NaNs.
double compute_relative_error(double got, double truth);

/// A line of tests/reference/*.csv.
struct ReferenceRow {
  std::string line;
  ParameterVector point{};
  double x = 0;
  double log_density = 0;
  LogTails<double> log_tails{};
};

std::vector<ReferenceRow> load_reference_rows(const Family& family);

// A Distribution's functions at a single value.
double density(const Distribution& distribution, double x, Scale scale = Scale::plain);
double probability(const Distribution& distribution, double x, Tail tail,
                   Scale scale = Scale::plain);
double mass(const Distribution& distribution, double x);
double quantile(const Distribution& distribution, double p, Tail tail, Scale scale = Scale::plain);
double tail_mean(const Distribution& distribution, double p, Tail tail);

}  // namespace skewfit::test
