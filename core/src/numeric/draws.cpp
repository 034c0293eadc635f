#include "numeric/draws.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/numbers.hpp"

namespace skewfit {
namespace {

// Adapts a RandomStream to Boost's ziggurat samplers which, unlike those of std::, give the same
// values on every platform.
struct Engine {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() { return stream.draw_bits(); }

  RandomStream& stream;
};

// Marsaglia and Tsang (2000), for a shape of 1 or more. At least 95% of the proposals are accepted.
[[gnu::flatten]] double draw_marsaglia_tsang_gamma(RandomStream& stream, double shape) {
  const double d = shape - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  while (true) {
    const double x = draw_normal(stream);
    const double w = c * x;
    if (w <= -1) continue;
    const double growth = w * (3 + w * (3 + w));  // (1 + w)^3 - 1
    const double u = stream.draw_uniform();
    // Squeeze test: a series lower bound on the right side avoids the logarithms in nearly every
    // case.
    if ((1 - u) * (1 - std::abs(w)) > 0.75 * d * square(w * w) ||
        std::log(u) < 0.5 * x * x + d * (3 * std::log1p(w) - growth)) {
      return d * square(1 + w) * (1 + w);
    }
  }
}

}  // namespace

// Inlining the ziggurats into each of these saves a third of their time.
[[gnu::flatten]] double draw_normal(RandomStream& stream) {
  Engine engine{stream};
  return boost::random::normal_distribution<double>()(engine);
}

[[gnu::flatten]] double draw_exponential(RandomStream& stream) {
  Engine engine{stream};
  return boost::random::exponential_distribution<double>()(engine);
}

// Below a shape of 1, G(shape) = G(shape + 1) U^(1 / shape).
double draw_gamma(RandomStream& stream, double shape) {
  if (shape >= 1) return draw_marsaglia_tsang_gamma(stream, shape);
  const double boosted = draw_marsaglia_tsang_gamma(stream, shape + 1);
  return boosted * std::exp(-draw_exponential(stream) / shape);
}

double draw_log_gamma(RandomStream& stream, double shape) {
  if (shape >= 1) return std::log(draw_marsaglia_tsang_gamma(stream, shape));
  const double boosted = draw_marsaglia_tsang_gamma(stream, shape + 1);
  return std::log(boosted) - draw_exponential(stream) / shape;
}

}  // namespace skewfit
