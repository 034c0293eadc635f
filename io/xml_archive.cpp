#include "io/xml_archive.hpp"

#include <zip.h>

#include <algorithm>
#include <charconv>

#include "base/input_error.hpp"
#include "io/encoding.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

zip_t* open_zip(const std::string& path) {
  int code = 0;
  if (zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code)) return archive;
  if (code == ZIP_ER_NOZIP)
    throw_input_error("this is not an .xlsx workbook, or it has a password");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw_input_error("{}", reason);
}

std::string normalise_part_name(std::string_view name) {
  std::string normalised = to_lower_case(name);
  std::ranges::replace(normalised, '\\', '/');
  return normalised.erase(0, normalised.find_first_not_of('/'));
}

constexpr std::size_t escape_length = 7;

// The code unit of the _xHHHH_ escape that `text` starts with, if any.
std::optional<char16_t> parse_escape(std::string_view text) {
  if (text.size() < escape_length || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  std::uint16_t code_unit = 0;
  if (std::from_chars(&text[2], &text[6], code_unit, 16).ptr != &text[6]) return std::nullopt;
  return code_unit;
}

std::string convert_utf16(std::u16string_view code_units) {
  std::string bytes;
  for (const char16_t code_unit : code_units) {
    bytes += {static_cast<char>(code_unit >> 8), static_cast<char>(code_unit & 0xFF)};
  }
  EncodingConverter converter("UTF-16BE", "UTF-8");
  return converter.convert(bytes) && !converter.has_incomplete_character() ? bytes : "\uFFFD";
}

pugi::xml_document parse(std::string_view xml) {
  pugi::xml_document document;
  constexpr unsigned flags =
      pugi::parse_default | pugi::parse_fragment | pugi::parse_ws_pcdata_single;
  const pugi::xml_parse_result result = document.load_buffer(xml.data(), xml.size(), flags);
  if (!result) throw_damaged_workbook(result.description());
  return document;
}

// Splits XML that arrives in chunks into sequences of complete item elements.
class ItemSplitter {
 public:
  ItemSplitter(std::string_view list, std::string_view item) : list_(list), item_(item) {}

  // Returns the items that `chunk` completes.
  std::string add(std::string_view chunk) {
    if (is_done_) return {};
    std::size_t searched = pending_.size() - std::min(pending_.size(), list_end_.size());
    pending_ += chunk;
    if (list_end_.empty()) {
      if (!enter_list() || is_done_) return {};
      searched = 0;
    }
    const std::string_view unsearched = std::string_view(pending_).substr(searched);
    std::size_t cut = unsearched.find(list_end_);
    is_done_ = cut != no_position;
    if (!is_done_) {
      cut = unsearched.rfind(item_end_);
      if (cut == no_position) return {};
      cut += item_end_.size();
    }
    std::string items = pending_.substr(0, searched + cut);
    pending_.erase(0, items.size());
    return items;
  }

  bool is_done() const { return is_done_; }
  std::size_t get_pending_size() const { return pending_.size(); }

 private:
  // Drops whole tags up to and including the one that opens the list.
  bool enter_list() {
    std::string_view rest = pending_;
    while (list_end_.empty()) {
      const std::size_t open = rest.find('<');
      const std::size_t close = rest.find('>', open);
      if (close == no_position) break;
      const std::string_view tag = rest.substr(open + 1, close - open - 1);
      const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/"));
      rest.remove_prefix(close + 1);
      if (local_name(name) != list_) continue;
      list_end_ = fmt::format("</{}>", name);
      item_end_ = fmt::format("</{}{}>", name.substr(0, name.size() - list_.size()), item_);
      is_done_ = tag.ends_with('/');
    }
    pending_.erase(0, pending_.size() - rest.size());
    return !list_end_.empty();
  }

  std::string_view list_;
  std::string_view item_;
  std::string list_end_;  // empty until the list has opened
  std::string item_end_;
  std::string pending_;
  bool is_done_ = false;
};

}  // namespace

XmlArchive::XmlArchive(const std::string& path, const Limits& limits)
    : zip_(open_zip(path), zip_discard), limits_(limits) {
  const zip_int64_t entry_count = zip_get_num_entries(zip_.get(), 0);
  for (zip_int64_t index = 0; index < entry_count; ++index) {
    if (const char* name = zip_get_name(zip_.get(), index, 0)) {
      entry_indices_.emplace(normalise_part_name(name), index);
    }
  }
}

bool XmlArchive::has_part(std::string_view part) const {
  return entry_indices_.contains(normalise_part_name(part));
}

void XmlArchive::read(const std::string& part, std::size_t max_bytes,
                      const std::function<void(std::string_view)>& consume) const {
  const auto found = entry_indices_.find(normalise_part_name(part));
  zip_stat_t entry;
  if (found == entry_indices_.end() || zip_stat_index(zip_.get(), found->second, 0, &entry) != 0) {
    throw_damaged_workbook(fmt::format("it has no {}", make_excerpt(part)));
  }
  if (entry.size > max_bytes) {
    throw_input_error("{} unpacks to more than {} bytes, the limit; save the sheet as CSV",
                      make_excerpt(part), max_bytes);
  }
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
  if (!file) throw_damaged_workbook(zip_strerror(zip_.get()));

  std::string chunk(std::min<std::size_t>(entry.size + 1, 1 << 20), '\0');
  std::size_t total = 0;
  while (const zip_int64_t size = zip_fread(file.get(), chunk.data(), chunk.size())) {
    if (size < 0) throw_damaged_workbook(zip_file_strerror(file.get()));
    total += size;
    if (total > entry.size) throw_damaged_workbook("a part is longer than it claims");
    consume(std::string_view(chunk).substr(0, size));
  }
}

pugi::xml_document XmlArchive::load(const std::string& part) const {
  std::string xml;
  read(part, limits_.row_bytes, [&](std::string_view chunk) { xml += chunk; });
  return parse(xml);
}

void XmlArchive::for_each(const std::string& part, std::string_view list, std::string_view item,
                          const std::function<void(pugi::xml_node)>& visit) const {
  ItemSplitter splitter(list, item);
  read(part, limits_.sheet_bytes, [&](std::string_view chunk) {
    const pugi::xml_document items = parse(splitter.add(chunk));
    for (const pugi::xml_node node : items) {
      if (local_name(node.name()) == item) visit(node);
    }
    if (!splitter.is_done() && splitter.get_pending_size() > limits_.row_bytes) {
      throw_input_error("a row is longer than {} bytes, the limit", limits_.row_bytes);
    }
  });
  if (!splitter.is_done()) throw_damaged_workbook(fmt::format("{} ends early", make_excerpt(part)));
}

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

pugi::xml_node find_child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node.name()) == name; });
}

void append_unescaped(std::string_view text, std::string& output) {
  while (!text.empty()) {
    std::u16string code_units;
    while (const std::optional<char16_t> code_unit = parse_escape(text)) {
      code_units += *code_unit;
      text.remove_prefix(escape_length);
    }
    if (!code_units.empty()) output += convert_utf16(code_units);
    const std::string_view literal = text.substr(0, text.find("_x", 1));
    output += literal;
    text.remove_prefix(literal.size());
  }
}

void throw_damaged_workbook(std::string_view detail) {
  throw_input_error("the workbook is damaged ({})", detail);
}

}  // namespace skewfit::io
