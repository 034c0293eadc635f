#pragma once

#include <unistd.h>
#include <zip.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace skewfit::test {

/// A temporary directory, removed recursively on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory() : path_(std::filesystem::temp_directory_path() / "skewfit-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { std::filesystem::remove_all(path_); }

  std::string path(const std::string& name) const { return path_ + "/" + name; }

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view bytes) const {
    std::filesystem::remove(path(name));  // much quicker than truncating it
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  /// The same for a zip file, from its parts' names and contents.
  std::string write_zip(const std::string& name,
                        const std::map<std::string, std::string>& parts) const {
    zip_t* zip = zip_open(path(name).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [part, bytes] : parts) {
      const zip_int64_t index =
          zip_file_add(zip, part.c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
      zip_set_file_compression(zip, index, ZIP_CM_DEFLATE, 1);
    }
    if (zip_close(zip) != 0) throw std::runtime_error("cannot write " + path(name));
    return path(name);
  }

 private:
  std::string path_;
};

}  // namespace skewfit::test
