#pragma once

#include <functional>
#include <string_view>

namespace skewfit {

/// The name of the instruction set that vector code runs on here, such as "AVX2".
std::string_view get_current_target();

/// Calls `action` under each instruction set that was built and that this CPU has, best first.
/// For tests and benchmarks: no other thread may use the library meanwhile. A Family belongs to
/// the target under which it was found, so look it up inside `action`.
void for_each_target(const std::function<void()>& action);

}  // namespace skewfit
