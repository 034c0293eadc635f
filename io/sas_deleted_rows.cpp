// The offsets follow M. Shotwell, "SAS7BDAT Database Binary Format". A word is 4 bytes in a 32-bit
// file and 8 bytes in a 64-bit file.
#include "io/sas_deleted_rows.hpp"

#include <algorithm>
#include <optional>

#include "base/input_error.hpp"

namespace skewfit::io {
namespace {

// Bits of a page's type.
constexpr std::uint64_t page_kind_mask = 0x0F00;
constexpr std::uint64_t data_page = 0x0100;   // rows only
constexpr std::uint64_t mixed_page = 0x0200;  // subheaders, then rows
constexpr std::uint64_t index_page_mask = 0x9000;
constexpr std::uint64_t has_deleted_rows = 0x0080;

// Compression codes of a subheader pointer. A compressed file stores each row as a subheader.
constexpr char skipped_subheader = 1;
constexpr std::uint64_t deleted_subheader = 5;

// Word indices in the row size subheader.
constexpr std::size_t row_size_word = 5;
constexpr std::size_t row_count_word = 6;
constexpr std::size_t deleted_count_word = 7;
constexpr std::size_t mixed_page_row_count_word = 15;

struct FileHeader {
  bool is_big_endian = false;
  std::size_t word_size = 4;
  std::uint64_t size = 0;
  std::uint64_t page_size = 0;
};

// Unset if the header is invalid, which ReadStat then reports.
std::optional<FileHeader> read_file_header(PatchedFile& file) {
  constexpr std::size_t min_page_size = 1024;
  constexpr std::size_t max_page_size = 1 << 24;
  constexpr char alignment_flag = 0x33;
  const std::string bytes = file.read_bytes(0, min_page_size);
  if (bytes.size() < min_page_size) return std::nullopt;

  FileHeader header{bytes[37] == 0, bytes[32] == alignment_flag ? 8U : 4U};
  const std::size_t sizes_offset = bytes[35] == alignment_flag ? 200 : 196;
  header.size = decode_integer(bytes.substr(sizes_offset, 4), header.is_big_endian);
  header.page_size = decode_integer(bytes.substr(sizes_offset + 4, 4), header.is_big_endian);
  if (header.page_size < min_page_size || header.page_size > max_page_size) return std::nullopt;
  return header;
}

// A page starts with 4 words and three 2-byte fields, padded to 8 bytes. Its subheader pointers
// follow, of 3 words each: offset, length and compression code.
class Page {
 public:
  Page(PatchedFile& file, const FileHeader& header, std::uint64_t offset)
      : header_(header), bytes_(file.read_bytes(offset, header.page_size)) {}

  /// 0 beyond the end of the page.
  std::uint64_t read_integer(std::uint64_t offset, std::size_t byte_count) const {
    if (offset >= bytes_.size()) return 0;
    return decode_integer(std::string_view(bytes_).substr(offset, byte_count),
                          header_.is_big_endian);
  }
  std::uint64_t read_word(std::uint64_t offset, std::size_t word_index) const {
    return read_integer(offset + word_index * header_.word_size, header_.word_size);
  }

  std::size_t get_type_offset() const { return 4 * header_.word_size; }
  std::uint64_t get_type() const { return read_integer(get_type_offset(), 2); }
  std::uint64_t get_block_count() const { return read_integer(get_type_offset() + 2, 2); }
  std::uint64_t get_unused_byte_count() const { return read_word(0, 3); }

  std::uint64_t get_subheader_count() const {
    const bool has_none =
        (get_type() & page_kind_mask) == data_page || (get_type() & index_page_mask) != 0;
    return has_none ? 0 : read_integer(get_type_offset() + 4, 2);
  }
  std::uint64_t get_pointer_offset(std::uint64_t index) const {
    return get_type_offset() + 8 + 3 * header_.word_size * index;
  }
  /// Rows follow the subheader pointers, aligned to 8 bytes.
  std::uint64_t get_first_row_offset() const {
    return (get_pointer_offset(get_subheader_count()) + 7) / 8 * 8;
  }

