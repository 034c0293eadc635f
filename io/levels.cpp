#include "io/levels.hpp"

#include "base/input_error.hpp"
#include "io/encoding.hpp"
#include "io/number.hpp"

namespace skewfit::io {

void check_level_count(std::string_view column, std::size_t levels, std::size_t max_levels) {
  if (levels <= max_levels) return;
  throw_input_error("column '{}' has more than {} different values, the limit for a factor", column,
                    max_levels);
}

void LevelCoder::add(std::string_view text, std::size_t line) {
  auto entry = code_by_text_.find(text);
  if (entry == code_by_text_.end()) {
    entry = code_by_text_.emplace(text, Column::missing_code).first;
    if (missing_ == Missing::empty_string ? !text.empty() : !is_missing(text)) {
      require_utf8(text, line);
      check_level_count(column_, levels_.size() + 1, max_levels_);
      entry->second = static_cast<std::int32_t>(levels_.size());
      levels_.push_back({entry->first, line});
    }
  }
  const std::int32_t code = entry->second;
  if (code != Column::missing_code) ++levels_[code].count;
  codes_.push_back(code);
}

Column LevelCoder::to_column() const {
  std::vector<std::string> texts;
  texts.reserve(levels_.size());
  for (const Level& level : levels_) texts.emplace_back(level.text);
  return Column::text(codes_, std::move(texts));
}

}  // namespace skewfit::io
