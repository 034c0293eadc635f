#include "api/column_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "base/unicode.hpp"
#include "formula/expression.hpp"
#include "formula/levels.hpp"

namespace skewfit {
namespace {

using LevelPair = std::pair<std::string, std::string>;

std::optional<LevelPair> find_case_variants(std::span<const std::string> levels) {
  std::unordered_map<std::string, const std::string*> level_of_folded(levels.size());
  for (const std::string& level : levels) {
    const auto [entry, is_new] = level_of_folded.try_emplace(fold_case(level), &level);
    if (!is_new && *entry->second != level) return LevelPair(*entry->second, level);
  }
  return std::nullopt;
}

// Labels on most rows suggest categories, whereas those of a measurement mark a few special values.
bool has_mostly_labelled_rows(const Column& column) {
  const ValueLabels* labels = column.value_labels();
  if (labels == nullptr || labels->size() < 2 || column.is_factor()) return false;
  const auto labelled_count = std::ranges::count_if(
      column.values(), [&](double code) { return !std::isnan(code) && labels->contains(code); });
  const auto row_count = std::ssize(column.values());
  return labelled_count < row_count && 2 * labelled_count > row_count;
}

}  // namespace

std::vector<std::string> list_case_variant_warnings(const Table& rows) {
  std::vector<std::string> warnings;
  for (std::size_t j = 0; j < rows.names().size(); ++j) {
    const Column& column = rows.columns()[j];
    // The rows are read only if the declared levels have variants.
    if (!column.is_factor() || !find_case_variants(column.levels())) continue;
    const std::optional<LevelPair> variants =
        find_case_variants(notation::list_used_levels(column));
    if (!variants) continue;
    warnings.push_back(fmt::format(
        "Column '{}' has levels that differ only in letter case, such as '{}' and '{}'. They are "
        "separate levels; if they mean the same, recode them.",
        rows.names()[j], variants->first, variants->second));
  }
  return warnings;
}

void add_column_notes(const ModelFrame& model_frame, Fit& fit) {
  const Table& rows = model_frame.rows;
  for (const auto& warnings : {model_frame.subset_warnings, list_case_variant_warnings(rows)}) {
    for (const std::string& warning : warnings) {
      if (std::ranges::count(fit.warnings, warning) == 0) fit.warnings.push_back(warning);
    }
  }
  for (std::size_t j = 0; j < rows.names().size(); ++j) {
    const Column& column = rows.columns()[j];
    if (!column.is_date() && !has_mostly_labelled_rows(column)) continue;
    const std::string term = quote_column_name(rows.names()[j]);
    if (std::ranges::count(fit.estimates, term, &Estimate::term) == 0) continue;
    if (!column.is_date()) {
      fit.warnings.push_back(fmt::format(
          "The term {0} is numeric, although most of its values have a label. Write factor({0}) "
          "for categories, or as.numeric({0}) for the codes.",
          term));
      continue;
    }
    fit.notes.push_back(fmt::format(
        "The date {0} is a number of {1} since 1970-01-01; factor({0}) gives each date a level.",
        term, column.date_unit() == DateUnit::days ? "days" : "seconds"));
  }
}

}  // namespace skewfit
