#pragma once

#include "skewfit/interrupt.hpp"

namespace skewfit {

/// The innermost InterruptScope of this thread, or null.
const InterruptScope* get_interrupt_scope();

/// Throws if the user has interrupted the computation. `parallel_for` calls it after each task; a
/// serial loop that can run for over 100 ms must call it too. It costs about 30 ns.
inline void poll_interrupt() {
  if (const InterruptScope* scope = get_interrupt_scope()) scope->run_check();
}

}  // namespace skewfit
