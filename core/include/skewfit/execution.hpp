#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace skewfit {

/// The progress of a long job. `total` is 0 if it is unknown, as within one fit.
struct Progress {
  std::string_view task;
  std::size_t done = 0;
  std::size_t total = 0;
};

/// Threading and progress settings. Results are bitwise identical for any thread count.
struct Execution {
  /// 0 stands for $SKEWFIT_THREADS or, without it, all the cores that the process may use.
  int threads = 0;

  /// Called often, and only on the calling thread, so it should be cheap. To stop the work, throw:
  /// the other threads are cancelled, and the exception reaches the caller. See also interrupt.hpp.
  std::function<void(const Progress&)> on_progress;
};

}  // namespace skewfit
