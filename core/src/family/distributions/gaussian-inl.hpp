// The standard normal distribution, shared by the normal and lognormal families.

#if defined(SKEWFIT_FAMILY_LAWS_GAUSSIAN_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_LAWS_GAUSSIAN_INL
#undef SKEWFIT_FAMILY_LAWS_GAUSSIAN_INL
#else
#define SKEWFIT_FAMILY_LAWS_GAUSSIAN_INL
#endif

#include "family/distributions/symmetric_matrix.hpp"
#include "family/standard_kernel-inl.hpp"
#include "numeric/draws.hpp"
#include "numeric/normal-inl.hpp"

SKEWFIT_TARGET_BEGIN

struct GaussianDistribution {
  SKEWFIT_INLINE static auto log_density(const auto& z, NoConstants) {
    return -0.5 * square(z) - log_root_two_pi;
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& z, NoConstants) {
    return normal_log_tails(z);
  }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, NoConstants) {
    return normal_quantile(at);
  }

  static double draw(RandomStream& stream, const ParameterVector& /*point*/) {
    return draw_normal(stream);
  }

  static Matrix information(double scale) {
    return make_symmetric_matrix(2, {1 / square(scale), 0, 2});
  }
};

SKEWFIT_TARGET_END

#endif
