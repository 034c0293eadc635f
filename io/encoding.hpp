#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace skewfit::io {

/// Converts text between encodings, one chunk at a time.
class EncodingConverter {
 public:
  /// Throws InputError if iconv does not know `from`.
  EncodingConverter(const std::string& from, const char* to);
  EncodingConverter(const EncodingConverter&) = delete;
  EncodingConverter& operator=(const EncodingConverter&) = delete;
  ~EncodingConverter() { iconv_close(handle_); }

  /// Converts `chunk` in place. Returns false if it is invalid in the source encoding. An
  /// incomplete trailing character is buffered until the next call.
  bool convert(std::string& chunk);
  bool has_incomplete_character() const { return !pending_bytes_.empty(); }
  /// Ends the text, and returns what iconv still holds: windows-1255 and windows-1258 delay each
  /// letter until it is known that no combining mark follows. Discards an incomplete character.
  std::string flush();

 private:
  iconv_t handle_;
  std::string pending_bytes_;
};

/// Throws InputError if `text` is not valid UTF-8. Only stored or displayed text needs this check.
void require_utf8(std::string_view text, std::size_t line);

}  // namespace skewfit::io
