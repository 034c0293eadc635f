#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>

namespace skewfit {

/// An array whose entries are built on first use, by whichever thread needs one.
///
/// It is lock-free: two threads may build the same entry, and one copy is dropped. So an entry must
/// depend on its index alone.
template <class T, std::size_t size>
class LazyArray {
 public:
  LazyArray() = default;
  LazyArray(const LazyArray&) = delete;
  LazyArray& operator=(const LazyArray&) = delete;
  ~LazyArray() {
    for (const auto& entry : entries_) delete entry.load(std::memory_order_relaxed);
  }

  /// The entry at `index`. `build()` returns it if it is not there yet.
  template <class Build>
  const T& get(std::size_t index, const Build& build) const {
    const T* entry = entries_[index].load(std::memory_order_acquire);
    if (entry != nullptr) [[likely]] {
      return *entry;
    }
    return publish(index, build);
  }

 private:
  template <class Build>
  [[gnu::noinline]] const T& publish(std::size_t index, const Build& build) const {
    auto created = std::make_unique<const T>(build());
    const T* existing = nullptr;
    return entries_[index].compare_exchange_strong(existing, created.get()) ? *created.release()
                                                                            : *existing;
  }

  mutable std::array<std::atomic<const T*>, size> entries_{};
};

}  // namespace skewfit
