// Any XML inside a workbook gives a table or an InputError. The harness zips the input itself,
// since a checksum would turn away nearly every mutation of a finished file.

#include <cstdint>
#include <iterator>

#include "io/read.hpp"
#include "skewfit/error.hpp"
#include "support/files.hpp"
#include "support/workbook.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skewfit;
  static const test::TemporaryDirectory directory;
  if (size == 0) return 0;

  // The input is the sheet's rows or, depending on its first byte, the whole of one part.
  const std::string xml(data + 1, data + size);
  const bool is_rows = data[0] < 128;
  auto parts = test::workbook_parts(is_rows ? xml : R"(<row><c t="s"><v>0</v></c></row>)",
                                    "<si><t>y</t></si><si><t>1,5</t></si>");
  if (!is_rows) std::next(parts.begin(), data[0] % parts.size())->second = xml;
  try {
    io::read_table(directory.write_zip("in.xlsx", parts));
  } catch (const InputError&) {
  }
  return 0;
}
