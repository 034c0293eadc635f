#include "io/separator.hpp"

#include <algorithm>
#include <compare>

#include "io/number.hpp"
#include "io/sample.hpp"
#include "io/splitter.hpp"
#include "io/text.hpp"
#include "skewfit/error.hpp"

namespace skewfit::io {
namespace {

Sample split_sample(std::string_view head, char separator, std::size_t skip, const Limits& limits) {
  constexpr std::size_t chunk_bytes = 4096;
  Sample sample;
  Splitter splitter(separator, skip, limits, [&](const Row& row) {
    if (!sample.is_full()) sample.add(row);
  });
  try {
    for (std::size_t at = 0; at < head.size() && !sample.is_full(); at += chunk_bytes) {
      splitter.feed(head.substr(at, chunk_bytes));
    }
    splitter.finish();
  } catch (const TooManyColumns&) {
    if (separator != ' ') throw;  // a long text has many spaces
  } catch (const InputError&) {   // NOLINT(bugprone-empty-catch)
    // A wrong separator causes quoting errors. With the correct one, the main pass reports the same
    // error.
  }
  return sample;
}

struct Score {
  std::size_t rows = 0;          // of the usual width
  std::size_t number_bytes = 0;  // in those rows

  friend auto operator<=>(const Score&, const Score&) = default;
};

Score compute_score(const Sample& sample) {
  const std::size_t width = sample.get_modal_cell_count();
  Score total;
  if (width < 2) return total;
  for (const Row& row : sample.rows()) {
    if (row.cells.size() != width) continue;
    ++total.rows;
    for (const Cell& cell : row.cells) {
      if (is_number(cell.text) && !cell.text.ends_with(',')) total.number_bytes += cell.text.size();
    }
  }
  return total;
}

// Lines such as "1,5" or "1 200" are single numbers if the line above them is a single cell.
bool is_one_column(const Sample& lines, char separator, const ReadOptions& options) {
  const auto holds_number = [](const Sample::Entry& line) { return line.number_count > 0; };
  const auto& rows = lines.rows();
  const auto first = std::ranges::find_if(rows, holds_number);
  if (2 * std::count_if(first, rows.end(), holds_number) <= rows.end() - first) return false;
  if (first == rows.begin() && options.decimal == separator) return true;
  // The column name may be further up, above missing values.
  auto name = first == rows.begin() ? first : first - 1;
  while (name != rows.begin() && is_missing_number(name->get_first_text())) --name;
  return name->get_first_text().find(separator) == no_position;
}

}  // namespace

char find_separator(std::string_view head, std::size_t skip, const ReadOptions& options) {
  char best = no_separator;
  Score best_score;
  // A tie goes to the character that is rarer inside cells.
  for (const char separator : {'\t', ';', '|', ','}) {
    if (head.find(separator) == no_position) continue;
    const Score candidate = compute_score(split_sample(head, separator, skip, options.limits));
    if (candidate > best_score) {
      best = separator;
      best_score = candidate;
    }
  }
  // Titles, names and padding also contain spaces, so ' ' must win on both row count and numeric
  // bytes.
  const Score aligned = compute_score(split_sample(head, ' ', skip, options.limits));
  if (aligned.rows > best_score.rows && aligned.number_bytes > best_score.number_bytes) best = ' ';

  if (best != ',' && best != ' ') return best;
  const Sample lines = split_sample(head, no_separator, skip, options.limits);
  return is_one_column(lines, best, options) ? no_separator : best;
}

}  // namespace skewfit::io
