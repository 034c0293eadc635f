#include "io/workbook.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/input_error.hpp"
#include "io/cell_styles.hpp"
#include "io/selection.hpp"
#include "io/sheet.hpp"
#include "io/table_builder.hpp"
#include "io/text.hpp"
#include "io/xml_archive.hpp"

namespace skewfit::io {
namespace {

// The workbook's index of parts. Sheets are in tab order.
struct Contents {
  std::vector<std::string> names;
  std::vector<std::string> parts;
  std::optional<std::size_t> first_visible;
  CellContext cell_context;
};

// A reference from one part to another (ECMA-376 part 2, Open Packaging Conventions).
struct Relationship {
  std::string id;
  std::string type;  // the last segment of its URI, such as "worksheet"
  std::string target_part;
};

// An empty `source_part` stands for the package itself.
std::vector<Relationship> read_relationships(const XmlArchive& archive,
                                             const std::filesystem::path& source_part) {
  const std::filesystem::path directory = "/" / source_part.parent_path();
  const pugi::xml_document document = archive.load(
      (directory / "_rels" / source_part.filename()).relative_path().string() + ".rels");
  std::vector<Relationship> relationships;
  for (const pugi::xml_node node : document.document_element()) {
    const std::string type = node.attribute("Type").value();
    std::string target = node.attribute("Target").value();
    std::ranges::replace(target, '\\', '/');
    relationships.push_back({node.attribute("Id").value(), type.substr(type.rfind('/') + 1),
                             (directory / target).lexically_normal().relative_path().string()});
  }
  return relationships;
}

std::string find_workbook_part(const XmlArchive& archive) {
  if (archive.has_part("_rels/.rels")) {
    for (const Relationship& relationship : read_relationships(archive, "")) {
      if (relationship.type == "officeDocument") return relationship.target_part;
    }
  }
  return "xl/workbook.xml";
}

Contents read_contents(const XmlArchive& archive) {
  const std::string workbook_part = find_workbook_part(archive);
  if (workbook_part.ends_with(".bin"))
    throw_input_error("this is a binary (.xlsb) workbook; save it as .xlsx");
  const pugi::xml_document workbook = archive.load(workbook_part);

  Contents contents;
  CellContext& context = contents.cell_context;
  if (find_child(workbook.document_element(), "workbookPr").attribute("date1904").as_bool()) {
    context.date_kind = Cell::Kind::date_1904;
  }
  std::map<std::string, std::string> sheet_parts;
  for (const auto& [id, type, part] : read_relationships(archive, workbook_part)) {
    if (type == "worksheet") sheet_parts[id] = part;
    if (type == "sharedStrings") context.strings_part = part;
    if (type == "styles" && archive.has_part(part)) {
      context.is_date_style = find_date_styles(archive.load(part).document_element());
    }
  }

  for (const pugi::xml_node sheet : find_child(workbook.document_element(), "sheets")) {
    const pugi::xml_attribute id =
        sheet.find_attribute([](pugi::xml_attribute a) { return local_name(a.name()) == "id"; });
    const auto part = sheet_parts.find(id.value());
    if (part == sheet_parts.end()) continue;  // a chart
    const std::string_view state = sheet.attribute("state").as_string("visible");
    if (!contents.first_visible && state == "visible")
      contents.first_visible = contents.names.size();
    append_unescaped(sheet.attribute("name").value(), contents.names.emplace_back());
    contents.parts.push_back(part->second);
  }
  if (contents.names.empty()) throw_input_error("the workbook has no sheet of cells");
  return contents;
}

}  // namespace

Table read_workbook(const std::string& path, const ReadOptions& options,
                    const ChooseColumns& choose) {
  const XmlArchive archive(path, options.limits);
  const Contents contents = read_contents(archive);
  const std::size_t sheet = options.sheet.empty() ? contents.first_visible.value_or(0)
                                                  : find_sheet_index(contents.names, options.sheet);
  try {
    TableBuilder table(std::nullopt, options, choose);
    read_sheet(archive, contents.parts[sheet], contents.cell_context, options.limits,
               [&](const Row& row) {
                 if (row.line > options.skip.value_or(0)) table.add(row);
               });
    return std::move(table).finish();
  } catch (const InputError& error) {
    const bool had_choice = options.sheet.empty() && contents.names.size() > 1;
    const std::string hint =
        had_choice ? fmt::format(" (--sheet chooses among {})", format_quoted_list(contents.names))
                   : "";
    throw_input_error("sheet '{}': {}", contents.names[sheet], append_hint(error.what(), hint));
  }
}

}  // namespace skewfit::io
