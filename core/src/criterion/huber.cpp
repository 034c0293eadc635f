#include "criterion/huber.hpp"

#include <numbers>

#include "numeric/special.hpp"

#define SKEWFIT_DISPATCHED_FILE "criterion/huber.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/lanes-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

void huber_terms(ConstSpan y, const KernelPlan& plan, const ParameterPointers& slots, double tuning,
                 double scale_penalty, MutableSpan value, Tile* tile) {
  const double scale = plan.shared[1];
  const double inverse = 1 / scale;
  for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
    const Lanes loc =
        plan.is_varying(0) ? load(ConstSpan(slots[0], y.size()), i) : Lanes(plan.shared[0]);
    const Lanes z = (load(y, i) - loc) * inverse;
    const Lanes clipped = clamp(z, -tuning, tuning);
    store(-scale * (clipped * (z - 0.5 * clipped) + scale_penalty), value, i);
    if (tile == nullptr) continue;
    const Lanes inside = select(z == clipped, 1, 0);
    const Lanes scale_score = scale * (0.5 * clipped * clipped - scale_penalty);
    store(clipped, &tile->gradient[0][i]);
    store(scale_score, &tile->gradient[1][i]);
    store(-inside * inverse, &tile->hessian[packed_index(0, 0)][i]);
    store(-inside * clipped, &tile->hessian[packed_index(1, 0)][i]);
    store(scale_score - inside * scale * clipped * clipped, &tile->hessian[packed_index(1, 1)][i]);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(huber_terms);

namespace {

struct Constants {
  double tuning;
  double scale_penalty;  // residual_df_fraction * B / 2
};

class HuberRows final : public RowCriterion {
 public:
  HuberRows(const KernelPlan& plan, Constants constants) : plan_(plan), constants_(constants) {}

  void transform_terms(ConstSpan y, const ParameterPointers& slots, MutableSpan value,
                       Tile* tile) const override {
    SKEWFIT_DISPATCH(huber_terms)
    (y, plan_, slots, constants_.tuning, constants_.scale_penalty, value, tile);
  }

 private:
  KernelPlan plan_;
  Constants constants_;
};

class Huber final : public Criterion {
 public:
  explicit Huber(Constants constants) : constants_(constants) {}

  std::unique_ptr<RowCriterion> make_row_criterion(const KernelPlan& plan) const override {
    return std::make_unique<HuberRows>(plan, constants_);
  }

 private:
  Constants constants_;
};

}  // namespace

double compute_clipped_variance(double tuning) {
  const double outside = 2 * normal_cdf(-tuning);
  const double density = std::exp(-square(tuning) / 2) / std::sqrt(2 * std::numbers::pi);
  return 1 - outside - 2 * tuning * density + square(tuning) * outside;
}

std::shared_ptr<const Criterion> make_huber(double tuning, double residual_df_fraction) {
  return std::make_shared<Huber>(
      Constants{tuning, residual_df_fraction * compute_clipped_variance(tuning) / 2});
}

}  // namespace skewfit
#endif
