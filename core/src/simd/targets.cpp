#include "simd/targets.hpp"

#define SKEWFIT_DISPATCHED_FILE "simd/targets.cpp"
#include "simd/dispatch.hpp"

SKEWFIT_TARGET_BEGIN
std::string_view target_name() {
  if (HWY_TARGET == HWY_AVX3) return "AVX-512";
  if (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128) return "baseline";
  return hwy::TargetName(HWY_TARGET);
}
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(target_name);

std::string_view get_current_target() { return SKEWFIT_DISPATCH(target_name)(); }

void for_each_target(const std::function<void()>& action) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    action();
  }
}

}  // namespace skewfit
#endif
