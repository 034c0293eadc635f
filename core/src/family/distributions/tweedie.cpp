// The Tweedie distribution, tweedie(mean, dispersion, power), is the exponential dispersion model
// whose variance is dispersion * mean^power:
//
//   power 0       normal
//   power 1       the dispersion times a Poisson count
//   1 to 2        a Poisson sum of gamma jumps, with an atom at zero
//   power 2       gamma
//   above 2       an exponentially tilted positive stable distribution; inverse Gaussian at 3
//
// Sources: Jorgensen (1997); Dunn and Smyth (2005, 2008). R's tweedie calls the parameters mu, phi
// and power. The methods are in the directory family/tweedie.

#include <cmath>

#include "family/tweedie/family.hpp"
#include "family/tweedie/tabulated_kernel.hpp"

namespace skewfit {
namespace tweedie {
namespace {

class Tweedie final : public PowerFamily {
 public:
  const FamilyInfo& info() const override {
    static constexpr std::array parameters{
        mean_parameter,
        ParameterInfo{.name = "dispersion",
                      .description = "the variance is dispersion * mean^power",
                      .role = ParameterRole::dispersion,
                      .coordinate = Coordinate::log,
                      .domain = positive_domain,
                      .max_step = 3,
                      .exposure_exponent = -1},
        power_parameter};
    static constexpr FamilyInfo info{.name = "tweedie",
                                     .title = "Tweedie",
                                     .equivariance = Equivariance::mean_dispersion,
                                     .parameters = parameters,
                                     .is_linear_exponential = true};
    return info;
  }

  std::unique_ptr<Kernel> make_kernel(const KernelPlan& plan) const override {
    return make_power_kernel<SaddlePointCorrection>(CountDistribution::poisson, plan);
  }

  Moments moments(const ParameterVector& point) const override {
    const double mean = point[mean_index];
    const double power = point[power_index];
    if (power == 0) return {mean, point[dispersion_index], 0, 0};
    const double psi = point[dispersion_index] * std::pow(mean, power - 2);
    return {.mean = mean,
            .variance = point[dispersion_index] * std::pow(mean, power),
            .skewness = power * std::sqrt(psi),
            .excess_kurtosis = power * (2 * power - 1) * psi};
  }
};

}  // namespace
}  // namespace tweedie

const Family& tweedie_family() {
  static const tweedie::Tweedie family;
  return family;
}

}  // namespace skewfit
