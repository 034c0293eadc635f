#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/options.hpp"
#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

namespace skewfit::cli {

/// A file of data that the command line names, with the options that say how to read it.
class DataFile {
 public:
  Option get_argument();
  Options options();

  /// Empty if none was given.
  const std::string& path() const { return path_; }
  /// Loads only the columns that `choose` returns or, without it, all.
  Table read(const io::ChooseColumns& choose = {}) const;
  /// `data` with the file's other date columns, whose order the core checks where it matters.
  /// Adds none if the file cannot be read again, or not in all its columns.
  Table add_date_columns(Table data) const;
  /// Returns `model` with its rows attached from this file.
  Result attach_to(const Result& model) const;
  /// The same from the file at `path`, which is read with this one's options.
  Result attach_file(const Result& model, std::string path) const;

  /// Throws InputError if `output`, the value of `option`, is this data file under any name, or if
  /// its directory does not exist. An empty `output` is accepted.
  void check_output(std::string_view option, const std::string& output) const;

 private:
  io::ReadOptions make_read_options() const;

  std::string path_;
  std::string separator_;
  std::string decimal_;
  std::string dash_;
  std::string date_order_;
  std::optional<int> skip_;
  bool header_ = false;
  bool no_header_ = false;
  io::ReadOptions read_options_;
};

}  // namespace skewfit::cli
