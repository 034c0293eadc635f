#pragma once

#include <cmath>
#include <cstddef>
#include <map>

#include "linalg/linear_algebra.hpp"

namespace skewfit {

/// Sums multiples of sparse vectors, and recognises the entries that cancel.
class SparseAccumulator {
 public:
  void add_entry(std::size_t index, double value) {
    Entry& entry = entries_[index];
    entry.sum += value;
    entry.absolute_sum += std::abs(value);
  }

  void add_multiple(double factor, const SparseVector& vector) {
    for (const auto& [index, value] : vector) add_entry(index, factor * value);
  }

  /// The sum in order of index, without the entries that are at most `tolerance` times the sum of
  /// the absolute values of their terms.
  SparseVector get_sum(double tolerance = 0) const {
    SparseVector sum;
    for (const auto& [index, entry] : entries_) {
      if (std::abs(entry.sum) > tolerance * entry.absolute_sum) sum.emplace_back(index, entry.sum);
    }
    return sum;
  }

 private:
  struct Entry {
    double sum = 0;
    double absolute_sum = 0;
  };

  std::map<std::size_t, Entry> entries_;
};

}  // namespace skewfit
