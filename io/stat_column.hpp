#pragma once

#include <map>
#include <optional>
#include <string>

#include "io/levels.hpp"
#include "io/number_buffer.hpp"
#include "io/options.hpp"
#include "io/selection.hpp"
#include "io/stored_dates.hpp"

namespace skewfit::io {

/// A named set of value labels, which several variables may share.
struct LabelSet {
  ValueLabels numeric_labels;
  std::map<std::string, std::string, std::less<>> string_labels;
};

/// Collects a variable of a Stata, SPSS or SAS file, whose type the file states.
class StatColumn {
 public:
  /// `date_encoding` is set if the variable's display format shows a date.
  StatColumn(const SelectedColumn& column, LabelSet labels,
             std::optional<DateEncoding> date_encoding, const ReadOptions& options)
      : column_(column),
        labels_(std::move(labels)),
        date_encoding_(date_encoding),
        options_(options),
        level_coder_(column.name, options.limits.levels, LevelCoder::Missing::empty_string) {}

  void add(double value) { numbers_.push_back(value); }
  void add(std::string_view text);

  Column finish() &&;

 private:
  SelectedColumn column_;
  LabelSet labels_;
  std::optional<DateEncoding> date_encoding_;
  const ReadOptions& options_;
  NumberBuffer numbers_;
  LevelCoder level_coder_;
};

}  // namespace skewfit::io
