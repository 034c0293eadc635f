#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formula/syntax.hpp"
#include "skewfit/table.hpp"

namespace skewfit::notation {

/// The call signature of an elementwise function.
struct Signature {
  std::string_view name;
  std::size_t min_argument_count = 1;
  std::size_t max_argument_count = 1;
  std::string_view second_argument;  ///< Its name, if it may be given by name.
};

/// Null if there is no such function.
const Signature* find_function(std::string_view name);
std::vector<std::string> list_expression_functions();

/// Whether `node` is as.Date(x) or as.POSIXct(x), whose argument may be a list within a list.
bool is_date_conversion(const Node& node);

/// Whether the factors of a table have all the levels of their variables, as at a fit, or may have
/// only some, as in new data. Only a complete set shows that text holds no number to compare with.
enum class LevelSet { complete, partial };

/// The value of a tree that a Scope has bound: one for each row, or just one if it reads no column.
Column evaluate(const Node& node, const Table& rows, LevelSet level_set = LevelSet::partial);

/// The items of a bound list: `c(1, 2.5)`, `1:3` or a single constant. If any item is text, the
/// result is a factor with one level for each item but NA. If any is a date, it is a date column.
Column evaluate_list(const Node& node);

}  // namespace skewfit::notation
