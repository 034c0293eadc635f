#include "io/patched_file.hpp"

#include <readstat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/input_error.hpp"

namespace skewfit::io {

PatchedFile::PatchedFile(const std::string& path)
    : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  if (!file_) throw_input_error("{}", std::strerror(errno));
  std::error_code error;
  end_ = std::filesystem::file_size(path, error);
  if (error) throw_input_error("{}", error.message());
}

bool PatchedFile::seek_offset(std::int64_t offset) {
  if (offset < 0) return false;
  const std::uint64_t target = begin_ + offset;
  if (target != position_ && fseeko(file_.get(), static_cast<off_t>(target), SEEK_SET) != 0) {
    return false;
  }
  position_ = target;
  return true;
}

std::size_t PatchedFile::read_into(char* buffer, std::size_t byte_count) {
  const std::uint64_t start = position_;
  const std::uint64_t remaining = end_ - std::min(start, end_);
  position_ += std::fread(buffer, 1, std::min<std::uint64_t>(byte_count, remaining), file_.get());
  for (auto entry = overrides_.lower_bound(start);
       entry != overrides_.end() && entry->first < position_; ++entry) {
    buffer[entry->first - start] = entry->second;
  }
  return position_ - start;
}

std::string PatchedFile::read_bytes(std::uint64_t offset, std::size_t byte_count) {
  if (offset >= size() || !seek_offset(static_cast<std::int64_t>(offset))) return {};
  std::string bytes(std::min<std::uint64_t>(byte_count, size() - offset), '\0');
  bytes.resize(read_into(bytes.data(), bytes.size()));
  return bytes;
}

void PatchedFile::override_bytes(std::uint64_t offset, std::string_view bytes) {
  for (const char byte : bytes) overrides_[begin_ + offset++] = byte;
}

void PatchedFile::restrict_range(std::uint64_t begin, std::uint64_t end) {
  end_ = begin_ + end;
  begin_ += begin;
}

void PatchedFile::attach_parser(readstat_parser_t* parser) {
  readstat_set_io_ctx(parser, this);
  readstat_set_open_handler(parser, [](const char* /*path*/, void* context) {
    return static_cast<PatchedFile*>(context)->seek_offset(0) ? 0 : -1;
  });
  readstat_set_close_handler(parser, [](void* /*context*/) { return 0; });
  readstat_set_read_handler(parser, [](void* buffer, std::size_t byte_count, void* context) {
    auto& file = *static_cast<PatchedFile*>(context);
    return static_cast<ssize_t>(file.read_into(static_cast<char*>(buffer), byte_count));
  });
  readstat_set_seek_handler(parser,
                            [](readstat_off_t offset, readstat_io_flags_t origin, void* context) {
                              auto& file = *static_cast<PatchedFile*>(context);
                              std::uint64_t target = offset;
                              if (origin == READSTAT_SEEK_CUR) target += file.get_position();
                              if (origin == READSTAT_SEEK_END) target += file.size();
                              const auto position = static_cast<readstat_off_t>(target);
                              return file.seek_offset(position) ? position : readstat_off_t{-1};
                            });
  readstat_set_update_handler(
      parser, [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
}

std::uint64_t decode_integer(std::string_view bytes, bool is_big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[is_big_endian ? i : bytes.size() - 1 - i]);
    value = value << 8 | byte;
  }
  return value;
}

std::string encode_integer(std::uint64_t value, std::size_t byte_count, bool is_big_endian) {
  std::string bytes;
  for (; bytes.size() < byte_count; value >>= 8) bytes += static_cast<char>(value & 0xFF);
  if (is_big_endian) std::ranges::reverse(bytes);
  return bytes;
}

}  // namespace skewfit::io
