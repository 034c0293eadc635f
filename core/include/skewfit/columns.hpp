#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skewfit/table.hpp"

// Functions with which a binding selects the columns and rows to load.
namespace skewfit {

/// The options that name a column or an expression. A binding may take values for them instead.
std::vector<std::string> column_options();

/// The functions that a formula may call.
std::vector<std::string> list_formula_functions();

/// `names`, and after them any others that `expressions` read, of those available.
std::vector<std::string> columns_in(std::span<const std::string> expressions,
                                    std::span<const std::string> available,
                                    std::vector<std::string> names = {});

/// The rows, counted from 0, on which an expression such as "age > 30" is true.
std::vector<std::size_t> rows_in_subset(const Table& data, const std::string& subset);

/// One non-numeric cell makes a file reader parse a numeric column as text, and so as a factor.
/// Returns a warning if `text` is mostly numeric and one of `formulas` uses it as a predictor
/// outside any call such as factor(). Each binding calls this, because only a binding can
/// distinguish text from a declared factor.
std::optional<std::string> stray_text_warning(const std::string& name, const Column& text,
                                              std::span<const std::string> formulas,
                                              std::span<const std::string> available);

}  // namespace skewfit
