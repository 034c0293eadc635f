#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/table.hpp"

namespace skewfit::notation {

/// The level name of a number: an integer in full, any other to 15 digits, as in R.
std::string format_level(double x);

/// The numeric value of a level, if any: 1 for "1", "01", "1.0" and "TRUE".
std::optional<double> parse_level_number(std::string_view level);

/// Numbers become their distinct values in increasing order, and logical values become "FALSE" and
/// "TRUE". Dates become ISO 8601 text in order of time, with a time of day if any has one.
/// A factor is returned as it is. `name` is for messages.
Column as_factor(const Column& column, std::string_view name);

/// The levels that occur in a factor, in the factor's order.
std::vector<std::string> list_used_levels(const Column& factor);

/// The same factor with only the levels that occur in it.
Column drop_unused_levels(const Column& factor);

/// `factor` as it was given, before Unicode normalisation.
const Column& get_original_text(const Column& factor);

/// Verbatim text compares byte by byte, as it was given, even if it spells dates. Its mark is a
/// source that has a source.
Column mark_verbatim(const Column& factor);
bool is_verbatim(const Column& column);

/// Whether `column` has rows, and only missing numbers in them, as the literal NA has. Such a
/// column is compatible with any kind.
bool is_untyped_missing(const Column& column);

/// For each of `given`, the index of the same name in `known`, or Column::missing_code.
/// A name that is not found may match the one level that spells the same date.
/// With `by_number`, a name that is not found may match the one level with the same number.
std::vector<std::int32_t> match_levels(std::span<const std::string> given,
                                       std::span<const std::string> known, bool by_number);

}  // namespace skewfit::notation
