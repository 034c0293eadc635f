#include "io/stata_labels.hpp"

#include "base/input_error.hpp"

namespace skewfit::io {
namespace {

constexpr std::size_t table_name_size = 9;

class FieldReader {
 public:
  FieldReader(std::string_view bytes, bool is_big_endian)
      : remaining_(bytes), is_big_endian_(is_big_endian) {}

  bool is_at_end() const { return remaining_.empty(); }

  std::string_view read_bytes(std::uint64_t byte_count) {
    if (byte_count > remaining_.size()) throw_input_error("a table of value labels is truncated");
    const std::string_view bytes = remaining_.substr(0, byte_count);
    remaining_.remove_prefix(byte_count);
    return bytes;
  }
  std::uint64_t read_integer(std::size_t byte_count) {
    return decode_integer(read_bytes(byte_count), is_big_endian_);
  }
  /// A reader of the next `byte_count` bytes.
  FieldReader read_block(std::uint64_t byte_count) {
    return {read_bytes(byte_count), is_big_endian_};
  }

 private:
  std::string_view remaining_;
  bool is_big_endian_;
};

std::string truncate_at_null(std::string_view bytes) {
  return std::string(bytes.substr(0, bytes.find('\0')));
}

// Before format 108: a count, the name, 1 byte of padding, 2-byte codes and 8-byte labels.
void read_fixed_width_table(FieldReader& fields, std::vector<StataLabel>& labels) {
  const std::uint64_t label_count = fields.read_integer(2);
  const std::string name = truncate_at_null(fields.read_bytes(table_name_size));
  fields.read_bytes(1);
  FieldReader codes = fields.read_block(2 * label_count);
  while (!codes.is_at_end()) {
    labels.push_back({name, static_cast<std::int16_t>(codes.read_integer(2)),
                      truncate_at_null(fields.read_bytes(8))});
  }
}

// Format 108: the table's size, the name, 3 bytes of padding, and then the table itself: a count,
// the size of the text, 4-byte offsets into the text, 4-byte codes and the text.
void read_variable_width_table(FieldReader& fields, std::vector<StataLabel>& labels) {
  const std::uint64_t table_size = fields.read_integer(4);
  const std::string name = truncate_at_null(fields.read_bytes(table_name_size));
  fields.read_bytes(3);
  FieldReader table = fields.read_block(table_size);
  const std::uint64_t label_count = table.read_integer(4);
  const std::uint64_t text_size = table.read_integer(4);
  FieldReader offsets = table.read_block(4 * label_count);
  FieldReader codes = table.read_block(4 * label_count);
  const std::string_view text = table.read_bytes(text_size);
  while (!codes.is_at_end()) {
    labels.push_back({name, static_cast<std::int32_t>(codes.read_integer(4)),
                      truncate_at_null(text.substr(std::min(offsets.read_integer(4), text_size)))});
  }
}

}  // namespace

std::vector<StataLabel> read_legacy_stata_labels(PatchedFile& file, std::uint64_t offset) {
  // The file starts with the format number and the byte order, which is 1 for big-endian.
  const std::string header = file.read_bytes(0, 2);
  const std::string bytes = file.read_bytes(offset, file.size());
  FieldReader fields(bytes, header.at(1) == 1);
  std::vector<StataLabel> labels;
  while (!fields.is_at_end()) {
    if (header[0] < last_legacy_stata_format) {
      read_fixed_width_table(fields, labels);
    } else {
      read_variable_width_table(fields, labels);
    }
  }
  return labels;
}

}  // namespace skewfit::io
