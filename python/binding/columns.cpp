// Conversion helpers for _columns.py and _source.py.
#include "skewfit/columns.hpp"

#include <array>
#include <cstdint>

#include "binding.hpp"
#include "skewfit/dates.hpp"
#include "skewfit/series_index.hpp"

namespace skewfit::python {
namespace {

// A code for each cell, and the distinct cells in order of appearance. A column of text is mostly
// the same few objects over and over, so a cell's address is tried before its value.
nb::tuple code_cells(const nb::list& cells) {
  struct CacheEntry {
    nb::object cell;
    std::int32_t code = 0;
  };
  std::array<CacheEntry, 251> recent;
  const nb::dict code_by_cell;
  std::vector<std::int32_t> codes;
  codes.reserve(cells.size());
  for (const nb::handle cell : cells) {
    CacheEntry& cached = recent[reinterpret_cast<std::uintptr_t>(cell.ptr()) % recent.size()];
    if (!cached.cell.is(cell)) {
      const nb::int_ next(code_by_cell.size());
      const nb::handle code = PyDict_SetDefault(code_by_cell.ptr(), cell.ptr(), next.ptr());
      if (!code) nb::raise_python_error();
      cached = {nb::borrow(cell), nb::cast<std::int32_t>(code)};
    }
    codes.push_back(cached.code);
  }
  return nb::make_tuple(to_numpy<std::int32_t>(codes), code_by_cell.keys());
}

}  // namespace

void bind_columns(nb::module_& module) {
  module.def("code_cells", code_cells);
  module.def("column_options", column_options);
  module.def("columns_in", [](const std::vector<std::string>& expressions,
                              const std::vector<std::string>& available) {
    return columns_in(expressions, available);
  });
  module.def("is_date_text", &is_date_label);
  module.def("stray_text_warning",
             [](const std::string& name, nb::handle text, const std::vector<std::string>& formulas,
                const std::vector<std::string>& available) {
               return stray_text_warning(name, read_column(text), formulas, available).value_or("");
             });
}

}  // namespace skewfit::python
