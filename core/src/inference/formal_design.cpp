#include "inference/formal_design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "formula/syntax.hpp"
#include "skewfit/error.hpp"

namespace skewfit {
namespace {

constexpr std::string_view intercept_name = "(Intercept)";

// With an intercept, the columns of poly(x, k) span x ... x^k, and those of ns(x) include x.
std::string canonicalize_factor(const std::string& name) try {
  const bool is_polynomial = name.starts_with("poly(");
  if (!is_polynomial && !name.starts_with("ns(")) return name;
  const std::size_t call_size = name.rfind(')') + 1;
  const std::string degree = name.substr(call_size);
  std::string argument =
      notation::deparse(notation::parse_expression(name.substr(0, call_size)).operands.at(0));
  if (degree.empty() || degree == "1") return argument;
  return is_polynomial ? fmt::format("I({}^{})", argument, degree) : name;
} catch (const InputError&) {
  return name;
}

// The same for a:b and b:a.
std::string canonicalize_term(const std::string& name) {
  std::vector<std::string> factors(1);
  int depth = 0;
  for (const char character : name) {
    depth += int{character == '('} - int{character == ')'};
    if (character == ':' && depth == 0) {
      factors.emplace_back();
    } else {
      factors.back() += character;
    }
  }
  std::ranges::transform(factors, factors.begin(), canonicalize_factor);
  std::ranges::sort(factors);
  return fmt::format("{}", fmt::join(factors, ":"));
}

// Each term is the indicator of its own row, except the intercept, which is 1 on every row.
Design build_formal_design(const NamedValues& terms,
                           const std::map<std::string, std::size_t>& row_indices) {
  Design design{.row_count = row_indices.size()};
  Vector offset(design.row_count);
  std::vector<std::int32_t> codes(design.row_count, DesignBlock::no_column);
  std::vector<std::size_t> columns;
  for (const auto& [name, coefficient] : terms) {
    const bool is_free = std::isnan(coefficient);
    const std::size_t row = row_indices.at(canonicalize_term(name));
    if (name == intercept_name && is_free) {
      design.blocks.push_back({.columns = {design.names.size()}});
      design.names.push_back(name);
    } else if (name == intercept_name) {
      for (double& value : offset) value += coefficient;
    } else if (!is_free) {
      offset[row] += coefficient;
    } else if (codes[row] == DesignBlock::no_column) {
      codes[row] = static_cast<std::int32_t>(columns.size());
      columns.push_back(design.names.size());
      design.names.push_back(name);
    }
  }
  if (!columns.empty()) design.blocks.push_back({std::move(codes), {}, std::move(columns)});
  design.offset = std::move(offset);
  return design;
}

}  // namespace

void assign_formal_designs(ParameterSpace& first, ParameterSpace& second) {
  std::vector<ParameterSpec*> parameters;
  std::map<std::string, std::size_t> row_indices{{std::string(intercept_name), 0}};
  for (ParameterSpace* space : {&first, &second}) {
    for (DistributionSpec& equation : space->equations) {
      for (ParameterSpec& parameter : equation.parameters) {
        if (!parameter.terms) continue;
        parameters.push_back(&parameter);
        for (const auto& [name, coefficient] : *parameter.terms) {
          row_indices.emplace(canonicalize_term(name), row_indices.size());
        }
      }
    }
  }
  for (ParameterSpec* parameter : parameters) {
    parameter->design = build_formal_design(*parameter->terms, row_indices);
  }
}

}  // namespace skewfit
