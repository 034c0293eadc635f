#include "io/delimited.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "io/sample.hpp"
#include "io/separator.hpp"
#include "io/splitter.hpp"
#include "io/table_builder.hpp"
#include "io/text.hpp"
#include "io/text_source.hpp"

namespace skewfit::io {
namespace {

// Reads enough leading text to fill a `Sample`, and removes the byte order mark.
std::string read_head(TextSource& source, std::size_t skip) {
  std::string head;
  std::string chunk;
  std::size_t lines = 0;
  while ((lines < skip || lines - skip < 2 * Sample::max_rows) &&
         head.size() < 2 * Sample::max_bytes && source.read(chunk)) {
    lines += std::ranges::count_if(chunk, [](char c) { return c == '\n' || c == '\r'; }) / 2;
    head += chunk;
  }
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (head.starts_with(byte_order_mark)) head.erase(0, byte_order_mark.size());
  return head;
}

// Parses Excel's separator directive, a first line such as "sep=;".
std::optional<char> parse_separator_directive(std::string_view head) {
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  if (line.size() != 5 || !equals_ignoring_case(line.substr(0, 4), "sep=") || line.back() == '"')
    return {};
  return line.back();
}

}  // namespace

Table read_delimited(const std::string& path, const ReadOptions& options,
                     const ChooseColumns& choose) {
  TextSource source(path, options.encoding);
  std::string text = read_head(source, options.skip.value_or(0));
  if (const std::size_t offset = text.find('\0'); offset != no_position) {
    throw_input_error(
        "line {} has a NUL byte, so this is not UTF-8 text; for Excel's \"Unicode text\" use "
        "--encoding utf-16. Other files that can be read are named .xlsx, .dta, .sav, .zsav, .por, "
        ".sas7bdat or .xpt",
        1 + std::ranges::count(std::string_view(text).substr(0, offset), '\n'));
  }

  const std::optional<char> stated = parse_separator_directive(text);
  const std::size_t skip = std::max<std::size_t>(options.skip.value_or(0), stated ? 1 : 0);
  const std::optional<char> given = options.separator ? options.separator : stated;
  const char separator = given ? *given : find_separator(text, skip, options);

  TableBuilder table(separator, options, choose);
  Splitter splitter(separator, skip, options.limits, [&](const Row& row) { table.add(row); });
  do {
    splitter.feed(text);
  } while (source.read(text));
  splitter.finish();
  return std::move(table).finish();
}

}  // namespace skewfit::io
