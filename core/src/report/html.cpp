#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "report/escape.hpp"
#include "report/svg.hpp"
#include "report/text.hpp"
#include "skewfit/report.hpp"
#include "skewfit/version.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_table_rows = 500;
constexpr std::size_t max_unwrapped_length = 32;

constexpr std::string_view page_style = R"css(
body { max-width: 62rem; margin: 0 auto; padding: 1.5rem 1rem; background: var(--page);
  color: var(--ink); font: 16px/1.45 system-ui, Helvetica, Arial, sans-serif }
h1, p, li, dd { overflow-wrap: anywhere }
h1 { font-size: 1.5rem; line-height: 1.25; margin: 0 0 1rem }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
.verdict { border-left: 5px solid; padding: .1rem 1rem; background: #868e961c }
.sound { border-color: #0f7fc4 } .doubtful { border-color: #e69f00 } .unusable { border-color: #d55e00 }
dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .15rem 1rem }
dt, figcaption, footer { color: var(--faint) }
dd { margin: 0 }
ul { padding-left: 1.2rem }
/* A shadow marks the edge of a table that scrolls. The page's colour covers it at the end. */
.table { overflow-x: auto;
  background: linear-gradient(var(--page), var(--page)) right / 1rem 100% no-repeat local,
    linear-gradient(to left, #868e9699, transparent) right / .9rem 100% no-repeat }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .55rem; border-bottom: 1px solid var(--rule); text-align: right;
  vertical-align: top; white-space: nowrap }
th { border-color: var(--faint) }
.text, .prose { text-align: left }
.prose { white-space: normal; min-width: 16rem; overflow-wrap: anywhere }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr));
  gap: 1.75rem 2rem }
figure { margin: 0; break-inside: avoid }
figcaption, footer { font-size: .85rem }
footer { margin-top: 2.5rem }
@media print { .table { overflow: visible } }
)css";

std::string format_element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escape_xml(text));
}

std::string format_list(const std::vector<std::string>& sentences) {
  std::string items;
  for (const std::string& sentence : sentences) items += format_element("li", sentence);
  return items.empty() ? "" : "<ul>\n" + items + "</ul>\n";
}

// Columns with nothing in them are left out.
std::string format_html_table(const Table& table) {
  std::vector<std::size_t> shown(std::min(table.rows(), max_table_rows));
  std::iota(shown.begin(), shown.end(), 0);
  const Cells cells = make_cells(table.take(shown));
  std::vector<std::string> rows(cells.rows.size());
  for (std::size_t j = 0; j < cells.is_text.size(); ++j) {
    const auto is_blank = [&](const auto& row) { return row[j].empty(); };
    if (std::all_of(cells.rows.begin() + 1, cells.rows.end(), is_blank)) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string& cell = cells.rows[i][j];
      const char* style = cell.size() > max_unwrapped_length ? R"( class="prose")"
                          : cells.is_text[j]                 ? R"( class="text")"
                                                             : "";
      rows[i] += fmt::format("<{0}{1}>{2}</{0}>", i == 0 ? "th" : "td", style, escape_xml(cell));
    }
  }
  std::string html = R"(<div class="table" tabindex="0"><table>)";
  for (const std::string& row : rows) html += "\n<tr>" + row + "</tr>";
  html += "\n</table></div>\n";
  if (shown.size() == table.rows()) return html;
  return html +
         format_element("p", fmt::format("The first {} of {} rows.", shown.size(), table.rows()));
}

}  // namespace

std::string to_html(const Report& report) {
  constexpr std::array tones{"sound", "doubtful", "unusable"};
  std::string body = format_element("h1", report.title);
  if (!report.verdict.empty()) {
    body += fmt::format("<div class=\"verdict {}\">\n{}{}</div>\n",
                        tones[static_cast<std::size_t>(report.tone)],
                        format_element("p", report.verdict), format_list(report.warnings));
  }
  body += "<dl>\n";
  for (const auto& [label, text] : report.facts)
    body += format_element("dt", label) + format_element("dd", text);
  body += "</dl>\n";
  for (const auto& [title, table] : report.tables) {
    if (table.rows() > 0) body += format_element("h2", title) + format_html_table(table);
  }
  if (!report.notes.empty()) body += format_element("h2", "Notes") + format_list(report.notes);
  if (!report.plots.empty()) {
    body += format_element("h2", "Plots") + "<div class=\"plots\">\n";
    for (const Plot& plot : report.plots) {
      body += "<figure>" + format_svg_element(plot) + format_element("figcaption", plot.caption) +
              "</figure>\n";
    }
    body += "</div>\n";
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
{}<style>{}{}</style>
</head>
<body>
{}<footer>Made by skewfit {}.</footer>
</body>
</html>
)",
                     format_element("title", report.title), plot_style, page_style, body,
                     version());
}

}  // namespace skewfit
