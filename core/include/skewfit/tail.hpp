#pragma once

namespace skewfit {

/// The lower or upper tail of a distribution.
enum class Tail { lower, upper };

}  // namespace skewfit
