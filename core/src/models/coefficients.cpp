#include "models/coefficients.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

Vector evaluate_linear_predictor(const Design& design, ConstSpan coefficients) {
  Vector index(design.offset.begin(), design.offset.end());
  index.resize(design.row_count);
  for (const DesignBlock& block : design.blocks) {
    Vector effects;
    for (const std::size_t column : block.columns) {
      effects.push_back(std::isnan(coefficients[column]) ? 0 : coefficients[column]);
    }
    if (block.codes.empty() && !block.values.empty()) {
      arrays::add_multiple(effects[0], block.values, index);
      continue;
    }
    for (std::size_t i = 0; i < design.row_count; ++i) {
      if (block.get_code(i) >= 0) index[i] += effects[block.get_code(i)] * block.get_value(i);
    }
  }
  return index;
}

Vector extract_column(Design design, std::size_t index) {
  design.offset = {};
  Vector coefficients(design.names.size());
  coefficients[index] = 1;
  return evaluate_linear_predictor(design, coefficients);
}

Design move_fixed_to_offset(const Design& design, ConstSpan fixed) {
  const auto is_free = [&](std::size_t column) { return std::isnan(fixed[column]); };
  if (std::ranges::all_of(fixed, [](double value) { return std::isnan(value); })) return design;

  Design reduced{.row_count = design.row_count, .offset = evaluate_linear_predictor(design, fixed)};
  std::vector<std::size_t> new_indices(design.names.size());
  for (std::size_t column = 0; column < new_indices.size(); ++column) {
    new_indices[column] = reduced.names.size();
    if (is_free(column)) reduced.names.push_back(design.names[column]);
  }
  for (const DesignBlock& block : design.blocks) {
    DesignBlock kept{block.codes, block.values, {}};
    std::vector<std::int32_t> new_codes;
    for (const std::size_t column : block.columns) {
      new_codes.push_back(is_free(column) ? static_cast<std::int32_t>(kept.columns.size())
                                          : DesignBlock::no_column);
      if (is_free(column)) kept.columns.push_back(new_indices[column]);
    }
    if (kept.columns.empty()) continue;
    if (kept.columns.size() < block.columns.size())
      kept.codes = remap_codes(block.codes, new_codes);
    reduced.blocks.push_back(std::move(kept));
  }
  return reduced;
}

void warn_of_aliases(Fit& fit) {
  std::vector<std::string> names;
  for (const ParameterEstimate& estimate : fit.estimates) {
    if (estimate.kind == Estimate::Kind::aliased) names.push_back(estimate.name);
  }
  if (names.empty()) return;
  fit.warnings.push_back(fmt::format("Dropped {}, which other terms already determine (aliased).",
                                     format_quoted_list(names)));
}

}  // namespace skewfit
