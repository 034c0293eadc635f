#pragma once

#include <string>
#include <string_view>

#include "skewfit/error.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

/// A model as lossless JSON, in the format of docs/saved-models.md. Its rows are omitted.
std::string serialise(const Result& result);
/// Throws InputError for text that is damaged, or in a newer format.
Result deserialise(std::string_view text);

void save(const Result& result, const std::string& path);
Result load(const std::string& path);

/// A file could not be written.
class WriteError : public InputError {
 public:
  using InputError::InputError;
};

/// Replaces a file atomically or, on failure, leaves it unchanged and throws WriteError.
void write_file(const std::string& path, std::string_view contents);

}  // namespace skewfit
