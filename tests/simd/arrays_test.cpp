// The dispatched loops against plain ones, at lengths on both sides of every vector width.

#include "simd/arrays.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/gram.hpp"
#include "simd/row_streams.hpp"
#include "simd/targets.hpp"

namespace skewfit {
namespace {

void for_each_length(const std::function<void(std::size_t)>& check) {
  for_each_target([&] {
    for (const std::size_t length : {1, 2, 3, 7, 8, 9, 15, 16, 17, 100, 255, 256}) {
      SCOPED_TRACE(testing::Message() << get_current_target() << ", length " << length);
      check(length);
    }
  });
}

Vector uniforms(std::size_t length, std::uint64_t seed) {
  RandomStream stream({.seed = seed}, 0);
  Vector values(length);
  std::ranges::generate(values, [&] { return stream.draw_uniform(); });
  return values;
}

TEST(Arrays, SumsCountEachValueOnce) {
  for_each_length([](std::size_t length) {
    const Vector x = uniforms(length, 1);
    const Vector w = uniforms(length, 2);
    double squares = 0;
    for (std::size_t i = 0; i < length; ++i) squares += w[i] * square(x[i] - 0.3);
    EXPECT_NEAR(arrays::sum(x), std::accumulate(x.begin(), x.end(), 0.0), 1e-12);
    EXPECT_NEAR(arrays::dot(x, w), std::inner_product(x.begin(), x.end(), w.begin(), 0.0), 1e-12);
    EXPECT_NEAR(arrays::sum_of_squares(x, 0.3, w), squares, 1e-12);
  });
}

TEST(Arrays, RangeDetectsNonFiniteValues) {
  for_each_length([](std::size_t length) {
    Vector x = uniforms(length, 1);
    EXPECT_EQ(arrays::finite_range(x).low, std::ranges::min(x));
    EXPECT_EQ(arrays::finite_range(x).high, std::ranges::max(x));
    for (const double bad : {infinity, not_a_number}) {
      x.back() = bad;
      EXPECT_TRUE(std::isnan(arrays::finite_range(x).low));
    }
  });
}

TEST(Arrays, MapsWorkInPlaceAndStopAtTheEnd) {
  for_each_length([](std::size_t length) {
    const Vector x = uniforms(length, 1);
    Vector buffer = x;
    buffer.push_back(7);
    const MutableSpan out = MutableSpan(buffer).first(length);
    arrays::log(out, out);
    arrays::log1m_exp(out, out);
    arrays::exp(out, out);
    arrays::standardise(out, 1, -2, out);
    arrays::add_multiple(3, x, out);
    arrays::multiply(x, out, out);
    arrays::log1p(out, out);
    for (std::size_t i = 0; i < length; ++i)
      EXPECT_NEAR(out[i], std::log1p(5 * x[i] * x[i]), 1e-14);
    EXPECT_EQ(buffer.back(), 7);
  });
}

TEST(Gram, AddsWeightedCrossProducts) {
  constexpr std::size_t width = 7;
  std::vector<TileBuffer> columns(width);
  for (std::size_t j = 0; j < width; ++j)
    std::ranges::copy(uniforms(tile_rows, j), columns[j].begin());
  for_each_length([&](std::size_t rows) {
    TileBuffer weight;
    weight.fill(not_a_number);
    std::ranges::copy(uniforms(rows, 9), weight.begin());
    for (const std::size_t height : {std::size_t{1}, std::size_t{5}, width}) {
      Vector out(height * width, 1);
      add_cross_products(std::span(columns).first(height), columns, weight, rows,
                         {out.data(), width});
      for (std::size_t k = 0; k < out.size(); ++k) {
        const std::size_t i = k / width;
        const std::size_t j = k % width;
        const bool written = height < width || j <= i;
        double sum = 1;
        for (std::size_t r = 0; written && r < rows; ++r)
          sum += weight[r] * columns[i][r] * columns[j][r];
        EXPECT_NEAR(out[k], sum, 1e-12) << i << ", " << j;
      }
    }
  });
}

TEST(RowStreams, MatchScalarStreamsExactly) {
  for_each_length([](std::size_t rows) {
    const RandomKey key{.seed = ~std::uint64_t{5}, .replicate = 12345678901234, .purpose = 3};
    const std::uint64_t first_row = 0xFFFFFFF0;
    const RowStreams streams(key, first_row, rows);
    TileBuffer uniforms;
    draw_first_uniforms(key, first_row, rows, uniforms);
    for (std::size_t i = 0; i < rows; ++i) {
      ASSERT_EQ(uniforms[i], RandomStream(key, first_row + i).draw_uniform());
      RandomStream batched = streams[i];
      RandomStream single(key, first_row + i);
      for (int word = 0; word < 9; ++word) ASSERT_EQ(batched.draw_bits(), single.draw_bits());
    }
  });
}

}  // namespace
}  // namespace skewfit
