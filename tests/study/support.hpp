#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/numbers.hpp"
#include "skewfit/discriminate.hpp"
#include "skewfit/report.hpp"
#include "support/errors.hpp"

namespace skewfit::test {

inline Vector draw_sample(const char* distribution, std::size_t n, std::uint64_t seed = 1) {
  Vector y(n);
  parse_law(distribution).sample(seed, y);
  return y;
}

/// A table with the column "y".
inline Table make_sample_table(const char* distribution, std::size_t n, std::uint64_t seed = 1) {
  return Table().add("y", draw_sample(distribution, n, seed));
}

inline double get_number(const Table& table, const char* column, std::size_t row) {
  return table[column].values()[row];
}

inline std::string get_text(const Table& table, const char* column, std::size_t row) {
  return table[column].levels()[table[column].codes()[row]];
}

}  // namespace skewfit::test
