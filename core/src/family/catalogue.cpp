// Tables of the families and their parameters, generated from FamilyInfo.

#include <fmt/core.h>

#include <algorithm>

#include "family/family.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit {
namespace {

// A text column with a cell for each item.
template <class Items, class Cell>
Column make_text_column(const Items& items, const Cell& cell) {
  std::vector<std::string> cells;
  cells.reserve(items.size());
  for (const auto& item : items) cells.emplace_back(cell(item));
  return Column::text(cells);
}

template <class Cell>
Vector make_numeric_column(std::span<const ParameterInfo> parameters, const Cell& cell) {
  Vector numbers(parameters.size());
  std::ranges::transform(parameters, numbers.begin(), cell);
  return numbers;
}

std::string format_parameter_list(const Family* family) {
  std::string list;
  for (const ParameterInfo& parameter : family->info().parameters) {
    list += fmt::format("{}{}", list.empty() ? "" : ", ", parameter.name);
  }
  return list;
}

std::string_view format_support(const Family* family) {
  const FamilyInfo& info = family->info();
  if (info.equivariance == Equivariance::mean_dispersion)
    return "0 and above; real line at power 0";
  if (info.equivariance != Equivariance::location_scale) return "above 0";
  const auto starts = family->get_starting_values({});
  const bool can_be_bounded = std::ranges::any_of(starts, [&](ParameterVector point) {
    point[1] = 1;
    return std::isfinite(family->support(point).low) && std::isfinite(family->support(point).high);
  });
  return can_be_bounded ? "real line, or bounded by the shape" : "real line";
}

std::string format_primary_parameter(const Family* family) {
  const ParameterInfo& primary = family->info().parameters[family->info().primary_parameter()];
  return fmt::format("{}{}", primary.coordinate == Coordinate::log ? "log " : "", primary.name);
}

}  // namespace

Table families() {
  const auto all = list_families();
  Table table;
  table.add("name", make_text_column(all, [](const Family* family) { return family->info().name; }))
      .add("title",
           make_text_column(all, [](const Family* family) { return family->info().title; }))
      .add("parameters", make_text_column(all, format_parameter_list))
      .add("support", make_text_column(all, format_support))
      .add("formula", make_text_column(all, format_primary_parameter));
  return table;
}

Table family_parameters(std::string_view family) {
  using P = const ParameterInfo&;
  const auto all = find_family(family).info().parameters;
  Table table;
  table.add("name", make_text_column(all, [](P p) { return p.name; }))
      .add("meaning", make_text_column(all, [](P p) { return p.description; }))
      .add("allowed", make_text_column(all, [](P p) { return format_domain(p.domain); }))
      .add("default", make_numeric_column(all, [](P p) { return p.default_value; }))
      .add("search_low",
           make_numeric_column(all, [](P p) { return std::max(p.search_range.low, p.domain.low); }))
      .add("search_high", make_numeric_column(all, [](P p) {
             return std::min(p.search_range.high, p.domain.high);
           }));
  return table;
}

}  // namespace skewfit
