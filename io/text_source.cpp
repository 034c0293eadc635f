#include "io/text_source.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/input_error.hpp"
#include "io/file_signature.hpp"

namespace skewfit::io {

TextSource::TextSource(const std::string& path, const std::string& encoding)
    : file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose),
      encoding_(encoding) {
  if (!file_) throw_input_error("{}", std::strerror(errno));
  if (!encoding.empty()) converter_.emplace(encoding, "UTF-8");
}

bool TextSource::read(std::string& chunk) {
  constexpr unsigned chunk_bytes = 1 << 16;
  chunk.resize(chunk_bytes);
  const int size = gzread(file_.get(), chunk.data(), chunk_bytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw_input_error("{}", std::strerror(errno));
  if (status != Z_OK) throw_input_error("the gzip data are damaged or cut short");
  chunk.resize(size);
  if (std::exchange(is_at_start_, false)) check_text_signature(chunk);

  if (converter_ &&
      (size > 0 ? !converter_->convert(chunk) : converter_->has_incomplete_character())) {
    throw_input_error("the text is not valid {}; check --encoding", encoding_);
  }
  if (converter_ && size == 0) chunk = converter_->flush();
  return size > 0 || !chunk.empty();
}

}  // namespace skewfit::io
