#pragma once

#include <pugixml.hpp>
#include <vector>

namespace skewfit::io {

/// For each cell style in a workbook's `style_sheet` element, whether its number format shows a
/// date. A time of day alone and an elapsed time are not dates.
std::vector<bool> find_date_styles(pugi::xml_node style_sheet);

}  // namespace skewfit::io
