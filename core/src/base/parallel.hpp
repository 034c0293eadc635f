#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "skewfit/execution.hpp"

namespace skewfit {

/// The number of threads in `execution.threads`, or the default if that is 0.
int get_thread_count(const Execution& execution);

/// Runs task(0) ... task(count - 1), in any order, on up to `get_thread_count(execution)` threads.
///
/// For bit-identical results at any thread count, each task must write a separate result, to be
/// combined in index order. Each call starts new threads, because pools do not survive a fork; that
/// costs about 30 microseconds, so a small job should be a single task.
///
/// If tasks throw, the exception with the lowest task index is rethrown. With a `label`, progress
/// is reported as a fraction of `count`; without, `on_progress` is called only to allow
/// cancellation.
void parallel_for(std::size_t count, const Execution& execution,
                  const std::function<void(std::size_t)>& task, std::string_view label = {});

}  // namespace skewfit
