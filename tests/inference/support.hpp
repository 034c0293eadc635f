#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "io/read.hpp"
#include "skewfit/fit.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/predict.hpp"
#include "support/errors.hpp"

namespace skewfit::test {

using Numbers = std::vector<double>;

/// 20 simulated firms over 8 years. See tests/fixtures/make_sandwich.py.
inline const Table& load_panel() {
  static const Table table = io::read_table("tests/fixtures/panel.csv");
  return table;
}

inline FitOptions with_family(const std::string& family, NamedNumbers fixed = {}) {
  FitOptions options;
  options.family = family;
  options.fixed = std::move(fixed);
  return options;
}

inline Numbers draw_sample(const Distribution& distribution, std::size_t count,
                           std::uint64_t seed) {
  Numbers values(count);
  distribution.sample(seed, values);
  return values;
}

inline double get_cell(const Table& table, const std::string& column, std::size_t row = 0) {
  return table[column].values()[row];
}

inline const std::string house_formula =
    "log(price) ~ log(lotsize) + bed3 + bed4plus + bath2 + bath3plus + stories + garage1 + "
    "garage2plus + driveway + recreation + fullbase + gasheat + aircon + prefer";

}  // namespace skewfit::test
