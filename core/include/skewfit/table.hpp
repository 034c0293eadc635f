#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/array.hpp"

namespace skewfit {

/// What a date counts since 1970-01-01 00:00 UTC. Every interface uses days, with the time of day
/// as a fraction, except that R's POSIXct keeps its seconds.
enum class DateUnit { days, seconds };

/// The value labels of a Stata, SPSS or SAS variable, by code.
using ValueLabels = std::map<double, std::string>;

/// The kind of a labelled column. `automatic` is a factor if there are at least two labels and
/// every value has one, and is otherwise numeric.
enum class LabelledAs { automatic, numeric, factor };

/// One variable: numbers, truth values, the levels of a factor, or dates.
class Column {
 public:
  enum class Kind { numeric, logical, factor, date };

  /// The code of a factor's missing value. A missing number or truth value is NaN.
  static constexpr std::int32_t missing_code = -1;

  static Column numeric(Array<double> values);
  /// Each value is 0, 1 or NaN.
  static Column logical(Array<double> values);
  /// A categorical variable whose levels keep the given order. Codes index `levels`.
  /// Levels are put in Unicode normalisation form C, which may merge some.
  static Column factor(Array<std::int32_t> codes, std::vector<std::string> levels);
  /// Coded text: a factor whose levels are put in sorted order.
  static Column text(std::vector<std::int32_t> codes, std::vector<std::string> levels);
  /// Plain text: a factor whose levels are the distinct cells, in sorted order.
  static Column text(std::span<const std::string> cells);
  /// Dates or date-times; skewfit/dates.hpp makes them from text and from other epochs.
  /// `utc_offsets` is empty or, for data in a time zone, has each row's seconds east of UTC.
  static Column date(Array<double> counts, DateUnit unit = DateUnit::days,
                     Array<std::int32_t> utc_offsets = {});
  /// Numeric codes with labels. Of either kind, it compares with text by label, and otherwise acts
  /// as its codes wherever a number is needed.
  static Column labelled(Array<double> values, ValueLabels labels,
                         LabelledAs kind = LabelledAs::automatic);

  Kind kind() const { return kind_; }
  bool is_factor() const { return kind_ == Kind::factor; }
  bool is_date() const { return kind_ == Kind::date; }
  std::size_t size() const { return is_factor() ? codes_.size() : values_.size(); }
  bool is_missing(std::size_t row) const;

  /// Empty for a factor.
  const Array<double>& values() const { return values_; }
  /// Empty unless this is a factor.
  const Array<std::int32_t>& codes() const { return codes_; }
  const Array<std::string>& levels() const { return levels_; }
  DateUnit date_unit() const { return date_unit_; }
  const Array<std::int32_t>& utc_offsets() const { return utc_offsets_; }
  /// Null unless this is a labelled column.
  const ValueLabels* value_labels() const { return value_labels_.get(); }

  /// The column that this one was decoded from, or null: the codes of a labelled factor, the text
  /// or stored counts of dates, or text before Unicode normalisation. A model saved without column
  /// types reads dates and compares text in that form.
  const Column* source() const { return source_.get(); }
  Column with_source(Column source) const;

  /// Whether this is text that spells dates in more than one order of day, month and year.
  bool has_ambiguous_dates() const { return has_ambiguous_dates_; }
  Column with_ambiguous_dates() const;

  /// The given rows, in the given order.
  Column take(std::span<const std::size_t> rows) const;
  /// This column without any borrowed memory.
  Column owned() const;

 private:
  Kind kind_ = Kind::numeric;
  DateUnit date_unit_ = DateUnit::days;
  bool has_ambiguous_dates_ = false;
  Array<double> values_;
  Array<std::int32_t> codes_;
  Array<std::string> levels_;
  Array<std::int32_t> utc_offsets_;
  std::shared_ptr<const ValueLabels> value_labels_;
  std::shared_ptr<const Column> source_;
};

/// Named columns of equal length: the data that go in, and the tables that come out.
class Table {
 public:
  /// A table with a row count but no columns, as for predictions of a model without predictors.
  static Table without_columns(std::size_t rows);

  /// Throws InputError if the name is taken or the length differs from the other columns'.
  Table& add(std::string name, Column column);
  Table& add(std::string name, Array<double> values);
  /// Replaces a column by another of the same length. Throws InputError if there is none.
  Table& replace(std::string_view name, Column column);

  std::size_t rows() const { return rows_; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Column>& columns() const { return columns_; }
  bool has(std::string_view name) const;
  /// Throws InputError, with the nearest name, if there is no such column.
  const Column& operator[](std::string_view name) const;

  /// The given rows, in the given order. They keep their row numbers.
  Table take(std::span<const std::size_t> rows) const;
  /// The named columns, with this table's rows and row numbers even if `names` is empty.
  Table select(std::span<const std::string> names) const;
  /// This table without any borrowed memory.
  Table owned() const;

  /// The number of `row`, counted from 1, in the user's original table. Messages use this.
  std::size_t row_number(std::size_t row) const;

  /// A label for each row apart from the columns, such as a pandas index, or null. `take`, `select`
  /// and `owned` keep the labels. Methods that depend on row order check labels that are dates.
  const Column* row_labels() const { return row_labels_.get(); }
  /// Throws InputError unless `labels` has `rows()` values.
  Table& set_row_labels(Column labels);

 private:
  std::optional<std::size_t> find_column_index(std::string_view name) const;

  std::size_t rows_ = 0;
  std::vector<std::string> names_;
  std::vector<Column> columns_;
  // Indices of all but the first few columns. Those are searched linearly, so most tables copy no
  // map.
  std::map<std::string, std::size_t, std::less<>> later_column_indices_;
  Array<std::size_t> row_numbers_;  // empty: 1, 2, 3, ...
  std::shared_ptr<const Column> row_labels_;
};

}  // namespace skewfit
