#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/patched_file.hpp"

namespace skewfit::io {

/// The last .dta format whose value label tables ReadStat 1.1.8 cannot parse.
inline constexpr int last_legacy_stata_format = 108;

struct StataLabel {
  std::string table_name;
  std::int32_t code = 0;
  std::string text;  ///< in the file's encoding
};

/// Reads the value label tables of a .dta file of format 108 or earlier, which extend from `offset`
/// to the end of the file. Throws InputError if one is truncated.
std::vector<StataLabel> read_legacy_stata_labels(PatchedFile& file, std::uint64_t offset);

}  // namespace skewfit::io
