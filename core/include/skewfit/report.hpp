#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skewfit/plot.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

/// The status, the estimates and the measures of fit, as plain text.
std::string summary(const Result& result);

/// The same as one JSON object. A number that is not finite is null, except that an infinite
/// estimate is the string "inf" or "-inf".
std::string summary_json(const Result& result);

/// Aligned columns of plain text.
std::string to_text(const Table& table);
std::string to_text(std::span<const Test> tests);
/// An array with an object for each row.
std::string to_json(const Table& table);

/// A header and the rows, with commas, decimal points and line feeds.
///
/// A number has the fewest digits that read back to the same bits. A missing value is empty, or NA
/// in a single column, where it would be a blank line. Text that a spreadsheet would run as a
/// formula, such as =1+1, gets the apostrophe that marks it as text there.
std::string to_csv(const Table& table);

/// name, statistic, df, p_value, method and note.
Table to_table(std::span<const Test> tests);

enum class TableFormat { text, csv, markdown, latex };

/// Throws InputError for an unknown name.
TableFormat table_format(std::string_view name);

/// Names and levels stay text in every format. LaTeX is a tabular that needs no package.
std::string formatted(const Table& table, TableFormat format);

using NamedResult = std::pair<std::string, Result>;

/// Models side by side: estimates matched by name, each above its standard error, and then the
/// measures of fit. In CSV the errors have columns of their own. An unusable fit shows no
/// estimates.
std::string model_table(std::span<const NamedResult> models, TableFormat format);

/// The content of an HTML report, in order. A caller may add to it before `to_html`.
struct Report {
  enum class Tone { sound, warning, unusable };

  std::string title;
  Tone tone = Tone::sound;
  std::string verdict;
  std::vector<std::string> warnings;
  std::vector<std::pair<std::string, std::string>> facts;
  std::vector<std::pair<std::string, Table>> tables;
  std::vector<std::string> notes;
  std::vector<Plot> plots;
};

/// The report has no plots if the fit is not usable or does not hold its rows.
Report report(const Result& result, const PlotOptions& options = {});
Report report(const Comparison& comparison, const PlotOptions& options = {});
Report report(const Study& study, const PlotOptions& options = {});
Report report(const Backtest& backtest, const PlotOptions& options = {});

/// One page that needs no network and no script.
std::string to_html(const Report& report);

}  // namespace skewfit
