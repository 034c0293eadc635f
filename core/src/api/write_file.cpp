#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>

#include "base/input_error.hpp"
#include "skewfit/storage.hpp"

namespace skewfit {
namespace {

namespace fs = std::filesystem;

void check_system_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    check_system_call(written >= 0 || errno == EINTR);
    if (written > 0) bytes.remove_prefix(written);
  }
}

class OpenFile {
 public:
  OpenFile(const fs::path& path, int flags, mode_t mode = 0)
      : descriptor_(::open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, mode)) {
    check_system_call(descriptor_ >= 0);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

// The final target of a chain of symbolic links, which need not exist.
fs::path resolve_symlinks(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// `old` describes the file that is there, if any.
void replace_file(const fs::path& target, std::string_view contents, const struct stat* old) {
  std::random_device random;
  const fs::path temporary_path =
      target.parent_path() / fmt::format(".skewfit-{:08x}{:08x}", random(), random());
  const OpenFile file(temporary_path, O_CREAT | O_EXCL, old != nullptr ? 0600 : 0666);
  try {
    write_all(file.descriptor(), contents);
    if (old != nullptr) {
      // Only root may change a file's owner, and some file systems store no owner or mode.
      std::ignore = ::fchown(file.descriptor(), ::geteuid() == 0 ? old->st_uid : -1, old->st_gid);
      std::ignore = ::fchmod(file.descriptor(), old->st_mode & 0777);
    }
    check_system_call(::fsync(file.descriptor()) == 0);
    fs::rename(temporary_path, target);
  } catch (const std::system_error&) {
    ::unlink(temporary_path.c_str());
    throw;
  }
}

}  // namespace

void write_file(const std::string& path, std::string_view contents) try {
  struct stat old {};
  if (::stat(path.c_str(), &old) != 0) {
    check_system_call(errno == ENOENT);
    return replace_file(resolve_symlinks(path), contents, nullptr);
  }
  // /dev/stdout may lead to a file that the shell holds open, and has perhaps written to.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream_status {};
    if (::fstat(stream, &stream_status) == 0 && stream_status.st_dev == old.st_dev &&
        stream_status.st_ino == old.st_ino) {
      return write_all(stream, contents);
    }
  }
  // Opening fails for a read-only file, which a rename would replace regardless.
  const OpenFile file(path, 0);
  if (!S_ISREG(old.st_mode)) return write_all(file.descriptor(), contents);
  replace_file(resolve_symlinks(path), contents, &old);
} catch (const std::system_error& error) {
  throw WriteError(fmt::format("cannot write '{}': {}", path, error.code().message()));
}

}  // namespace skewfit
