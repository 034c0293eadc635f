#pragma once

#include "../inference/support.hpp"
#include "skewfit/series.hpp"

namespace skewfit::test {

inline const std::vector<std::string> innovation_families{
    "normal", "logistic", "laplace", "t",   "ep",         "gt", "esn",
    "esl",    "esep",     "esgt",    "est", "skewnormal", "gtl"};

template <class Own>
Own make_options(const std::string& family, NamedNumbers fixed = {}) {
  Own options;
  options.family = family;
  options.fixed = std::move(fixed);
  return options;
}

/// y = 0.1 + 0.5 x + AR(1) errors with phi 0.3, whose innovations are GJR with a skewed t
/// distribution.
inline Table simulate_returns(std::size_t rows, std::uint64_t seed) {
  const Distribution distribution("est", {{"skew", {0.15}}, {"df", {7}}});
  const Numbers noise = draw_sample(distribution, rows, seed);
  const Numbers x = draw_sample(Distribution("normal", {}), rows, seed + 1000);
  const double mean = distribution.property("mean")[0];
  const double sd = distribution.property("sd")[0];
  Numbers y(rows);
  double h = 1;
  double u = 0;
  for (std::size_t t = 0; t < rows; ++t) {
    const double e = std::sqrt(h) * (noise[t] - mean) / sd;
    u = 0.3 * u + e;
    y[t] = 0.1 + 0.5 * x[t] + u;
    h = 0.1 + (e < 0 ? 0.2 : 0.1) * e * e + 0.75 * h;
  }
  return Table().add("y", y).add("x", x);
}

inline Numbers get_column_values(const Table& table, const std::string& column) {
  return {table[column].values().begin(), table[column].values().end()};
}

inline Table slice_rows(const Table& table, std::size_t first, std::size_t count) {
  std::vector<std::size_t> rows(count);
  for (std::size_t i = 0; i < count; ++i) rows[i] = first + i;
  return table.take(rows);
}

inline Estimate find_estimate(const Result& result, const std::string& name) {
  for (const Estimate& one : result.estimates()) {
    if (one.name == name) return one;
  }
  throw std::out_of_range(name);
}

inline bool has_warning(const Result& result, const std::string& words) {
  for (const std::string& warning : result.warnings()) {
    if (warning.find(words) != std::string::npos) return true;
  }
  return false;
}

}  // namespace skewfit::test
