#include "family/tweedie/logit_roots.hpp"

#include <array>
#include <cmath>

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/logit_roots.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

// Secant steps from 0 may at most triple the distance covered until the root is bracketed. After
// that, a step that leaves the bracket or shrinks too slowly gives way to bisection.
class SecantSearch {
 public:
  SecantSearch() {}  // NOLINT(modernize-use-equals-default): as for Lanes

  // The steps work on asinh of the logit, which is nearly straight in l in both far tails.
  SKEWFIT_INLINE void start(const Lanes& target, const Lanes& scale, const Mask& active) {
    target_ = asinh(target);
    scale_ = scale;
    trial_point_ = select(active, 0, not_a_number);
    x_ = residual_ = short_step_count_ = 0;
    low_ = -infinity;
    high_ = last_step_ = step_before_ = infinity;
  }

  /// Where to evaluate next, or NaN once the search has finished.
  SKEWFIT_INLINE Lanes get_trial_point() const { return trial_point_; }
  SKEWFIT_INLINE Lanes root() const { return x_; }

  /// Takes the logit at the trial point.
  SKEWFIT_INLINE void step(const Lanes& logit) {
    const Lanes residual = asinh(logit) - target_;
    const Mask active = (abs(residual) > 0) & !is_nan(trial_point_);
    low_ = select(residual < 0, x_, low_);
    high_ = select(residual > 0, x_, high_);

    const Lanes secant =
        x_ - residual * select(last_step_ == infinity, scale_, last_step_ / (residual - residual_));
    const Lanes resolution = 1e-14 * max(scale_, abs(x_));
    const Mask converged = (abs(secant - x_) < resolution) & (abs(residual) < 1e-6);
    const Lanes next = select(converged, secant, safeguard_step(secant, residual));

    step_before_ = last_step_;
    last_step_ = next - x_;
    residual_ = residual;
    x_ = select(active, next, x_);
    const Mask finished = converged | (last_step_ == 0) | (high_ - low_ < resolution);
    trial_point_ = select(active & !finished, x_, not_a_number);
  }

 private:
  SKEWFIT_INLINE Lanes safeguard_step(const Lanes& secant, const Lanes& residual) {
    constexpr double max_log_ratio = 1460;  // no two doubles are further apart on the log scale
    const Mask inside = (secant > low_) & (secant < high_);
    const Lanes length = abs(secant - x_);
    const Lanes max_step = 2 * max(scale_, abs(x_));
    const Mask is_short_step = inside & (length <= max_step);
    short_step_count_ += select(is_short_step, 1, 0);
    const Lanes outward = select(is_short_step & (short_step_count_ <= 8), secant,
                                 x_ - copy_sign(max_step, residual));
    const Lanes inward =
        select(inside & (length <= 0.5 * abs(step_before_)), secant, 0.5 * (low_ + high_));
    return select(is_finite(high_ - low_), inward, clamp(outward, -max_log_ratio, max_log_ratio));
  }

  Lanes target_;
  Lanes scale_;
  Lanes trial_point_;
  Lanes x_;
  Lanes residual_;
  Lanes low_;
  Lanes high_;
  Lanes last_step_;
  Lanes step_before_;
  Lanes short_step_count_;
};

void logit_roots(const tweedie::LogitFunction& function, ConstSpan target, ConstSpan scale,
                 MutableSpan l) {
  std::array<SecantSearch, tile_rows / Lanes::size> searches;
  for (std::size_t i = 0; i < l.size(); i += Lanes::size) {
    searches[i / Lanes::size].start(load(target, i), load(scale, i),
                                    first_lanes_mask(l.size() - i));
  }

  TileBuffer logits{};
  while (true) {
    TileBuffer points;
    for (std::size_t i = 0; i < l.size(); i += Lanes::size) {
      const SecantSearch& search = searches[i / Lanes::size];
      store(search.get_trial_point(), &points[i]);
      store(search.root(), l, i);
    }
    const RowSubset active =
        RowSubset::from_predicate(l.size(), [&](std::size_t i) { return !std::isnan(points[i]); });
    if (active.empty()) return;

    TileBuffer packed;
    function(active, active.gather(points.data(), points), packed.first(active.size()));
    active.scatter(packed, logits.data());
    for (std::size_t i = 0; i < l.size(); i += Lanes::size) {
      SecantSearch& search = searches[i / Lanes::size];
      if (!all(is_nan(search.get_trial_point()))) search.step(load(&logits[i]));
    }
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(logit_roots);

void tweedie::find_logit_roots(const LogitFunction& function, ConstSpan target, ConstSpan scale,
                               MutableSpan l) {
  SKEWFIT_DISPATCH(logit_roots)(function, target, scale, l);
}

}  // namespace skewfit
#endif
