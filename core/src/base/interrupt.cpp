#include "base/interrupt.hpp"

#include <utility>

namespace skewfit {
namespace {

thread_local const InterruptScope* innermost_scope = nullptr;

}  // namespace

InterruptScope::InterruptScope(std::function<void()> check)
    : check_(std::move(check)), enclosing_(std::exchange(innermost_scope, this)) {}

InterruptScope::~InterruptScope() { innermost_scope = enclosing_; }

const InterruptScope* get_interrupt_scope() { return innermost_scope; }

}  // namespace skewfit
