#include "io/file_signature.hpp"

#include <algorithm>
#include <array>

#include "base/input_error.hpp"

namespace skewfit::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view format;
  std::string_view advice;
  std::size_t offset = 0;
};

constexpr auto use_python = "convert it to CSV, or load it in Python and use the skewfit package"sv;
constexpr auto use_r = "convert it to CSV, or load it in R and use the skewfit package"sv;
constexpr auto export_csv = "export the table as CSV"sv;
constexpr auto decompress = "decompress it first; only gzip is read directly"sv;

constexpr auto binary_signatures = std::to_array<Signature>({
    {"PAR1", "a Parquet file", use_python},
    {"ARROW1", "an Arrow (Feather) file", use_python},
    {"FEA1", "a Feather file", use_python},
    {"\xFF\xFF\xFF\xFF", "an Arrow stream", use_python},
    {"ORC", "an ORC file", use_python},
    {"Obj\x01", "an Avro file", use_python},
    {"\x89HDF", "an HDF5 file", use_python},
    {"\x93NUMPY", "a NumPy array file", use_python},
    {"\x80\x02", "a Python pickle", use_python},
    {"\x80\x03", "a Python pickle", use_python},
    {"\x80\x04", "a Python pickle", use_python},
    {"\x80\x05", "a Python pickle", use_python},
    {"X\n\0\0\0"sv, "an R data file (.rds)", use_r},
    {"RDX", "an R workspace (.RData)", use_r},
    {"MATLAB ", "a MATLAB file", export_csv},
    {"SQLite format 3", "an SQLite database", export_csv},
    {"DUCK", "a DuckDB database", export_csv, 8},
    {"Standard ", "an Access database", export_csv, 4},
    {"%PDF-", "a PDF document", export_csv},
    {"\xD0\xCF\x11\xE0", "an Excel 97-2003 (.xls) or encrypted Office file",
     "save it as .xlsx or CSV, without a password"},
    {"mimetypeapplication/vnd.oasis", "an OpenDocument file", "save it as .xlsx or CSV", 30},
    {"PK\x03\x04", "a zip archive",
     "extract the data file, or if it is a spreadsheet save it with the extension .xlsx"},
    {"BZh", "a bzip2 archive", decompress},
    {"\xFD\x37zXZ", "an xz archive", decompress},
    {"\x28\xB5\x2F\xFD", "a Zstandard archive", decompress},
    {"7z\xBC\xAF", "a 7-Zip archive", decompress},
    {"ustar", "a tar archive", "extract the data file first", 257},
    {"<stata_dta>", "a Stata file", "pass it uncompressed, with the extension .dta"},
    {"$FL", "an SPSS file", "pass it uncompressed, with the extension .sav"},
    {"\xC2\xEA\x81\x60", "a SAS file", "pass it uncompressed, with the extension .sas7bdat", 12},
    {"HEADER RECORD*******LIB", "a SAS transport file",
     "pass it uncompressed, with the extension .xpt"},
});

bool is_control_character(unsigned char byte) { return byte < '\t'; }

}  // namespace

void check_text_signature(std::string_view prefix) {
  // Without control characters, "PAR1" or "ORC" is the start of a column name.
  if (std::ranges::none_of(prefix, is_control_character)) return;
  for (const Signature& signature : binary_signatures) {
    if (prefix.substr(std::min(signature.offset, prefix.size())).starts_with(signature.bytes)) {
      throw_input_error("this is {}, not delimited text; {}", signature.format, signature.advice);
    }
  }
}

}  // namespace skewfit::io
