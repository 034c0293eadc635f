#pragma once

#include <nanobind/nanobind.h>

#include "skewfit/interrupt.hpp"

namespace skewfit::python {

/// Periodically acquires the GIL and runs Python's signal handlers, so that Ctrl-C raises
/// KeyboardInterrupt.
void check_signals();

/// Releases the GIL, and polls for signals, while it lives. Unlike nanobind's own guard, it does
/// not abort the process if the interpreter exits while a daemon thread is inside the core.
class GilRelease {
 public:
  GilRelease() : state_(PyEval_SaveThread()) {}
  ~GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

 private:
  InterruptScope interrupt_scope_{check_signals};
  PyThreadState* state_;
};

template <class Work>
auto without_gil(const Work& work) {
  const GilRelease release;
  return work();
}

/// Marks a function whose arguments and result hold no Python object.
using ReleasesGil = nanobind::call_guard<GilRelease>;

}  // namespace skewfit::python
