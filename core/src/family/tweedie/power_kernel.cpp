#include "family/tweedie/power_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "family/tweedie/parameters.hpp"
#include "family/tweedie/tilted_stable.hpp"
#include "numeric/draws.hpp"
#include "numeric/poisson.hpp"
#include "simd/arrays.hpp"
#include "simd/row_streams.hpp"

namespace skewfit::tweedie {
namespace {

// A continuous draw that underflows must remain distinct from the atom at zero.
double clamp_to_positive(double y) { return std::max(y, std::numeric_limits<double>::min()); }

// Draws from the Tweedie process after some time, which multiplies the mean and divides psi.
class Sampler {
 public:
  Sampler(const Parameters& parameters, std::size_t row_count)
      : parameters_(parameters), stable_(parameters.power) {
    const MutableSpan log_mean = psi_.first(row_count);
    for (std::size_t i = 0; i < row_count; ++i) {
      log_mean[i] = parameters.mean[i];
      log_psi_[i] = parameters.dispersion[i];
    }
    arrays::log(log_mean, log_mean);
    arrays::log(log_psi_.first(row_count), log_psi_.first(row_count));
    arrays::add_multiple(parameters.power - 2, log_mean, log_psi_.first(row_count));
    arrays::exp(log_psi_.first(row_count), psi_.first(row_count));
  }

  double draw(RandomStream& stream, std::size_t row, double time) {
    const double mean = time * parameters_.mean[row];
    const double dispersion = parameters_.dispersion[row];
    const double power = parameters_.power;
    if (dispersion == 0) return mean;
    if (power == 0) return mean + std::sqrt(time * dispersion) * draw_normal(stream);
    const double psi = psi_[row] / time;
    if (psi < square(epsilon)) return mean;  // the standard deviation is below one ulp
    if (power == 1) return dispersion * draw_poisson(stream, mean / dispersion);

    if (power < 2) {
      const double jumps = draw_poisson(stream, 1 / ((2 - power) * psi));
      if (jumps == 0) return 0;
      const double sum = draw_gamma(stream, jumps * (2 - power) / (power - 1));
      return clamp_to_positive(mean * ((power - 1) * psi * sum));
    }
    // For power - 2 < 1e-9, the rounding error of the stable sampler exceeds the error of the gamma
    // approximation.
    if (power - 2 < 1e-9) return clamp_to_positive(mean * (psi * draw_gamma(stream, 1 / psi)));
    const double log_psi = time == 1 ? log_psi_[row] : log_psi_[row] - std::log(time);
    return clamp_to_positive(mean * stable_.draw(stream, psi, log_psi));
  }

 private:
  TileBuffer psi_;
  TileBuffer log_psi_;
  const Parameters& parameters_;
  TiltedStable stable_;
};

}  // namespace

void PowerKernel::sample(const RandomKey& key, std::size_t first_row,
                         const ParameterPointers& row_parameters, MutableSpan out) const {
  const Parameters parameters(plan_, row_parameters);
  Sampler sampler(parameters, out.size());
  const RowStreams streams(key, first_row, out.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    RandomStream stream = streams[i];
    out[i] = sampler.draw(stream, i,
                          count_ == CountDistribution::poisson ? 1 : draw_exponential(stream));
  }
}

}  // namespace skewfit::tweedie
