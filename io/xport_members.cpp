// The record layout follows SAS technical paper TS-140 and its extension to version 8.
#include "io/xport_members.hpp"

#include "base/input_error.hpp"
#include "io/selection.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

constexpr std::size_t record_size = 80;
constexpr std::size_t library_header_size = 3 * record_size;

// The offsets of the member header records, in increasing order.
std::vector<std::uint64_t> find_member_offsets(PatchedFile& file) {
  constexpr std::size_t chunk_size = 4096 * record_size;
  std::vector<std::uint64_t> offsets;
  for (std::uint64_t start = library_header_size; start < file.size(); start += chunk_size) {
    const std::string chunk = file.read_bytes(start, chunk_size);
    for (std::size_t i = 0; i < chunk.size(); i += record_size) {
      const std::string_view record = std::string_view(chunk).substr(i);
      if (record.starts_with("HEADER RECORD*******MEMBER  HEADER RECORD!!!!!!!") ||
          record.starts_with("HEADER RECORD*******MEMBV8  HEADER RECORD!!!!!!!")) {
        offsets.push_back(start + i);
      }
    }
  }
  return offsets;
}

// The name follows "SAS     " in the member's third record.
std::string read_member_name(PatchedFile& file, std::uint64_t member_offset) {
  const bool is_version_8 = file.read_bytes(member_offset + 20, 6) == "MEMBV8";
  return make_excerpt(
      trim(file.read_bytes(member_offset + 2 * record_size + 8, is_version_8 ? 32 : 8)));
}

// Concatenating transport files leaves a library header in front of each later member.
std::uint64_t find_member_end(PatchedFile& file, std::uint64_t next_member_offset) {
  const std::uint64_t header_offset = next_member_offset - library_header_size;
  const bool has_header = file.read_bytes(header_offset, 23) == "HEADER RECORD*******LIB";
  return has_header && header_offset > 0 ? header_offset : next_member_offset;
}

}  // namespace

void select_xport_member(PatchedFile& file, const ReadOptions& options) {
  const std::vector<std::uint64_t> offsets = find_member_offsets(file);
  if (offsets.empty()) return;  // ReadStat reports the invalid file
  std::vector<std::string> names;
  names.reserve(offsets.size());
  for (const std::uint64_t offset : offsets) names.push_back(read_member_name(file, offset));

  const std::size_t index = options.sheet.empty() ? 0 : find_sheet_index(names, options.sheet);
  if (options.sheet.empty() && names.size() > 1 && options.on_note) {
    options.on_note(
        fmt::format("The first data set of the file was read; --sheet selects among {}.",
                    format_quoted_list(names)));
  }
  const std::string library_header = file.read_bytes(0, library_header_size);
  const bool is_last = index + 1 == offsets.size();
  file.restrict_range(offsets[index] - library_header_size,
                      is_last ? file.size() : find_member_end(file, offsets[index + 1]));
  file.override_bytes(0, library_header);
}

}  // namespace skewfit::io
