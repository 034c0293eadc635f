#pragma once

#include <string_view>

#include "formula/evaluate.hpp"
#include "formula/operand.hpp"

// Comparisons between columns of any two kinds. Text is read as the kind of the other operand: as
// a date, a value label or a number. Operands that have no common kind are an error.
namespace skewfit::notation {

/// `symbol` is one of == != < <= > >=.
Column compare_operands(std::string_view symbol, const Operand& left, const Operand& right,
                        LevelSet level_set);

/// `x %in% list`. As in R, the result is never missing.
Column test_membership(const Operand& x, const Operand& list, LevelSet level_set);

}  // namespace skewfit::notation
