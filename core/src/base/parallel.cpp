#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "base/input_error.hpp"
#include "base/interrupt.hpp"

namespace skewfit {
namespace {

constexpr int max_thread_count = 1024;

// True on a thread that runs one task among several. A loop inside that task starts no threads.
thread_local bool is_in_parallel_region = false;

int count_usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

int get_default_thread_count() {
  const char* variable = std::getenv("SKEWFIT_THREADS");
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return count_usable_cores();
  int threads = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), threads);
  if (end != text.data() + text.size() || threads < 1 || threads > max_thread_count) {
    throw_input_error("SKEWFIT_THREADS is '{}', but must be a whole number from 1 to {}", text,
                      max_thread_count);
  }
  return threads;
}

// Keeps the exception with the lowest task index, which a serial run would throw.
class FirstException {
 public:
  void record(std::size_t task) {
    const std::scoped_lock lock(mutex_);
    if (!exception_ || task < task_) {
      exception_ = std::current_exception();
      task_ = task;
    }
  }
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr exception_;
  std::size_t task_ = 0;
};

// Unwinds a worker's task after the calling thread was interrupted.
struct Cancellation {};

// The state of one call of parallel_for.
class TaskLoop {
 public:
  TaskLoop(std::size_t count, const Execution& execution,
           const std::function<void(std::size_t)>& task, std::string_view label)
      : count_(count), execution_(execution), task_(task), label_(label) {}

  void run(std::size_t threads) {
    const InterruptScope scope([this] { poll_caller({}); });
    {
      // The destructor of each future joins its thread, also while an interrupt unwinds.
      std::vector<std::future<void>> workers;
      for (std::size_t i = 1; i < threads; ++i) {
        workers.push_back(std::async(std::launch::async, [this] { run_worker(); }));
      }
      run_tasks([this] { report_progress(); });
      for (const std::future<void>& worker : workers) {
        while (worker.wait_for(poll_interval) == std::future_status::timeout) report_progress();
      }
    }
    failure_.rethrow();
    if (threads > 1) report_progress();
  }

 private:
  static constexpr std::chrono::milliseconds poll_interval{50};

  void run_worker() {
    const InterruptScope scope([this] {
      if (is_interrupted_) throw Cancellation{};
    });
    run_tasks([] {});
  }

  template <class Callback>
  void run_tasks(const Callback& after_task) {
    const bool was_among_tasks =
        std::exchange(is_in_parallel_region, is_in_parallel_region || count_ > 1);
    for (std::size_t i = next_index_++; i < count_; i = next_index_++) {
      try {
        task_(i);
        ++done_count_;
        after_task();
      } catch (...) {
        // After an interrupt, a worker's Cancellation must not displace the caller's exception.
        if (!is_interrupted_ || std::this_thread::get_id() == caller_) failure_.record(i);
        next_index_ = count_;
      }
    }
    is_in_parallel_region = was_among_tasks;
  }

  void report_progress() {
    poll_caller(label_.empty() ? Progress{} : Progress{label_, done_count_, count_});
  }

  void poll_caller(const Progress& progress) try {
    if (execution_.on_progress) execution_.on_progress(progress);
    if (enclosing_scope_ != nullptr) enclosing_scope_->run_check();
  } catch (...) {
    is_interrupted_ = true;
    next_index_ = count_;
    throw;
  }

  std::size_t count_;
  const Execution& execution_;
  const std::function<void(std::size_t)>& task_;
  std::string_view label_;
  const InterruptScope* enclosing_scope_ = get_interrupt_scope();
  std::thread::id caller_ = std::this_thread::get_id();

  std::atomic<std::size_t> next_index_ = 0;
  std::atomic<std::size_t> done_count_ = 0;
  std::atomic<bool> is_interrupted_ = false;
  FirstException failure_;
};

}  // namespace

int get_thread_count(const Execution& execution) {
  if (execution.threads < 0 || execution.threads > max_thread_count) {
    throw_input_error("threads is {}, but must be from 1 to {}", execution.threads,
                      max_thread_count);
  }
  return execution.threads > 0 ? execution.threads : get_default_thread_count();
}

void parallel_for(std::size_t count, const Execution& execution,
                  const std::function<void(std::size_t)>& task, std::string_view label) {
  const std::size_t threads = count > 1 && !is_in_parallel_region
                                  ? std::min<std::size_t>(count, get_thread_count(execution))
                                  : 1;
  TaskLoop(count, execution, task, label).run(threads);
}

}  // namespace skewfit
