#pragma once

#include <csv.h>

#include <functional>
#include <string>
#include <vector>

#include "io/callback.hpp"
#include "io/options.hpp"
#include "io/row.hpp"
#include "skewfit/error.hpp"

namespace skewfit::io {

/// The separator of a file with one column.
inline constexpr char no_separator = '\0';

class TooManyColumns : public InputError {
 public:
  using InputError::InputError;
};

/// Splits delimited text, given in chunks of any size, into rows of cells. Blank lines are rows
/// too.
class Splitter {
 public:
  using Handler = std::function<void(const Row&)>;

  /// The first `skip` lines are not parsed, so their quotes need not match.
  Splitter(char separator, std::size_t skip, const Limits& limits, Handler handler);
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  void feed(std::string_view text);
  void finish();

 private:
  static void on_cell(void* text, std::size_t size, void* splitter);
  static void on_line_end(int character, void* splitter);

  std::string_view skip_lines(std::string_view text);
  std::size_t parse(std::string_view text);
  void check_cell(std::size_t size) const;
  // Reserves capacity for one more cell. Returns false if that would exceed a limit.
  [[gnu::cold]] bool reserve_cell(std::size_t cell_size);
  void grow_text(std::size_t size);
  std::span<Cell> cells() { return {cells_.data(), cell_count_}; }
  void end_line(int character);
  void emit_row();
  void check_quoted_lines() const;

  csv_parser parser_{};
  CallbackGuard guard_;
  bool is_aligned_;
  std::size_t skip_;
  Limits limits_;
  Handler handler_;

  std::size_t line_ = 1;
  bool after_return_ = false;
  std::size_t pending_return_count_ = 0;  // blank lines, unless a line feed follows
  std::vector<char> row_text_;  // the cells so far, end to end, in its first `row_size_` bytes
  std::size_t row_size_ = 0;
  std::vector<Cell> cells_;  // of which the first `cell_count_` are this row's
  std::size_t cell_count_ = 0;
  bool has_unusual_byte_ = false;  // in this row: a space, a control character, or beyond ASCII
};

}  // namespace skewfit::io
