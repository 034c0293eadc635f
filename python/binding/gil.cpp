#include "gil.hpp"

#include <chrono>
#include <optional>
#include <thread>

namespace skewfit::python {
namespace {

using namespace std::chrono_literals;

// Before 3.14, an exiting interpreter unwinds any thread that asks for the GIL, and unwinding
// through a destructor aborts. This leaves such a thread asleep, as later versions do. It must have
// a frame of its own, or the compiler may drop the guard.
template <class Take>
[[gnu::noinline]] void take_gil_or_sleep(const Take& take) {
  struct Guard {
    bool has_gil = false;
    ~Guard() {
      while (!has_gil) std::this_thread::sleep_for(1h);
    }
  } guard;
  take();
  guard.has_gil = true;
}

}  // namespace

GilRelease::~GilRelease() {
  take_gil_or_sleep([&] { PyEval_RestoreThread(state_); });
}

void check_signals() {
  // Taking the GIL from a busy thread costs about 5 ms.
  constexpr auto interval = 100ms;
  thread_local auto last = std::chrono::steady_clock::now();
  const auto now = std::chrono::steady_clock::now();
  if (now - last < interval) return;
  last = now;

  PyGILState_STATE before{};
  take_gil_or_sleep([&] { before = PyGILState_Ensure(); });
  std::optional<nanobind::python_error> raised;
  if (PyErr_CheckSignals() != 0) raised.emplace();
  PyGILState_Release(before);
  if (raised) throw std::move(*raised);
}

}  // namespace skewfit::python
