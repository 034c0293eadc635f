#pragma once

#include <array>
#include <cstdint>

namespace skewfit {

/// Identifies a family of per-row random streams.
struct RandomKey {
  std::uint64_t seed = 0;
  std::uint64_t replicate = 0;
  std::uint64_t purpose = 0;  ///< Distinguishes streams within one replicate.
};

/// The random numbers of one row of one replicate.
///
/// They come from the counter-based generator Philox (Salmon, Moraes, Dror and Shaw 2011), so they
/// depend on the key and the row alone: not on threads, other rows or the standard library.
class RandomStream {
 public:
  RandomStream(const RandomKey& key, std::uint64_t row) : key_(key), row_(row) {}

  /// The same stream, with its first block precomputed. See RowStreams.
  RandomStream(const RandomKey& key, std::uint64_t row,
               const std::array<std::uint64_t, 4>& first_block)
      : key_(key), row_(row), block_count_(1), block_(first_block), next_index_(0) {}

  std::uint64_t draw_bits() {
    if (next_index_ == block_.size()) generate_block();
    return block_[next_index_++];
  }

  /// Uniform on the open interval (0, 1).
  double draw_uniform() { return (static_cast<double>(draw_bits() >> 12U) + 0.5) * 0x1p-52; }

  /// Uniform on 0 ... count - 1, with a bias below count / 2^52.
  std::uint64_t draw_index(std::uint64_t count) {
    return static_cast<std::uint64_t>(draw_uniform() * static_cast<double>(count));
  }

 private:
  void generate_block();

  RandomKey key_;
  std::uint64_t row_;
  std::uint64_t block_count_ = 0;
  std::array<std::uint64_t, 4> block_{};
  std::size_t next_index_ = 4;
};

}  // namespace skewfit
