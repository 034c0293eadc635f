#include "base/parallel.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "base/input_error.hpp"
#include "base/interrupt.hpp"
#include "support/errors.hpp"

namespace skewfit {
namespace {

using testing::Each;
using testing::HasSubstr;

TEST(ParallelFor, RunsEachTaskOnce) {
  std::vector<int> runs(1000);
  parallel_for(runs.size(), {.threads = 4}, [&](std::size_t i) { ++runs[i]; });
  EXPECT_THAT(runs, Each(1));
}

TEST(ParallelFor, RethrowsTheErrorOfTheLowestTask) {
  const auto task = [](std::size_t i) {
    if (i >= 17) throw_input_error("task {}", i);
  };
  EXPECT_EQ(test::get_input_error_message([&] { parallel_for(100, {.threads = 4}, task); }),
            "task 17");
}

TEST(ParallelFor, ReportsProgressToTheEndOnTheCallingThread) {
  const auto caller = std::this_thread::get_id();
  Progress last;
  const Execution execution{.threads = 3, .on_progress = [&](const Progress& progress) {
                              EXPECT_EQ(std::this_thread::get_id(), caller);
                              last = progress;
                            }};
  parallel_for(
      50, execution, [](std::size_t) {}, "counting");
  EXPECT_EQ(last.done, 50);
  EXPECT_EQ(last.total, 50);
}

TEST(ParallelFor, StopsWhenTheProgressCallbackThrows) {
  std::atomic<int> runs = 0;
  const Execution execution{.threads = 1,
                            .on_progress = [](const Progress&) { throw std::runtime_error(""); }};
  EXPECT_THROW(parallel_for(50, execution, [&](std::size_t) { ++runs; }), std::runtime_error);
  EXPECT_EQ(runs, 1);
}

// The worker's task ends only by cancellation, whether the caller is busy or waiting for it.
TEST(ParallelFor, InterruptCancelsRunningWorkers) {
  for (const bool is_caller_busy : {true, false}) {
    const auto caller = std::this_thread::get_id();
    std::atomic<bool> is_worker_running = false;
    int check_count = 0;
    const InterruptScope scope([&] {
      if (is_worker_running && ++check_count > 1) throw std::runtime_error("interrupted");
    });
    const auto task = [&](std::size_t) {
      const bool is_caller = std::this_thread::get_id() == caller;
      if (!is_caller) is_worker_running = true;
      while (!is_worker_running) std::this_thread::yield();
      while (!is_caller || is_caller_busy) parallel_for(1, {}, [](std::size_t) {});
    };
    EXPECT_THROW(parallel_for(2, {.threads = 2}, task), std::runtime_error);
  }
}

TEST(InterruptScope, RestoresTheEnclosingScope) {
  int check_count = 0;
  {
    const InterruptScope outer([&] { ++check_count; });
    {
      const InterruptScope inner([] { throw std::runtime_error("interrupted"); });
      EXPECT_THROW(poll_interrupt(), std::runtime_error);
    }
    poll_interrupt();
  }
  poll_interrupt();
  EXPECT_EQ(check_count, 1);
}

TEST(ThreadCount, ComesFromTheOptionThenTheEnvironment) {
  setenv("SKEWFIT_THREADS", "7", 1);
  EXPECT_EQ(get_thread_count({}), 7);
  EXPECT_EQ(get_thread_count({.threads = 3}), 3);
  setenv("SKEWFIT_THREADS", "many", 1);
  EXPECT_THAT(test::get_input_error_message([] { get_thread_count({}); }),
              HasSubstr("SKEWFIT_THREADS is 'many'"));
  unsetenv("SKEWFIT_THREADS");
  EXPECT_GE(get_thread_count({}), 1);
}

}  // namespace
}  // namespace skewfit
