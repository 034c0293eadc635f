#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct readstat_parser_s;

namespace skewfit::io {

/// A binary file as ReadStat should see it: one byte range, with some bytes overridden in memory.
/// Offsets are relative to the start of that range. The file on disk is never modified.
class PatchedFile {
 public:
  /// Throws InputError if `path` cannot be opened or is not a regular file.
  explicit PatchedFile(const std::string& path);

  std::uint64_t size() const { return end_ - begin_; }
  /// The offset after the last read or seek.
  std::uint64_t get_position() const { return position_ - begin_; }

  /// Returns fewer than `byte_count` bytes at the end of the range.
  std::string read_bytes(std::uint64_t offset, std::size_t byte_count);
  void override_bytes(std::uint64_t offset, std::string_view bytes);
  void restrict_range(std::uint64_t begin, std::uint64_t end);

  /// Redirects the input of `parser` to this object, which must outlive it.
  void attach_parser(readstat_parser_s* parser);

 private:
  bool seek_offset(std::int64_t offset);
  std::size_t read_into(char* buffer, std::size_t byte_count);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  // These offsets are relative to the start of the file on disk.
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t position_ = 0;
  std::map<std::uint64_t, char> overrides_;
};

/// The unsigned integer that `bytes`, at most 8, encode.
std::uint64_t decode_integer(std::string_view bytes, bool is_big_endian);
std::string encode_integer(std::uint64_t value, std::size_t byte_count, bool is_big_endian);

}  // namespace skewfit::io
