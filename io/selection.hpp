#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/options.hpp"

namespace skewfit::io {

/// A column to keep.
struct SelectedColumn {
  std::size_t position = 0;  ///< in the file
  std::string name;          ///< as requested
  bool is_text = false;
};

/// Finds the columns that `choose` selects. Unnamed columns are not passed to it. `hint` is
/// appended to the error message for a name that is not in `header`.
std::vector<SelectedColumn> select_columns(const std::vector<std::string>& header,
                                           const ReadOptions& options, const ChooseColumns& choose,
                                           std::string_view hint = {});

/// The index of the sheet that `--sheet` selects, by its name in any letter case or by its number
/// from 1. Throws InputError if there is none.
std::size_t find_sheet_index(const std::vector<std::string>& names, const std::string& requested);

}  // namespace skewfit::io
