#include "skewfit/table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/design.hpp"
#include "base/input_error.hpp"
#include "base/table_copy.hpp"
#include "base/unicode.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_linear_search_columns = 64;

bool is_normalised(const std::string& level) {
  return is_ascii(level) || normalise_unicode(level) == level;
}

// Keeps the first of each set of equal levels, and returns the codes that index those kept.
Array<std::int32_t> merge_equal_levels(const Array<std::int32_t>& codes,
                                       std::vector<std::string>& levels) {
  std::unordered_map<std::string_view, std::int32_t> code_of_level;
  std::vector<std::string> distinct;
  std::vector<std::int32_t> merged_code;
  merged_code.reserve(levels.size());
  for (const std::string& level : levels) {
    const auto [entry, is_new] = code_of_level.try_emplace(level, distinct.size());
    if (is_new) distinct.push_back(level);
    merged_code.push_back(entry->second);
  }
  levels = std::move(distinct);
  return remap_codes(codes, merged_code);
}

// The levels are in the order of their codes. A code without a label is named by its number.
Column make_label_factor(const Array<double>& values, const ValueLabels& labels) {
  std::map<double, std::int32_t> code_of_value;
  for (const double value : values) {
    if (!std::isnan(value)) code_of_value.try_emplace(value);
  }
  std::vector<std::string> levels;
  for (auto& [value, code] : code_of_value) {
    const auto label = labels.find(value);
    code = static_cast<std::int32_t>(levels.size());
    levels.push_back(label == labels.end() ? fmt::format("{}", value) : label->second);
  }
  std::vector<std::int32_t> codes(values.size());
  std::ranges::transform(values, codes.begin(), [&](double value) {
    return std::isnan(value) ? Column::missing_code : code_of_value[value];
  });
  Array<std::int32_t> merged = merge_equal_levels(std::move(codes), levels);
  return Column::factor(std::move(merged), std::move(levels));
}

// One label, such as "90 or older", marks a special value of a measurement.
bool are_categories(const Array<double>& values, const ValueLabels& labels) {
  return labels.size() > 1 && std::ranges::all_of(values, [&](double value) {
           return std::isnan(value) || labels.contains(value);
         });
}

}  // namespace

Column Column::numeric(Array<double> values) {
  Column column;
  column.values_ = std::move(values);
  return column;
}

Column Column::logical(Array<double> values) {
  Column column = numeric(std::move(values));
  column.kind_ = Kind::logical;
  return column;
}

Column Column::factor(Array<std::int32_t> codes, std::vector<std::string> levels) {
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] < missing_code || codes[row] >= std::ssize(levels)) {
      throw_input_error("row {} of a factor with {} levels has the code {}", row + 1, levels.size(),
                        codes[row]);
    }
  }
  const bool needs_normalisation = !std::ranges::all_of(levels, is_normalised);
  Column column;
  column.kind_ = Kind::factor;
  column.codes_ = std::move(codes);
  column.levels_ = std::move(levels);
  if (!needs_normalisation) return column;
  std::vector<std::string> normalised;
  for (const std::string& level : column.levels_) normalised.push_back(normalise_unicode(level));
  Array<std::int32_t> merged = merge_equal_levels(column.codes_, normalised);
  return factor(std::move(merged), std::move(normalised)).with_source(column);
}

Column Column::text(std::vector<std::int32_t> codes, std::vector<std::string> levels) {
  std::vector<std::size_t> order(levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) -> const std::string& { return levels[i]; });

  std::vector<std::string> sorted;
  std::vector<std::int32_t> rank(levels.size());
  for (const std::size_t i : order) {
    if (sorted.empty() || sorted.back() != levels[i]) sorted.push_back(std::move(levels[i]));
    rank[i] = static_cast<std::int32_t>(sorted.size() - 1);
  }
  for (std::int32_t& code : codes) {
    if (code >= 0 && code < std::ssize(rank)) code = rank[code];
  }
  Column column = factor(std::move(codes), std::move(sorted));
  if (column.source_ == nullptr) return column;
  // Normalisation may have changed the order of the levels.
  return text({column.codes_.begin(), column.codes_.end()},
              {column.levels_.begin(), column.levels_.end()})
      .with_source(*column.source_);
}

Column Column::text(std::span<const std::string> cells) {
  std::unordered_map<std::string_view, std::int32_t> code_of;
  std::vector<std::int32_t> codes;
  std::vector<std::string> levels;
  codes.reserve(cells.size());
  for (const std::string& cell : cells) {
    const auto [entry, is_new] = code_of.try_emplace(cell, levels.size());
    if (is_new) levels.push_back(cell);
    codes.push_back(entry->second);
  }
  return text(std::move(codes), std::move(levels));
}

Column Column::date(Array<double> counts, DateUnit unit, Array<std::int32_t> utc_offsets) {
  if (!utc_offsets.empty() && utc_offsets.size() != counts.size()) {
    throw_input_error("{} dates have {} UTC offsets", counts.size(), utc_offsets.size());
  }
  Column column = numeric(std::move(counts));
  column.kind_ = Kind::date;
  column.date_unit_ = unit;
  column.utc_offsets_ = std::move(utc_offsets);
  return column;
}

