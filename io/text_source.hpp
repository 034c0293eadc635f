#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/encoding.hpp"

struct gzFile_s;

namespace skewfit::io {

/// Reads a file or standard input ("-") as chunks of UTF-8 text, decompressing gzip data.
class TextSource {
 public:
  /// An empty `encoding` passes the bytes through.
  TextSource(const std::string& path, const std::string& encoding);

  /// Reads the next chunk into `chunk`. Returns false at the end of input.
  bool read(std::string& chunk);

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string encoding_;
  std::optional<EncodingConverter> converter_;
  bool is_at_start_ = true;
};

}  // namespace skewfit::io
