// Any bytes give a table or an InputError, and a table keeps its rows when written and read again.

#include <cstdint>
#include <cstdlib>

#include "io/read.hpp"
#include "io/write_csv.hpp"
#include "skewfit/error.hpp"
#include "support/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skewfit;
  static const test::TemporaryDirectory directory;
  if (size == 0) return 0;

  // The first byte sets the options.
  io::ReadOptions options;
  if ((data[0] & 1) != 0) options.decimal = ',';
  if ((data[0] & 2) != 0) options.skip = 1;
  if ((data[0] & 4) != 0) options.separator = ' ';
  if ((data[0] & 8) != 0) options.header = false;
  if ((data[0] & 16) != 0) options.encoding = "latin1";
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    const Table table = io::read_table(directory.write("in.csv", text), options);
    const Table numbered = Table(table).add("#row", std::vector<double>(table.rows()));
    const io::ReadOptions exact{.separator = ',', .decimal = '.', .skip = 0, .header = true};
    const Table back = io::read_table(directory.write("out.csv", to_csv(numbered)), exact);
    if (back.rows() != table.rows()) std::abort();
  } catch (const InputError&) {
  }
  return 0;
}
