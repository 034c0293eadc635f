#include "io/read.hpp"

#include <filesystem>

#include "base/input_error.hpp"
#include "io/delimited.hpp"
#include "io/stat_file.hpp"
#include "io/text.hpp"
#include "io/workbook.hpp"

namespace skewfit::io {
namespace {

void check_options(const ReadOptions& options) {
  if (options.decimal && *options.decimal != '.' && *options.decimal != ',') {
    throw_input_error("--decimal must be '.' or ','");
  }
  if (options.separator && std::string_view("\"\r\n").find(*options.separator) != no_position) {
    throw_input_error("--separator cannot be a quote or a line end");
  }
}

Table read_by_extension(const std::string& path, const ReadOptions& options,
                        const ChooseColumns& choose) {
  const std::string extension = to_lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".xlsx" || extension == ".xlsm") return read_workbook(path, options, choose);
  if (!options.sheet.empty() && extension != ".xpt") {
    throw_input_error("--sheet is for .xlsx workbooks and .xpt libraries");
  }
  if (is_stat_file(extension)) return read_stat_file(path, extension, options, choose);
  return read_delimited(path, options, choose);
}

}  // namespace

Table read_table(const std::string& path, const ReadOptions& options, const ChooseColumns& choose) {
  check_options(options);
  try {
    return read_by_extension(path, options, choose);
  } catch (const InputError& error) {
    throw_input_error("{}: {}", path == "-" ? "standard input" : path, error.what());
  }
}

}  // namespace skewfit::io
