#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/tile.hpp"

namespace skewfit {

/// A subset of a tile's rows, packed so that work specific to them fills all SIMD lanes.
class RowSubset {
 public:
  /// The indices below `count` that satisfy `predicate`. Branch-free, to avoid mispredictions.
  template <class Predicate>
  static RowSubset from_predicate(std::size_t count, const Predicate& predicate) {
    RowSubset rows;
    std::size_t size = 0;
    for (std::size_t i = 0; i < count; ++i) {
      rows.rows_[size] = static_cast<std::uint16_t>(i);
      size += predicate(i) ? 1 : 0;
    }
    rows.size_ = size;
    return rows;
  }

  static RowSubset from_nonzero(ConstSpan x) {
    return from_predicate(x.size(), [x](std::size_t i) { return x[i] != 0; });
  }

  void add(std::size_t row) { rows_[size_++] = static_cast<std::uint16_t>(row); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t operator[](std::size_t i) const { return rows_[i]; }
  const std::uint16_t* begin() const { return rows_.data(); }
  const std::uint16_t* end() const { return rows_.data() + size_; }

  /// Packs these rows of `from` into the start of `to`.
  ConstSpan gather(const double* from, TileBuffer& to) const {
    for (std::size_t i = 0; i < size_; ++i) to[i] = from[rows_[i]];
    return to.first(size_);
  }

  /// The reverse of `gather`.
  void scatter(const TileBuffer& from, double* to) const {
    for (std::size_t i = 0; i < size_; ++i) to[rows_[i]] = from[i];
  }

 private:
  std::array<std::uint16_t, tile_rows> rows_;
  std::size_t size_ = 0;
};

}  // namespace skewfit
