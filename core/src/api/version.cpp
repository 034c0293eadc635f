#include "skewfit/version.hpp"

#include "simd/targets.hpp"

namespace skewfit {

std::string_view version() { return SKEWFIT_VERSION; }

std::string_view cpu_target() { return get_current_target(); }

}  // namespace skewfit
