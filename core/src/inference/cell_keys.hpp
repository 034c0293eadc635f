#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "skewfit/table.hpp"

// Saved models hold hashes made by these functions, so their values are part of the file format.
namespace skewfit {

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014), a bijection of 64-bit words.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// 64-bit FNV-1a. Unlike std::hash, it is the same on every platform.
constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

/// A 64-bit key for each cell of a column, equal for equal values however they are stored: the bits
/// of a number or of a level that spells one, and otherwise a hash of the level's text.
class CellKeys {
 public:
  explicit CellKeys(const Column& column);

  std::uint64_t get_key(std::size_t row) const {
    return level_keys_.empty() ? get_number_key(values_[row]) : level_keys_[codes_[row] + 1];
  }

 private:
  static constexpr std::uint64_t missing_key = 0x7ff8000000000000;

  // Adding 0.0 turns -0.0 into 0.0.
  static std::uint64_t get_number_key(double value) {
    return std::isnan(value) ? missing_key : std::bit_cast<std::uint64_t>(value + 0.0);
  }

  Array<double> values_;
  Array<std::int32_t> codes_;
  std::vector<std::uint64_t> level_keys_;  // For a factor: the missing value, then each level.
};

}  // namespace skewfit
