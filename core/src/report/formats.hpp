#pragma once

#include "report/text.hpp"
#include "skewfit/report.hpp"

namespace skewfit {

/// As text, Markdown or LaTeX. CSV keeps every digit, and so is not made from cells.
std::string format_cells(const Cells& cells, TableFormat format);

}  // namespace skewfit
