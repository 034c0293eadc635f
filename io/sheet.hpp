#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/row.hpp"
#include "io/xml_archive.hpp"

namespace skewfit::io {

/// What the cells of all sheets of a workbook refer to.
struct CellContext {
  std::string strings_part;         ///< empty if the workbook has no shared strings
  std::vector<bool> is_date_style;  ///< by style index
  Cell::Kind date_kind = Cell::Kind::date_1900;
};

/// Calls `handler` on each row of a worksheet (ECMA-376, SpreadsheetML), including blank rows, with
/// the cached cell values. The only formatting kept is whether a cell is a date.
void read_sheet(const XmlArchive& archive, const std::string& sheet_part,
                const CellContext& context, const Limits& limits,
                const std::function<void(const Row&)>& handler);

}  // namespace skewfit::io
