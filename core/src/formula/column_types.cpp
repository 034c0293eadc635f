#include "formula/column_types.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/date_text.hpp"
#include "base/date_values.hpp"
#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "formula/levels.hpp"
#include "formula/operand.hpp"

namespace skewfit {
namespace {

using nlohmann::json;

LabelledAs get_labelled_kind(bool is_factor) {
  return is_factor ? LabelledAs::factor : LabelledAs::numeric;
}

// Logical columns and numbers are interchangeable, so they share a type.
Column make_type(bool is_factor, const ValueLabels* labels) {
  if (labels != nullptr) return Column::labelled({}, *labels, get_labelled_kind(is_factor));
  return is_factor ? Column::factor({}, {}) : Column::numeric({});
}

const Column& get_code_column(const Column& labelled) {
  return labelled.is_factor() ? *labelled.source() : labelled;
}

Column conform_to_dates(const Column& column, const std::string& name, DateUnit unit) {
  if (notation::is_untyped_missing(column)) return Column::date(column.values(), unit);
  if (!column.is_date() && !column.is_factor()) {
    throw_input_error("'{}' holds numbers, but the model was fitted to dates; give it as dates",
                      name);
  }
  return convert_date_unit(column.is_date() ? column : require_dates(column, name), unit);
}

// Numbers are codes, and text is matched to labels or else parsed as codes.
Column conform_to_labels(const Column& column, const std::string& name, const Column& type) {
  const ValueLabels& labels = *type.value_labels();
  const LabelledAs kind = get_labelled_kind(type.is_factor());
  const ValueLabels* column_labels = column.value_labels();
  if (!column.is_factor() && (column_labels == nullptr || !type.is_factor())) {
    return Column::labelled(column.values(), labels, kind);
  }
  if (column_labels != nullptr) {
    return Column::labelled(get_code_column(column).values(), *column_labels, kind);
  }
  std::vector<std::string> names;
  Vector codes;
  for (const auto& [code, label] : labels) {
    names.push_back(label);
    codes.push_back(code);
  }
  const std::vector<std::int32_t> matches = notation::match_levels(column.levels(), names, false);
  Vector level_codes;
  for (std::size_t level = 0; level < matches.size(); ++level) {
    level_codes.push_back(
        matches[level] != Column::missing_code
            ? codes[matches[level]]
            : notation::parse_level_number(column.levels()[level]).value_or(not_a_number));
  }
  const Array<double> values = notation::expand_level_values(column, level_codes);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!std::isnan(values[row]) || column.is_missing(row)) continue;
    throw_input_error("in '{}': {}", name,
                      format_unknown_name("label", column.levels()[column.codes()[row]], names));
  }
  return Column::labelled(values, labels, kind);
}

Column conform_to_factor(const Column& column) {
  if (column.is_date() && column.source() != nullptr && column.source()->is_factor()) {
    return *column.source();
  }
  const ValueLabels* labels = column.value_labels();
  if (labels == nullptr || column.is_factor()) return column;
  return Column::labelled(column.values(), *labels, LabelledAs::factor);
}

Column conform_column(const Column& column, const std::string& name, const Column& type) {
  if (type.is_date()) return conform_to_dates(column, name, type.date_unit());
  if (type.is_factor() && type.value_labels() == nullptr) return conform_to_factor(column);
  if (column.is_date()) {
    throw_input_error("'{}' holds dates, but the model was fitted to numbers", name);
  }
  if (type.value_labels() != nullptr) return conform_to_labels(column, name, type);
  return column.value_labels() == nullptr ? column : get_code_column(column);
}

Column restore_untyped_column(const Column& column, const std::string& name) {
  if (column.is_date()) {
    const Column* source = column.source();
    return restore_untyped_column(source != nullptr ? *source : notation::as_factor(column, name),
                                  name);
  }
  const bool has_labels = column.value_labels() != nullptr;
  if (!column.is_factor()) return has_labels ? Column::numeric(column.values()) : column;
  const Array<std::string>& levels = column.levels();
  return notation::mark_verbatim(
      has_labels ? Column::factor(column.codes(), {levels.begin(), levels.end()}) : column);
}

}  // namespace

Table extract_column_types(const Table& rows) {
  Table types;
  for (std::size_t j = 0; j < rows.names().size(); ++j) {
    const Column& column = rows.columns()[j];
    types.add(rows.names()[j], column.is_date()
                                   ? Column::date({}, column.date_unit())
                                   : make_type(column.is_factor(), column.value_labels()));
  }
  return types;
}

Table conform_columns(Table data, const std::optional<Table>& types) {
  for (std::size_t j = 0; j < data.names().size(); ++j) {
    const std::string& name = data.names()[j];
    const Column& column = data.columns()[j];
    if (!types) {
      data.replace(name, restore_untyped_column(column, name));
    } else if (types->has(name)) {
      data.replace(name, conform_column(column, name, (*types)[name]));
    }
  }
  return data;
}

json save_column_types(const Table& types) {
  json saved = json::array();
  for (std::size_t j = 0; j < types.names().size(); ++j) {
    const Column& type = types.columns()[j];
    const char* date_type = type.date_unit() == DateUnit::days ? "days" : "seconds";
    const char* other_type = type.is_factor() ? "factor" : "numeric";
    json entry{{"name", save_text(types.names()[j])},
               {"type", type.is_date() ? date_type : other_type}};
    if (const ValueLabels* labels = type.value_labels()) {
      json& pairs = entry["labels"] = json::array();
      for (const auto& [code, label] : *labels) {
        pairs.push_back({{"code", save_number(code)}, {"label", save_text(label)}});
      }
    }
    saved.push_back(std::move(entry));
  }
  return saved;
}

Table load_column_types(const json& saved) {
  static const std::vector<std::string> type_names{"numeric", "factor", "days", "seconds"};
  Table types;
  for (const json& entry : get_array_elements(saved)) {
    std::string name = load_text(entry.at("name"));
    const std::string& type =
        type_names[require_name_index("column type", load_text(entry.at("type")), type_names)];
    if (type == "days" || type == "seconds") {
      types.add(std::move(name),
                Column::date({}, type == "days" ? DateUnit::days : DateUnit::seconds));
      continue;
    }
    std::optional<ValueLabels> labels;
    if (entry.contains("labels")) {
      labels.emplace();
      for (const json& pair : get_array_elements(entry.at("labels"))) {
        labels->emplace(load_number(pair.at("code")), load_text(pair.at("label")));
      }
    }
    types.add(std::move(name), make_type(type == "factor", labels ? &*labels : nullptr));
  }
  return types;
}

}  // namespace skewfit
