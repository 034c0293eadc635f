#include <fmt/format.h>
#include <gmock/gmock.h>
#include <readstat.h>

#include <numeric>
#include <random>

#include "io/patched_file.hpp"
#include "io/read.hpp"
#include "skewfit/dates.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace skewfit::io {
namespace {

using testing::ElementsAreArray;
using testing::HasSubstr;

struct FileLayout {
  bool is_64_bit = true;
  bool is_compressed = false;
};

// A .sas7bdat file with one numeric variable, y.
std::string write_sas_file(const std::vector<double>& values, FileLayout layout = {},
                           const char* display_format = nullptr) {
  const std::unique_ptr<readstat_writer_t, void (*)(readstat_writer_t*)> writer(
      readstat_writer_init(), readstat_writer_free);
  readstat_set_data_writer(writer.get(), [](const void* data, std::size_t size, void* output) {
    static_cast<std::string*>(output)->append(static_cast<const char*>(data), size);
    return static_cast<ssize_t>(size);
  });
  readstat_writer_set_file_format_is_64bit(writer.get(), layout.is_64_bit ? 1 : 0);
  if (layout.is_compressed) readstat_writer_set_compression(writer.get(), READSTAT_COMPRESS_ROWS);
  auto* y = readstat_add_variable(writer.get(), "y", READSTAT_TYPE_DOUBLE, 8);
  readstat_variable_set_format(y, display_format);
  // Blank padding makes each row compressible, and leaves room for the bitmap on each page.
  auto* padding = readstat_add_variable(writer.get(), "padding", READSTAT_TYPE_STRING, 104);

  std::string bytes;
  EXPECT_EQ(readstat_begin_writing_sas7bdat(writer.get(), &bytes, std::ssize(values)), READSTAT_OK);
  for (const double value : values) {
    EXPECT_EQ(readstat_begin_row(writer.get()), READSTAT_OK);
    readstat_insert_double_value(writer.get(), y, value);
    readstat_insert_string_value(writer.get(), padding, "");
    readstat_end_row(writer.get());
  }
  EXPECT_EQ(readstat_end_writing(writer.get()), READSTAT_OK);
  return bytes;
}

// Marks rows as deleted, as SAS does, in a little-endian file from `write_sas_file`.
class SasEditor {
 public:
  SasEditor(std::string bytes, FileLayout layout)
      : bytes_(std::move(bytes)), layout_(layout), word_size_(layout.is_64_bit ? 8 : 4) {}

  const std::string& get_bytes() const { return bytes_; }

  void set_deleted_count(std::size_t count) {
    write_integer(bytes_.find("\xF7\xF7\xF7\xF7") + 7 * word_size_, word_size_, count);
  }

  void mark_deleted(std::size_t row) {
    const std::size_t sizes_offset = bytes_[35] == 0x33 ? 200 : 196;
    const std::size_t page_size = read_integer(sizes_offset + 4, 4);
    for (std::size_t page = read_integer(sizes_offset, 4);; page += page_size) {
      if (layout_.is_compressed ? mark_pointer(page, row) : mark_bitmap(page, row)) return;
    }
  }

 private:
  // These subtract the page's row count from `row` if the row is on a later page.
  bool mark_bitmap(std::size_t page, std::size_t& row) {
    constexpr std::size_t row_size = 112;
    constexpr std::size_t unused_byte_count = 3;
    const std::size_t type = page + 4 * word_size_;
    const std::size_t row_count = (read_integer(type, 2) & 0x100) ? read_integer(type + 2, 2) : 0;
    if (row >= row_count) {
      row -= row_count;
      return false;
    }
    write_integer(type, 2, 0x180);
    write_integer(page + 3 * word_size_, word_size_, unused_byte_count);
    const std::size_t bitmap = type + 8 + row_count * row_size + unused_byte_count;
    bytes_.at(bitmap + row / 8) |= static_cast<char>(0x80 >> row % 8);
    return true;
  }

  bool mark_pointer(std::size_t page, std::size_t& row) {
    const std::size_t type = page + 4 * word_size_;
    for (std::size_t i = 0; i < read_integer(type + 4, 2); ++i) {
      char& compression = bytes_.at(type + 8 + (3 * i + 2) * word_size_);
      if ((compression != 4 && compression != 5) || row-- > 0) continue;
      compression = 5;
      return true;
    }
    return false;
  }

  std::size_t read_integer(std::size_t offset, std::size_t byte_count) const {
    return decode_integer(bytes_.substr(offset, byte_count), false);
  }
  void write_integer(std::size_t offset, std::size_t byte_count, std::size_t value) {
    bytes_.replace(offset, byte_count, encode_integer(value, byte_count, false));
  }

  std::string bytes_;
  FileLayout layout_;
  std::size_t word_size_;
};

Column read_variable(const std::string& bytes) {
  return read_table(test::TemporaryDirectory().write("data.sas7bdat", bytes))["y"];
}

TEST(SasFile, DeletedRowsAreSkippedInEveryLayout) {
  std::vector<double> values(150);
  std::iota(values.begin(), values.end(), 1);
  std::mt19937 generator(16);
  for (const FileLayout layout :
       {FileLayout{true, false}, {false, false}, {true, true}, {false, true}}) {
    SCOPED_TRACE(fmt::format("64-bit {}, compressed {}", layout.is_64_bit, layout.is_compressed));
    SasEditor editor(write_sas_file(values, layout), layout);
    std::vector<double> expected;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (row == 0 || row + 1 == values.size() || generator() % 4 == 0) {
        editor.mark_deleted(row);
      } else {
        expected.push_back(values[row]);
      }
    }
    editor.set_deleted_count(values.size() - expected.size());
    const Column actual = read_variable(editor.get_bytes());
    EXPECT_THAT(std::span(actual.values()), ElementsAreArray(expected));
  }
}

TEST(SasFile, DeletedCountWithoutMatchingMarksIsAnError) {
  SasEditor editor(write_sas_file({1, 2, 3, 4}), {});
  editor.mark_deleted(1);
  editor.set_deleted_count(2);
  EXPECT_THAT(test::get_input_error_message([&] { read_variable(editor.get_bytes()); }),
              HasSubstr("the header counts 2 deleted rows, but 1 are marked"));
}

TEST(SasFile, DisplayFormatDistinguishesDatesFromNumbers) {
  constexpr double days = 22'343;  // from 1960-01-01 to 2021-03-04
  for (const char* format : {"DATE9", "YYMMDD10", "ddmmyyp", "E8601DA", "MONYY7", "NLDATEW"}) {
    EXPECT_EQ(format_date(read_variable(write_sas_file({days}, {}, format)), 0), "2021-03-04");
  }
  for (const char* format : {"DATETIME20.3", "E8601DT", "DTDATE9"}) {
    const Column dates = read_variable(write_sas_file({days * 86'400 + 61}, {}, format));
    EXPECT_EQ(format_date(dates, 0), "2021-03-04T00:01:01");
  }
  for (const char* format : {"BEST12", "TIME8", "DOLLAR10.2", "DAYTYPE", "YEARGRP"}) {
    EXPECT_FALSE(read_variable(write_sas_file({days}, {}, format)).is_date()) << format;
  }
}

}  // namespace
}  // namespace skewfit::io
