#include "formula/levels.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>
#include <utility>

#include "base/date_text.hpp"
#include "base/date_values.hpp"
#include "base/design.hpp"
#include "base/input_error.hpp"
#include "base/numbers.hpp"
#include "base/string_utils.hpp"
#include "base/unicode.hpp"
#include "formula/lexical.hpp"
#include "formula/limits.hpp"

namespace skewfit::notation {
namespace {

// Numbers, coded in order of first appearance.
struct DistinctValues {
  std::vector<std::int32_t> codes;
  std::vector<std::pair<double, std::int32_t>> values;  // each with its code
};

DistinctValues find_distinct(ConstSpan x, std::string_view name, std::size_t max_level_count) {
  // Most coded variables are small whole numbers, which index a table and need no hashing.
  std::vector<std::int32_t> small_integer_codes(std::min<std::size_t>(x.size() + 64, 1 << 17),
                                                Column::missing_code);
  const auto small_end = static_cast<double>(small_integer_codes.size());
  std::unordered_map<double, std::int32_t> hashed_codes;

  DistinctValues distinct{.codes = std::vector<std::int32_t>(x.size(), Column::missing_code)};
  for (std::size_t row = 0; row < x.size(); ++row) {
    const double value = x[row];
    if (std::isnan(value)) continue;
    const bool is_small = value >= 0 && value < small_end && static_cast<int>(value) == value;
    std::int32_t& code = is_small
                             ? small_integer_codes[static_cast<int>(value)]
                             : hashed_codes.try_emplace(value, Column::missing_code).first->second;
    if (code == Column::missing_code) {
      if (distinct.values.size() == max_level_count) {
        throw_input_error("'{}' has more than {} levels", name, max_level_count);
      }
      code = static_cast<std::int32_t>(distinct.values.size());
      distinct.values.emplace_back(value, code);
    }
    distinct.codes[row] = code;
  }
  return distinct;
}

// The name of each of `distinct.values`.
std::vector<std::string> format_distinct_values(const Column& column,
                                                const DistinctValues& distinct) {
  std::vector<std::string> names;
  if (!column.is_date()) {
    const bool is_logical = column.kind() == Column::Kind::logical;
    for (const auto& [value, code] : distinct.values) {
      names.push_back(!is_logical ? format_level(value) : value == 0 ? "FALSE" : "TRUE");
    }
    return names;
  }
  // A date's UTC offset belongs to its row.
  std::vector<std::size_t> row_of_code(distinct.values.size());
  for (std::size_t row = 0; row < distinct.codes.size(); ++row) {
    if (distinct.codes[row] != Column::missing_code) row_of_code[distinct.codes[row]] = row;
  }
  const Column dates = column.take(row_of_code);
  const auto format = has_time_of_day(dates) ? format_date_time : format_date;
  for (const auto& [value, code] : distinct.values) names.push_back(format(dates, code));
  return names;
}

// Fills each entry of `matches` that is missing with the one known level that has the same key.
void match_by_key(ConstSpan given_keys, ConstSpan known_keys, std::vector<std::int32_t>& matches) {
  std::unordered_map<double, std::int32_t> code_of_key;
  for (std::size_t code = 0; code < known_keys.size(); ++code) {
    if (std::isnan(known_keys[code])) continue;
    const auto [entry, is_new] = code_of_key.try_emplace(known_keys[code], code);
    if (!is_new) entry->second = Column::missing_code;
  }
  for (std::size_t i = 0; i < given_keys.size(); ++i) {
    const auto found = code_of_key.find(given_keys[i]);
    if (matches[i] == Column::missing_code && found != code_of_key.end()) {
      matches[i] = found->second;
    }
  }
}

Vector list_level_numbers(std::span<const std::string> levels) {
  Vector numbers;
  for (const std::string& level : levels) {
    numbers.push_back(parse_level_number(level).value_or(not_a_number));
  }
  return numbers;
}

// Dates match as instants if both sides have time zones, and otherwise by their local times.
void match_by_date(std::span<const std::string> given, std::span<const std::string> known,
                   std::vector<std::int32_t>& matches) {
  const std::vector<ParsedDate> given_dates = parse_dates(given, DateFormats::distinctive).dates;
  if (given_dates.empty()) return;
  const std::vector<ParsedDate> known_dates = parse_dates(known, DateFormats::all).dates;
  const auto has_offset = [](const ParsedDate& date) { return date.utc_offset.has_value(); };
  const bool are_instants =
      std::ranges::any_of(given_dates, has_offset) && std::ranges::any_of(known_dates, has_offset);
  const auto list_keys = [&](const std::vector<ParsedDate>& dates) {
    Vector keys;
    for (const ParsedDate& date : dates) {
      keys.push_back(date.seconds + (are_instants ? 0 : date.utc_offset.value_or(0)));
    }
    return keys;
  };
  match_by_key(list_keys(given_dates), list_keys(known_dates), matches);
}

}  // namespace

std::string format_level(double x) {
  if (std::isnan(x)) return "NA";
  if (std::isinf(x)) return x > 0 ? "Inf" : "-Inf";
  if (x == std::trunc(x) && std::abs(x) < 1e18) return std::to_string(static_cast<std::int64_t>(x));
  return format_r_number(parse_double(fmt::format("{:.15g}", x)).value_or(x));
}

std::optional<double> parse_level_number(std::string_view level) {
  if (level == "TRUE" || level == "True" || level == "true") return 1;
  if (level == "FALSE" || level == "False" || level == "false") return 0;
  const std::optional<double> number = parse_double(level);
  return number && !std::isnan(*number) ? number : std::nullopt;
}

Column as_factor(const Column& column, std::string_view name) {
  if (column.is_factor()) return column;
  // Dates also label the rows of a series, so they may have a level for each row.
  DistinctValues distinct =
      find_distinct(column.values(), name, column.is_date() ? column.size() : limit::max_levels);
  std::ranges::sort(distinct.values);

  std::vector<std::string> names = format_distinct_values(column, distinct);
  std::vector<std::string> levels;
  std::vector<std::int32_t> rank(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    // Adjacent values with the same name, such as 0.3 and 0.1 + 0.2, are one level.
    if (levels.empty() || levels.back() != names[i]) levels.push_back(std::move(names[i]));
    rank[distinct.values[i].second] = static_cast<std::int32_t>(levels.size() - 1);
  }
  return Column::factor(remap_codes(std::move(distinct.codes), rank), std::move(levels));
}

std::vector<std::string> list_used_levels(const Column& factor) {
  std::vector<char> occurs(factor.levels().size());
  for (const std::int32_t code : factor.codes()) {
    if (code != Column::missing_code) occurs[code] = 1;
  }
  std::vector<std::string> used;
  for (std::size_t code = 0; code < occurs.size(); ++code) {
    if (occurs[code]) used.push_back(factor.levels()[code]);
  }
  return used;
}

Column drop_unused_levels(const Column& factor) {
  std::vector<std::string> levels = list_used_levels(factor);
  if (levels.size() == factor.levels().size()) return factor;
  Array<std::int32_t> codes =
      remap_codes(factor.codes(), match_levels(factor.levels(), levels, false));
  return Column::factor(std::move(codes), std::move(levels));
}

const Column& get_original_text(const Column& factor) {
  return factor.source() != nullptr && factor.source()->is_factor() ? *factor.source() : factor;
}

Column mark_verbatim(const Column& factor) {
  if (is_verbatim(factor)) return factor;
  const Column& original = get_original_text(factor);
  return factor.with_source(original.with_source(original));
}

bool is_verbatim(const Column& column) {
  const Column* source = column.source();
  return column.is_factor() && source != nullptr && source->is_factor() &&
         source->source() != nullptr;
}

bool is_untyped_missing(const Column& column) {
  return !column.is_factor() && !column.is_date() && column.size() > 0 &&
         std::ranges::all_of(column.values(), [](double value) { return std::isnan(value); });
}

std::vector<std::int32_t> match_levels(std::span<const std::string> given,
                                       std::span<const std::string> known, bool by_number) {
  std::unordered_map<std::string_view, std::int32_t> code_of_name(known.size());
  for (std::size_t code = 0; code < known.size(); ++code)
    code_of_name.try_emplace(known[code], code);
  // A saved model may hold levels that are not normalised. Two equivalent ones match nothing.
  std::deque<std::string> normalised;
  for (std::size_t code = 0; code < known.size(); ++code) {
    if (is_ascii(known[code])) continue;
    const std::string& level = normalised.emplace_back(normalise_unicode(known[code]));
    if (level == known[code]) continue;
    const auto [entry, is_new] = code_of_name.try_emplace(level, code);
    if (!is_new) entry->second = Column::missing_code;
  }

  std::vector<std::int32_t> matches;
  matches.reserve(given.size());
  for (const std::string& level : given) {
    const auto found = code_of_name.find(level);
    matches.push_back(found == code_of_name.end() ? Column::missing_code : found->second);
  }
  if (std::ranges::count(matches, Column::missing_code) == 0) return matches;
  if (by_number) match_by_key(list_level_numbers(given), list_level_numbers(known), matches);
  match_by_date(given, known, matches);
  return matches;
}

}  // namespace skewfit::notation
