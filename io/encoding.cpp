#include "io/encoding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "base/input_error.hpp"

namespace skewfit::io {

EncodingConverter::EncodingConverter(const std::string& from, const char* to)
    : handle_(iconv_open(to, from.c_str())) {
  if (reinterpret_cast<std::intptr_t>(handle_) == -1) {
    throw_input_error("unknown --encoding '{}'; usual ones are windows-1252, latin1 and utf-16",
                      from);
  }
}

bool EncodingConverter::convert(std::string& chunk) {
  constexpr std::size_t max_expansion_factor = 4;
  pending_bytes_ += chunk;
  chunk.resize(max_expansion_factor * (pending_bytes_.size() + 1));  // 1 for a delayed letter
  char* in = pending_bytes_.data();
  char* out = chunk.data();
  std::size_t in_left = pending_bytes_.size();
  std::size_t out_left = chunk.size();
  const bool stopped = iconv(handle_, &in, &in_left, &out, &out_left) == std::size_t(-1);
  const bool is_valid = !stopped || errno == EINVAL;
  pending_bytes_.erase(0, pending_bytes_.size() - in_left);
  chunk.resize(chunk.size() - out_left);
  return is_valid;
}

std::string EncodingConverter::flush() {
  std::array<char, 32> buffer;
  char* out = buffer.data();
  std::size_t out_left = buffer.size();
  iconv(handle_, nullptr, nullptr, &out, &out_left);
  pending_bytes_.clear();
  return {buffer.data(), out};
}

void require_utf8(std::string_view text, std::size_t line) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return;
  EncodingConverter converter("UTF-8", "UTF-32LE");
  std::string copy(text);
  if (!converter.convert(copy) || converter.has_incomplete_character()) {
    throw_input_error(
        "line {} is not UTF-8 text; name the file's encoding, as in --encoding windows-1252", line);
  }
}

}  // namespace skewfit::io
