#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "skewfit/table.hpp"

namespace skewfit::bench {

struct Example {
  std::string name;
  std::string family;
  ParameterVector point;
};

/// A typical distribution of every family, and one more for each regime that has an algorithm of
/// its own.
std::vector<Example> examples();

/// Uniform on (-1, 1).
Vector noise(std::size_t rows, std::uint64_t seed);

struct Shape {
  std::size_t rows;
  std::size_t predictors = 0;
  std::size_t levels = 0;
};

/// Predictors x1, x2, ..., a factor g if it has levels, and a response y whose location, scale or
/// mean depends on them all.
Table simulate(const Example& example, const Shape& shape);

}  // namespace skewfit::bench
