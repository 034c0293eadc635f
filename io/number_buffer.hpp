#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

#include "skewfit/array.hpp"

namespace skewfit::io {

/// A growable array of doubles. std::vector copies on growth, touching twice the memory; realloc
/// remaps the pages of a large block instead.
class NumberBuffer {
 public:
  void push_back(double value) {
    if (size_ == capacity_) grow();
    data_.get()[size_++] = value;
  }

  std::span<double> values() { return {data_.get(), size_}; }

  Array<double> release() && {
    const std::span<const double> all = values();
    return {all, std::move(data_)};
  }

 private:
  struct Free {
    void operator()(double* data) const { std::free(data); }
  };

  void grow() {
    const std::size_t capacity = std::max<std::size_t>(2 * capacity_, 16);
    double* old = data_.release();
    auto* grown = static_cast<double*>(std::realloc(old, capacity * sizeof(double)));
    data_.reset(grown != nullptr ? grown : old);
    if (grown == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }

  std::unique_ptr<double, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace skewfit::io
