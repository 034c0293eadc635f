#include "family/tweedie/closed_forms.hpp"

#include "family/tweedie/power_kernel.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/closed_forms.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/tweedie/batch-inl.hpp"
#include "numeric/normal-inl.hpp"
#include "numeric/poisson-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct NormalDistribution {
  static auto log_density(const Lanes& y, const auto& mean, const auto& dispersion) {
    return -0.5 * (square(y - mean) / dispersion + log(dispersion)) - log_root_two_pi;
  }
  static LogTails<Lanes> log_tails(const Lanes& y, const Lanes& mean, const Lanes& dispersion) {
    return normal_log_tails((y - mean) / sqrt(dispersion));
  }
  static Lanes quantile(const LogTails<Lanes>& at, const Lanes& mean, const Lanes& dispersion) {
    return mean + sqrt(dispersion) * normal_quantile(at);
  }
};

// Two exponential tails that meet at 0. Their scales differ by the mean and multiply to half the
// dispersion.
struct AsymmetricLaplaceDistribution {
  template <class T>
  struct Scales {
    T left;
    T right;
  };

  static auto scales(const auto& mean, const auto& dispersion) {
    const auto longer = 0.5 * (sqrt(square(mean) + 2 * dispersion) + abs(mean));
    const auto shorter = 0.5 * dispersion / longer;
    const Mask rightwards = copy_sign(1, value_of(mean)) > 0;
    return Scales<decltype(longer + shorter)>{select(rightwards, shorter, longer),
                                              select(rightwards, longer, shorter)};
  }
  static auto log_density(const Lanes& y, const auto& mean, const auto& dispersion) {
    const auto [left, right] = scales(mean, dispersion);
    return -abs(y) / select(y < 0, left, right) - log(left + right);
  }
  static LogTails<Lanes> log_tails(const Lanes& y, const Lanes& mean, const Lanes& dispersion) {
    const auto [left, right] = scales(mean, dispersion);
    const Lanes near = select(y < 0, left, right);
    const Lanes beyond = -abs(y) / near - log1p(select(y < 0, right, left) / near);
    const Lanes rest = log1m_exp(beyond);
    return {select(y < 0, beyond, rest), select(y < 0, rest, beyond)};
  }
  static Lanes quantile(const LogTails<Lanes>& at, const Lanes& mean, const Lanes& dispersion) {
    const auto [left, right] = scales(mean, dispersion);
    const Lanes above = -right * (at.upper + log1p(left / right));
    return select(above >= 0, above, left * (at.lower + log1p(right / left)));
  }
};

// A value within rounding error of a lattice point is treated as that point.
struct LatticePoint {
  Lanes count;  // of the last point at or below y
  Mask is_on;
};

LatticePoint find_lattice_point(const Lanes& y, const Lanes& spacing) {
  const Lanes x = min(y / spacing, std::numeric_limits<double>::max());
  const Lanes nearest = floor(x + 0.5);
  const Mask is_on = (abs(x - nearest) <= 1e-13 * nearest) & (y >= 0);
  return {max(select(is_on, nearest, floor(x)), 0), is_on};
}

LogTails<Lanes> restrict_to_nonnegative(const Lanes& y, const LogTails<Lanes>& tails) {
  return {select(y < 0, -infinity, tails.lower), select(y < 0, 0, tails.upper)};
}

struct PoissonDistribution {
  static Magnitude mean_count(const Lanes& mean, const Lanes& dispersion) {
    const Lanes rate = mean / dispersion;
    const Mask large = (rate > 1) & is_finite(rate);
    return {rate, select(large, log(rate), log(mean) - log(dispersion)),
            select(large, product_residual(mean, rate, dispersion) / dispersion, 0)};
  }
  static auto log_density(const Lanes& y, const auto& mean, const auto& dispersion) {
    const auto [count, is_on] = find_lattice_point(y, value_of(dispersion));
    const auto rate = mean / value_of(dispersion);
    const Lanes value =
        select(is_on, poisson_log_mass(count, mean_count(value_of(mean), value_of(dispersion))),
               -infinity);
    return with_value(count * log(rate) - rate, value);
  }
  static LogTails<Lanes> log_tails(const Lanes& y, const Lanes& mean, const Lanes& dispersion) {
    return restrict_to_nonnegative(y, poisson_log_tails(find_lattice_point(y, dispersion).count,
                                                        mean_count(mean, dispersion)));
  }
  static Lanes quantile(const LogTails<Lanes>& at, const Lanes& mean, const Lanes& dispersion) {
    return dispersion * poisson_quantile(at, mean_count(mean, dispersion));
  }
};

