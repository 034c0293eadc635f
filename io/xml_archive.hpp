#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "io/options.hpp"

struct zip;

namespace skewfit::io {

/// A workbook's zip archive of XML parts.
class XmlArchive {
 public:
  XmlArchive(const std::string& path, const Limits& limits);

  /// Part names ignore letter case, and take '\' for '/' as some Windows programs write it.
  bool has_part(std::string_view part) const;

  /// Parses a small part into one document.
  pugi::xml_document load(const std::string& part) const;

  /// Visits each `item` element inside the part's `list` element. Only a megabyte or so is parsed
  /// at a time, since the tree of a whole sheet is many times the size of its numbers.
  void for_each(const std::string& part, std::string_view list, std::string_view item,
                const std::function<void(pugi::xml_node)>& visit) const;

 private:
  void read(const std::string& part, std::size_t max_bytes,
            const std::function<void(std::string_view)>& consume) const;

  std::unique_ptr<zip, void (*)(zip*)> zip_;
  Limits limits_;
  std::map<std::string, std::uint64_t> entry_indices_;  // by normalised part name
};

/// "row" of "x:row": programs differ in the prefixes that they give to namespaces.
std::string_view local_name(std::string_view name);

/// The first child with this local name, or an empty node.
pugi::xml_node find_child(pugi::xml_node parent, std::string_view name);

/// Appends `text` with its _xHHHH_ escapes decoded. They stand for the UTF-16 code units that XML
/// cannot hold, such as a carriage return (ECMA-376 part 1, section 22.9.2.19).
void append_unescaped(std::string_view text, std::string& output);

[[noreturn]] void throw_damaged_workbook(std::string_view detail);

}  // namespace skewfit::io