 private:
  const FileHeader& header_;
  std::string bytes_;
};

struct RowSizeSubheader {
  std::uint64_t file_offset = 0;
  std::uint64_t row_size = 0;
  std::uint64_t row_count = 0;  // including the deleted rows
  std::uint64_t deleted_count = 0;
  std::uint64_t mixed_page_row_count = 0;
};

std::optional<RowSizeSubheader> find_row_size_subheader(PatchedFile& file,
                                                        const FileHeader& header) {
  constexpr std::uint64_t signature = 0xF7F7F7F7;
  for (std::uint64_t offset = header.size; offset < file.size(); offset += header.page_size) {
    const Page page(file, header, offset);
    for (std::uint64_t i = 0; i < page.get_subheader_count(); ++i) {
      const std::uint64_t start = page.read_word(page.get_pointer_offset(i), 0);
      const std::uint64_t first_word = page.read_word(start, 0);
      if ((first_word & 0xFFFFFFFF) != signature && first_word >> 32 != signature) continue;
      return RowSizeSubheader{offset + start, page.read_word(start, row_size_word),
                              page.read_word(start, row_count_word),
                              page.read_word(start, deleted_count_word),
                              page.read_word(start, mixed_page_row_count_word)};
    }
  }
  return std::nullopt;
}

// Recodes the page's deleted compressed rows as subheaders to skip, and returns their number.
std::uint64_t skip_deleted_subheaders(PatchedFile& file, const FileHeader& header, const Page& page,
                                      std::uint64_t page_offset) {
  std::uint64_t deleted_count = 0;
  for (std::uint64_t i = 0; i < page.get_subheader_count(); ++i) {
    const std::uint64_t code_offset = page.get_pointer_offset(i) + 2 * header.word_size;
    if (page.read_integer(code_offset, 1) != deleted_subheader) continue;
    file.override_bytes(page_offset + code_offset, {&skipped_subheader, 1});
    ++deleted_count;
  }
  return deleted_count;
}

std::uint64_t count_uncompressed_rows(const Page& page, const RowSizeSubheader& sizes) {
  const std::uint64_t kind = page.get_type() & page_kind_mask;
  if (kind == data_page) return page.get_block_count();
  return kind == mixed_page ? std::min(sizes.mixed_page_row_count, sizes.row_count) : 0;
}

}  // namespace

std::vector<std::uint64_t> extract_deleted_rows(PatchedFile& file) {
  const std::optional<FileHeader> header = read_file_header(file);
  const auto sizes = header ? find_row_size_subheader(file, *header) : std::nullopt;
  if (!sizes || sizes->deleted_count == 0) return {};

  std::vector<std::uint64_t> deleted_rows;
  std::uint64_t skipped_count = 0;
  std::uint64_t first_row = 0;
  for (std::uint64_t offset = header->size; offset < file.size(); offset += header->page_size) {
    const Page page(file, *header, offset);
    skipped_count += skip_deleted_subheaders(file, *header, page, offset);
    const std::uint64_t row_count =
        std::min(count_uncompressed_rows(page, *sizes), header->page_size);
    if ((page.get_type() & has_deleted_rows) != 0) {
      // The bitmap follows the rows and the unused bytes, most significant bit first.
      const std::uint64_t bitmap_offset =
          page.get_first_row_offset() + row_count * sizes->row_size + page.get_unused_byte_count();
      for (std::uint64_t i = 0; i < row_count && first_row + i < sizes->row_count; ++i) {
        if ((page.read_integer(bitmap_offset + i / 8, 1) & (0x80U >> i % 8)) != 0) {
          deleted_rows.push_back(first_row + i);
        }
      }
      file.override_bytes(
          offset + page.get_type_offset(),
          encode_integer(page.get_type() & ~has_deleted_rows, 2, header->is_big_endian));
    }
    first_row += row_count;
  }

  if (deleted_rows.size() + skipped_count != sizes->deleted_count) {
    throw_input_error(
        "the header counts {} deleted rows, but {} are marked as deleted, so the remaining rows "
        "cannot be identified; copy the data set with a SAS DATA step, which omits deleted rows",
        sizes->deleted_count, deleted_rows.size() + skipped_count);
  }
  const auto override_word = [&](std::size_t word_index, std::uint64_t value) {
    file.override_bytes(sizes->file_offset + word_index * header->word_size,
                        encode_integer(value, header->word_size, header->is_big_endian));
  };
  override_word(row_count_word, sizes->row_count - skipped_count);
  override_word(deleted_count_word, 0);
  return deleted_rows;
}

}  // namespace skewfit::io
