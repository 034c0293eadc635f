#pragma once

#include <functional>

namespace skewfit {

/// Makes every computation that this thread starts during the scope's lifetime interruptible.
///
/// `check` is called often, and only on this thread, so it should be cheap. To stop the work,
/// throw: worker threads are cancelled, and the exception reaches the caller.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<void()> check);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  void run_check() const { check_(); }

 private:
  std::function<void()> check_;
  const InterruptScope* enclosing_;
};

}  // namespace skewfit
