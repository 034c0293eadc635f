#include "io/write_csv.hpp"

#include <cerrno>
#include <system_error>

#include "skewfit/output.hpp"

namespace skewfit::io {
namespace {

void check_written(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write the table");
}

}  // namespace

void write_csv(const Table& table, std::FILE* file) {
  for_each_csv_line(table, [&](const std::string& line) {
    check_written(std::fwrite(line.data(), 1, line.size(), file) == line.size());
  });
  check_written(std::fflush(file) == 0);
}

}  // namespace skewfit::io
