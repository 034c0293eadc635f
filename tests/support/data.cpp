#include "support/data.hpp"

#include <cstdlib>
#include <filesystem>

#include "io/read.hpp"

namespace skewfit::test {

std::optional<Table> load_shared_table(const std::string& file) {
  namespace fs = std::filesystem;
  const fs::path shared = "../shared";
  const char* directory = std::getenv("SKEWFIT_DATA");
  const fs::path path = (directory != nullptr ? fs::path(directory) : shared / "data") / file;
  if (fs::exists(path)) return io::read_table(path.string());
  if (std::getenv("CI") != nullptr && fs::exists(shared)) ADD_FAILURE() << path << " is missing";
  return {};
}

}  // namespace skewfit::test
