#pragma once

#include <cstddef>

/// Input that exceeds these limits throws InputError. docs/formulas.md lists them for users.
namespace skewfit::notation::limit {

inline constexpr std::size_t max_text_bytes = 1'000'000;
/// The nesting depth of brackets, signs and powers. This bounds every recursion over a syntax tree.
inline constexpr std::size_t max_nesting_depth = 100;
inline constexpr std::size_t max_list_items = 100'000;

inline constexpr std::size_t max_terms = 10'000;
inline constexpr std::size_t max_variables_per_term = 32;
/// Terms formed while a formula is expanded, counting repeats and those later removed.
inline constexpr std::size_t max_expansion_steps = 2'000'000;

inline constexpr std::size_t max_polynomial_degree = 25;
inline constexpr std::size_t max_spline_df = 200;
inline constexpr std::size_t max_levels = 1'000'000;
inline constexpr std::size_t max_design_columns = 1'000'000;
inline constexpr std::size_t max_design_name_bytes = 200'000'000;
/// A block costs memory for every row, however many columns it has.
inline constexpr std::size_t max_design_blocks = 10'000;

}  // namespace skewfit::notation::limit
