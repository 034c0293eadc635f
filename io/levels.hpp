#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "skewfit/table.hpp"

namespace skewfit::io {

void check_level_count(std::string_view column, std::size_t levels, std::size_t max_levels);

/// Collects a text column as codes, keeping each distinct cell once.
class LevelCoder {
 public:
  struct Level {
    std::string_view text;
    std::size_t first_line = 0;
    std::size_t count = 0;
  };
  /// Which cells are missing: all that `is_missing` accepts, such as "NA", or only the empty one.
  enum class Missing { any_spelling, empty_string };

  LevelCoder(std::string column, std::size_t max_levels, Missing missing = Missing::any_spelling)
      : column_(std::move(column)), max_levels_(max_levels), missing_(missing) {}
  LevelCoder(LevelCoder&&) = default;  // a copy's levels would view the original's keys

  void add(std::string_view text, std::size_t line);

  /// In order of appearance, without the spellings of a missing value.
  const std::vector<Level>& levels() const { return levels_; }
  const std::vector<std::int32_t>& codes() const { return codes_; }

  const std::string& get_column_name() const { return column_; }

  Column to_column() const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::string column_;
  std::size_t max_levels_;
  Missing missing_;
  std::unordered_map<std::string, std::int32_t, Hash, std::equal_to<>> code_by_text_;
  std::vector<Level> levels_;
  std::vector<std::int32_t> codes_;
};

}  // namespace skewfit::io
