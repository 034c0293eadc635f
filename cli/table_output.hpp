#pragma once

#include <optional>
#include <string>

#include "skewfit/report.hpp"

namespace skewfit::cli {

/// The options that choose the form of what is printed: --json and --format.
class TableOutput {
 public:
  Options options();
  /// Throws InputError for an unknown --format, or for --format with --json. Call before fitting.
  void check() const;

  bool is_json() const { return json_; }
  /// Unset if none was given.
  std::optional<TableFormat> format() const;
  /// True if neither option was given, so that a command may print its summary.
  bool is_unset() const { return !json_ && format_.empty(); }

  /// Prints `table` in the requested format, or else in the default format.
  void show(const Table& table, TableFormat default_format = TableFormat::csv) const;

 private:
  bool json_ = false;
  std::string format_;
};

}  // namespace skewfit::cli