Column Column::labelled(Array<double> values, ValueLabels labels, LabelledAs kind) {
  for (auto& [value, label] : labels) label = normalise_unicode(label);
  Column codes = numeric(values);
  codes.value_labels_ = std::make_shared<const ValueLabels>(std::move(labels));
  const ValueLabels& stored_labels = *codes.value_labels_;
  if (kind == LabelledAs::numeric ||
      (kind == LabelledAs::automatic && !are_categories(values, stored_labels))) {
    return codes;
  }
  Column column = make_label_factor(values, stored_labels).with_source(codes);
  column.value_labels_ = codes.value_labels_;
  return column;
}

Column Column::with_source(Column source) const {
  if (source.size() != size()) {
    throw_input_error("a column with {} rows has a source with {}", size(), source.size());
  }
  Column column = *this;
  column.source_ = std::make_shared<const Column>(std::move(source));
  return column;
}

Column Column::with_ambiguous_dates() const {
  Column column = *this;
  column.has_ambiguous_dates_ = true;
  return column;
}

bool Column::is_missing(std::size_t row) const {
  return is_factor() ? codes_[row] == missing_code : std::isnan(values_[row]);
}

Column Column::take(std::span<const std::size_t> rows) const {
  Column subset = *this;
  subset.values_ = values_.take(rows);
  subset.codes_ = codes_.take(rows);
  subset.utc_offsets_ = utc_offsets_.take(rows);
  if (source_) subset.source_ = std::make_shared<const Column>(source_->take(rows));
  return subset;
}

Column Column::owned() const {
  Column copy = *this;
  copy.values_ = values_.owned();
  copy.codes_ = codes_.owned();
  if (!utc_offsets_.empty()) copy.utc_offsets_ = utc_offsets_.owned();
  if (source_) copy.source_ = std::make_shared<const Column>(source_->owned());
  return copy;
}

Table Table::without_columns(std::size_t rows) {
  Table table;
  table.rows_ = rows;
  return table;
}

Table& Table::add(std::string name, Column column) {
  if (has(name)) throw_input_error("two columns are named '{}'", name);
  if (!columns_.empty() && column.size() != rows_) {
    throw_input_error("column '{}' has {} rows, but column '{}' has {}", name, column.size(),
                      names_.front(), rows_);
  }
  if (column.size() != rows_) {
    row_numbers_ = {};
    row_labels_ = nullptr;
  }
  rows_ = column.size();
  if (names_.size() >= max_linear_search_columns) {
    later_column_indices_.emplace(normalise_unicode(name), names_.size());
  }
  names_.push_back(std::move(name));
  columns_.push_back(std::move(column));
  return *this;
}

Table& Table::add(std::string name, Array<double> values) {
  return add(std::move(name), Column::numeric(std::move(values)));
}

Table& Table::replace(std::string_view name, Column column) {
  if (column.size() != (*this)[name].size()) {
    throw_input_error("column '{}' has {} rows, but its replacement has {}", name, rows_,
                      column.size());
  }
  columns_[*find_column_index(name)] = std::move(column);
  return *this;
}

Table& Table::set_row_labels(Column labels) {
  if (labels.size() != rows_) throw_input_error("{} rows have {} row labels", rows_, labels.size());
  row_labels_ = std::make_shared<const Column>(std::move(labels));
  return *this;
}

std::optional<std::size_t> Table::find_column_index(std::string_view name) const {
  for (std::size_t j = 0; j < std::min(names_.size(), max_linear_search_columns); ++j) {
    if (are_equivalent(names_[j], name)) return j;
  }
  if (later_column_indices_.empty()) return std::nullopt;
  const auto later = later_column_indices_.find(normalise_unicode(name));
  if (later == later_column_indices_.end()) return std::nullopt;
  return later->second;
}

bool Table::has(std::string_view name) const { return find_column_index(name).has_value(); }

const Column& Table::operator[](std::string_view name) const {
  const std::optional<std::size_t> position = find_column_index(name);
  if (!position) throw InputError(format_unknown_name("column", name, names_));
  return columns_[*position];
}

Table Table::take(std::span<const std::size_t> rows) const {
  Table subset = *this;
  subset.rows_ = rows.size();
  for (Column& column : subset.columns_) column = column.take(rows);
  std::vector<std::size_t> numbers(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) numbers[i] = row_number(rows[i]);
  subset.row_numbers_ = std::move(numbers);
  if (row_labels_) subset.set_row_labels(row_labels_->take(rows));
  return subset;
}

Table Table::select(std::span<const std::string> names) const {
  Table selected;
  selected.rows_ = rows_;
  selected.row_numbers_ = row_numbers_;
  selected.row_labels_ = row_labels_;
  for (const std::string& name : names) selected.add(name, (*this)[name]);
  return selected;
}

Table Table::owned() const { return make_owned_copy(*this, {.threads = 1}); }

std::size_t Table::row_number(std::size_t row) const {
  return row_numbers_.empty() ? row + 1 : row_numbers_[row];
}

}  // namespace skewfit
