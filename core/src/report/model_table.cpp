#include <cmath>
#include <map>

#include "base/input_error.hpp"
#include "base/numbers.hpp"
#include "report/formats.hpp"

namespace skewfit {
namespace {

// The union of the models' estimate names, coefficients first, and each model's estimates aligned
// with it.
struct AlignedEstimates {
  explicit AlignedEstimates(std::span<const NamedResult> models) : by_model(models.size()) {
    std::map<std::string, std::size_t> index_of_name;
    for (const bool coefficients : {true, false}) {
      for (std::size_t m = 0; m < models.size(); ++m) {
        for (const Estimate& estimate : models[m].second.estimates()) {
          if (estimate.term.empty() == coefficients) continue;
          const auto [entry, is_new] = index_of_name.emplace(estimate.name, names.size());
          if (is_new) names.push_back(estimate.name);
          by_model[m].resize(names.size());
          if (is_usable(models[m].second.status())) by_model[m][entry->second] = estimate;
        }
      }
    }
    for (auto& estimates : by_model) estimates.resize(names.size());
  }

  std::vector<std::string> names;
  std::vector<std::vector<Estimate>> by_model;
};

NamedValues list_fit_measures(const Result& result) {
  const double nan_mask = is_usable(result.status()) ? 1 : not_a_number;
  return {{"n", result.n()},
          {"log-likelihood", nan_mask * result.loglik()},
          {"AIC", nan_mask * result.aic()},
          {"BIC", nan_mask * result.bic()}};
}

// Numbers keep every digit and a column of their own, since a spreadsheet reads (0.1) as -0.1.
Table make_numeric_table(std::span<const NamedResult> models) {
  AlignedEstimates all(models);
  for (const auto& measure : list_fit_measures(models[0].second))
    all.names.push_back(measure.first);
  Table table;
  table.add("name", Column::text(all.names));
  for (std::size_t m = 0; m < models.size(); ++m) {
    Vector values;
    Vector errors(all.names.size(), not_a_number);
    for (const Estimate& estimate : all.by_model[m]) {
      errors[values.size()] = estimate.std_error;
      values.push_back(estimate.value);
    }
    for (const auto& measure : list_fit_measures(models[m].second))
      values.push_back(measure.second);
    table.add(models[m].first, values).add(models[m].first + " std_error", errors);
  }
  return table;
}

std::string format_std_error(const Estimate& estimate) {
  if (!std::isnan(estimate.std_error)) return fmt::format("({:.3g})", estimate.std_error);
  return estimate.kind == Estimate::Kind::free ? "" : fmt::format("({})", name_of(estimate.kind));
}

Cells make_model_cells(std::span<const NamedResult> models) {
  const AlignedEstimates all(models);
  Cells cells{.is_text = std::vector<bool>(models.size() + 1)};
  cells.is_text[0] = true;
  const auto add_row = [&](std::string_view label, const auto& cell) {
    auto& row = cells.rows.emplace_back(1, printable(label));
    for (std::size_t m = 0; m < models.size(); ++m) row.push_back(printable(cell(m)));
  };
  add_row("", [&](std::size_t m) { return models[m].first; });
  for (std::size_t i = 0; i < all.names.size(); ++i) {
    add_row(all.names[i], [&](std::size_t m) { return format_number(all.by_model[m][i].value); });
    add_row("", [&](std::size_t m) { return format_std_error(all.by_model[m][i]); });
  }
  add_row("family", [&](std::size_t m) { return models[m].second.family(); });
  add_row("status", [&](std::size_t m) { return name_of(models[m].second.status()); });
  for (std::size_t k = 0; const auto& measure : list_fit_measures(models[0].second)) {
    add_row(measure.first, [&](std::size_t m) {
      const double value = list_fit_measures(models[m].second)[k].second;
      return k == 0 || std::isnan(value) ? format_number(value) : fmt::format("{:.2f}", value);
    });
    ++k;
  }
  return cells;
}

}  // namespace

std::string model_table(std::span<const NamedResult> models, TableFormat format) {
  if (models.empty()) throw_input_error("a table needs at least one model");
  return format == TableFormat::csv ? to_csv(make_numeric_table(models))
                                    : format_cells(make_model_cells(models), format);
}

}  // namespace skewfit