// At dispersion 0 the lattice spacing is 0 and the distribution is exponential.
struct GeometricDistribution {
  static auto log_density(const Lanes& y, const auto& mean, const auto& dispersion) {
    const Lanes spacing = value_of(dispersion);
    const auto [count, is_on] = find_lattice_point(y, spacing);
    const auto mass = -log1p(mean / spacing) - count * log1p(spacing / mean);
    return select(spacing == 0, select(y < 0, -infinity, -y / mean - log(mean)),
                  select(is_on, mass, -infinity));
  }
  static LogTails<Lanes> log_tails(const Lanes& y, const Lanes& mean, const Lanes& dispersion) {
    const Lanes upper =
        select(dispersion == 0, -abs(y) / mean,
               -(find_lattice_point(y, dispersion).count + 1) * log1p(dispersion / mean));
    return restrict_to_nonnegative(y, {log1m_exp(upper), upper});
  }
  static Lanes quantile(const LogTails<Lanes>& at, const Lanes& mean, const Lanes& dispersion) {
    const auto [count, is_on] = find_lattice_point(-at.upper, log1p(dispersion / mean));
    return select(dispersion == 0, -at.upper * mean,
                  dispersion * select(is_on, max(count - 1, 0), count));
  }
};

template <class ClosedForm>
class ClosedFormKernel final : public tweedie::PowerKernel {
 public:
  using PowerKernel::PowerKernel;

  void log_density(ConstSpan y, const ParameterPointers& row_parameters,
                   MutableSpan out) const override {
    for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
      const auto [mean, dispersion] = parameters(row_parameters, y.size(), i);
      store(ClosedForm::log_density(load(y, i), mean, dispersion), out, i);
    }
  }

  void compute_derivatives(ConstSpan y, const ParameterPointers& row_parameters,
                           Tile& out) const override {
    for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
      const auto [m, phi] = parameters(row_parameters, y.size(), i);
      store_jet(ClosedForm::log_density(load(y, i), chain(variable<0>(0), m, m, m),
                                        chain(variable<1>(0), phi, phi, phi)),
                out, i);
    }
  }

  void log_tails(ConstSpan y, const ParameterPointers& row_parameters,
                 LogTails<MutableSpan> out) const override {
    for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
      const auto [mean, dispersion] = parameters(row_parameters, y.size(), i);
      const LogTails<Lanes> tails = ClosedForm::log_tails(load(y, i), mean, dispersion);
      store(tails.lower, out.lower, i);
      store(tails.upper, out.upper, i);
    }
  }

  void quantile(LogTails<ConstSpan> at, const ParameterPointers& row_parameters,
                MutableSpan out) const override {
    for (std::size_t i = 0; i < out.size(); i += Lanes::size) {
      const auto [mean, dispersion] = parameters(row_parameters, out.size(), i);
      store(ClosedForm::quantile({load(at.lower, i), load(at.upper, i)}, mean, dispersion), out, i);
    }
  }

 private:
  struct MeanAndDispersion {
    Lanes mean;
    Lanes dispersion;
  };

  MeanAndDispersion parameters(const ParameterPointers& row_parameters, std::size_t row_count,
                               std::size_t i) const {
    const tweedie::Parameters given(plan(), row_parameters);
    return {load(given.mean, row_count, i), load(given.dispersion, row_count, i)};
  }
};

Kernel* new_closed_form_kernel(tweedie::CountDistribution count, const KernelPlan& plan) {
  const bool on_lattice = plan.shared[tweedie::power_index] == 1;
  if (count == tweedie::CountDistribution::poisson) {
    if (on_lattice) return new ClosedFormKernel<PoissonDistribution>(count, plan);
    return new ClosedFormKernel<NormalDistribution>(count, plan);
  }
  if (on_lattice) return new ClosedFormKernel<GeometricDistribution>(count, plan);
  return new ClosedFormKernel<AsymmetricLaplaceDistribution>(count, plan);
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(new_closed_form_kernel);

std::unique_ptr<Kernel> tweedie::make_closed_form_kernel(CountDistribution count,
                                                         const KernelPlan& plan) {
  return std::unique_ptr<Kernel>(SKEWFIT_DISPATCH(new_closed_form_kernel)(count, plan));
}

}  // namespace skewfit
#endif
