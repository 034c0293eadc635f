#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace skewfit {

/// An immutable contiguous array. Copies share the storage.
template <class T>
class Array {
 public:
  Array() = default;

  Array(std::vector<T> values) {  // NOLINT(google-explicit-constructor)
    auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    values_ = *owner;
    owner_ = std::move(owner);
  }

  Array(std::initializer_list<T> values) : Array(std::vector<T>(values)) {}

  /// Values that stay alive and unchanged for as long as `owner` does.
  Array(std::span<const T> values, std::shared_ptr<const void> owner)
      : values_(values), owner_(std::move(owner)) {}

  /// A view of the caller's memory, valid during the call that it is passed to.
  static Array borrow(std::span<const T> values) { return Array(values, nullptr); }

  /// The same values in storage that outlives the caller's: a copy only if they were borrowed.
  Array owned() const { return owner_ ? *this : Array(std::vector<T>(begin(), end())); }

  bool is_borrowed() const { return !owner_; }

  /// The values at the given positions. An empty array stays empty.
  Array take(std::span<const std::size_t> positions) const {
    if (empty()) return {};
    std::vector<T> taken(positions.size());
    for (std::size_t i = 0; i < positions.size(); ++i) taken[i] = values_[positions[i]];
    return taken;
  }

  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  const T* data() const { return values_.data(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  const T& operator[](std::size_t i) const { return values_[i]; }

 private:
  std::span<const T> values_;
  std::shared_ptr<const void> owner_;
};

}  // namespace skewfit
