#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/options.hpp"
#include "io/sample.hpp"

namespace skewfit::io {

/// The table's position among the first rows of a file, its column names and its decimal mark.
struct TableLayout {
  std::vector<std::string> names;    ///< empty for a column without one
  std::size_t first_data_index = 0;  ///< an index into the sample
  bool has_header = false;
  std::optional<char> decimal;
};

/// Skips titles and notes to find the header, unless `options.skip` gives its position. Columns
/// without a header are named x1, x2, ..., or x if there is only one. `separator` is unset for a
/// worksheet.
TableLayout find_layout(const Sample& sample, std::optional<char> separator,
                        const ReadOptions& options);

}  // namespace skewfit::io
