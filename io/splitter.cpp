#include "io/splitter.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "base/input_error.hpp"
#include "io/number.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

// Strict mode, because libcsv otherwise merges the rows after a misplaced quote into one cell.
constexpr unsigned char lenient = CSV_REPALL_NL | CSV_EMPTY_IS_NULL | CSV_STRICT_FINI;
constexpr unsigned char strict = lenient | CSV_STRICT;

// Returns whether any byte may be padding or a line break. libcsv has just written these bytes one
// at a time, and memcpy's wide reads would have to wait for them.
bool copy_cell(const char* text, std::size_t size, char* copy) {
  bool is_unusual = false;
  for (std::size_t i = 0; i < size; ++i) {
    const char c = text[i];
    copy[i] = c;
    is_unusual |= static_cast<signed char>(c) <= ' ';
  }
  return is_unusual;
}

std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (end > start || separator != ' ') pieces.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

// Whether the cell at `position`, without its quotes, would make several rows as wide as this one
// and with numbers in the same columns.
bool contains_rows(std::span<const Cell> row, std::size_t position, char separator) {
  const std::string_view text = row[position].text;
  if (text.find('\n') == no_position || text.find(separator) == no_position) return false;
  const std::vector<std::string_view> lines = split_text(text, '\n');
  if (lines.size() == 2 && text.find(", ") != no_position) return false;  // an address
  bool has_number = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::size_t first = i == 0 ? position : 0;
    const std::size_t end = i + 1 == lines.size() ? position + 1 : row.size();
    const std::vector<std::string_view> cells = split_text(lines[i], separator);
    if (cells.size() != end - first) return false;
    for (std::size_t j = first; j < end; ++j) {
      const std::string_view cell = cells[j - first];
      if (j == position || is_missing_number(cell) || is_missing_number(row[j].text)) continue;
      if (is_number(cell) != is_number(row[j].text)) return false;
      has_number |= is_number(cell);
    }
  }
  return has_number;
}

}  // namespace

Splitter::Splitter(char separator, std::size_t skip, const Limits& limits, Handler handler)
    : is_aligned_(separator == ' '),
      skip_(skip),
      limits_(limits),
      handler_(std::move(handler)),
      row_text_(1) {
  csv_init(&parser_, strict);
  csv_set_delim(&parser_, separator);
  csv_set_blk_size(&parser_, 1 << 14);
}

void Splitter::feed(std::string_view text) {
  text = skip_lines(text);
  std::string without_tabs;
  if (is_aligned_) {
    without_tabs = text;
    std::ranges::replace(without_tabs, '\t', ' ');
    text = without_tabs;
  }
  for (text.remove_prefix(parse(text)); !text.empty(); text.remove_prefix(parse(text))) {
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_.quoted != 0) {
      throw_input_error(
          "line {} has a quoted cell that is not closed, or has text after its closing quote; "
          "double any quote inside a cell, or check --separator and --skip",
          line_);
    }
    // A quote inside an unquoted cell, as in 5'10", is only a character.
    csv_set_opts(&parser_, lenient);
    text.remove_prefix(parse(text.substr(0, 1)));
    csv_set_opts(&parser_, strict);
  }
  check_cell(parser_.entry_pos);
}

void Splitter::finish() {
  const int status = csv_fini(&parser_, on_cell, on_line_end, this);
  guard_.rethrow();
  if (status != 0) throw_input_error("line {} opens a quote that is never closed", line_);
}

std::string_view Splitter::skip_lines(std::string_view text) {
  for (; line_ <= skip_ && !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (c == '\r' || (c == '\n' && !after_return_)) ++line_;
    after_return_ = c == '\r';
  }
  return text;
}

std::size_t Splitter::parse(std::string_view text) {
  if (text.empty()) return 0;
  const std::size_t used =
      csv_parse(&parser_, text.data(), text.size(), on_cell, on_line_end, this);
  guard_.rethrow();
  return used;
}

void Splitter::on_cell(void* text, std::size_t size, void* splitter) {
  auto& self = *static_cast<Splitter*>(splitter);
  if (text == nullptr && self.is_aligned_) return;
  const bool has_capacity = size <= self.limits_.cell_bytes &&
                            self.cell_count_ < self.cells_.size() &&
                            self.row_size_ + size <= self.row_text_.size();
  if (!has_capacity && !self.reserve_cell(size)) return;
  char* copy = self.row_text_.data() + self.row_size_;
  self.row_size_ += size;
  self.cells_[self.cell_count_++].text = {copy, size};
  self.has_unusual_byte_ |= copy_cell(static_cast<const char*>(text), size, copy);
}

void Splitter::on_line_end(int character, void* splitter) {
  auto& self = *static_cast<Splitter*>(splitter);
  self.guard_.run([&] { self.end_line(character); });
}

void Splitter::check_cell(std::size_t size) const {
  if (size <= limits_.cell_bytes) return;
  throw_input_error("line {} has a cell of more than {} bytes, the limit; is a quote left open?",
                    line_, limits_.cell_bytes);
}

bool Splitter::reserve_cell(std::size_t cell_size) {
  return guard_.run([&] {
    check_cell(cell_size);
    if (cell_count_ == limits_.columns) {
      throw TooManyColumns(
          fmt::format("line {} has more than {} columns, the limit", line_, limits_.columns));
    }
    if (row_size_ + cell_size > row_text_.size()) grow_text(row_size_ + cell_size);
    if (cell_count_ == cells_.size()) cells_.emplace_back();
  });
}

void Splitter::grow_text(std::size_t size) {
  if (size > limits_.row_bytes) {
    throw_input_error("line {} is longer than {} bytes, the limit", line_, limits_.row_bytes);
  }
  std::vector<char> larger(std::min(2 * size, limits_.row_bytes));
  std::ranges::copy(row_text_, larger.begin());
  for (Cell& cell : cells()) {
    cell.text = {larger.data() + (cell.text.data() - row_text_.data()), cell.text.size()};
  }
  row_text_ = std::move(larger);
}

// libcsv reports CR and LF each by itself. LF, CR, CR LF and CR CR LF all end one line.
void Splitter::end_line(int character) {
  if (std::exchange(after_return_, character == '\r') && cell_count_ == 0) {
    pending_return_count_ = character == '\r' ? pending_return_count_ + 1 : 0;
    return;
  }
  for (; pending_return_count_ > 0; --pending_return_count_) handler_({line_++, {}});
  emit_row();
}

void Splitter::emit_row() {
  const std::string_view text(row_text_.data(), row_size_);
  bool has_breaks = false;
  if (std::exchange(has_unusual_byte_, false)) {
    for (Cell& cell : cells()) cell.text = trim(cell.text);
    has_breaks = text.find('\n') != no_position;
  }
  if (has_breaks) check_quoted_lines();
  handler_({line_++, cells()});
  if (has_breaks) line_ += std::ranges::count(text, '\n');
  cell_count_ = 0;
  row_size_ = 0;
}

// Two unmatched quotes merge all the rows between them into one well-formed cell.
void Splitter::check_quoted_lines() const {
  std::size_t first = line_;
  for (std::size_t i = 0; i < cell_count_; ++i) {
    const std::size_t last = first + std::ranges::count(cells_[i].text, '\n');
    if (contains_rows({cells_.data(), cell_count_}, i, static_cast<char>(parser_.delim_char))) {
      throw_input_error(
          "lines {} to {} look like rows, but quotes on the first and the last join them into one "
          "cell; remove those two quotes",
          first, last);
    }
    first = last;
  }
}

}  // namespace skewfit::io
