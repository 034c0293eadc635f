#pragma once

#include <exception>

namespace skewfit::io {

/// Captures an exception thrown in a C library's callback, since it must not unwind C frames.
class CallbackGuard {
 public:
  /// Runs `action` unless an earlier action threw. Returns false if any action has thrown.
  template <class Action>
  bool run(const Action& action) noexcept {
    if (failure_) return false;
    try {
      action();
      return true;
    } catch (...) {
      failure_ = std::current_exception();
      return false;
    }
  }

  /// Call when the library has returned.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace skewfit::io
