#include "inference/saved_state.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "formula/column_types.hpp"
#include "inference/confidence_curve.hpp"
#include "inference/small_sample_correction.hpp"

namespace skewfit {
namespace {

using nlohmann::json;
using Names = std::vector<std::string>;
using NamedTable = std::pair<std::string, Table>;

constexpr std::size_t max_int = std::numeric_limits<int>::max();

// In the order of each enumeration. They are part of the format, so they are spelt out here.
const Names statuses{"converged", "boundary", "degenerate", "failed"};
const Names kinds{"free", "fixed", "boundary", "aliased"};
const Names links{"identity", "log", "reciprocal", "atanh"};
const Names column_kinds{"numeric", "logical", "factor", "date"};

template <class Enum>
json save_enum(Enum choice, const Names& names) {
  return names[static_cast<std::size_t>(choice)];
}

template <class Enum>
Enum load_enum(const json& saved, const char* key, const Names& names) {
  return static_cast<Enum>(require_name_index(key, load_text(saved.at(key)), names));
}

template <class Items, class Save>
json save_each(const Items& items, Save save) {
  json saved = json::array();
  for (const auto& item : items) saved.push_back(save(item));
  return saved;
}

template <class Item>
std::vector<Item> load_each(const json& saved, Item (*load)(const json&)) {
  std::vector<Item> items;
  for (const json& item : get_array_elements(saved)) items.push_back(load(item));
  return items;
}

// A position, or -1 for none.
std::int32_t load_code(const json& saved) {
  return saved == -1 ? -1 : static_cast<std::int32_t>(load_count(saved, max_int));
}

json save_matrix(const Matrix& matrix) {
  json saved = json::array();
  for (std::size_t i = 0; i < matrix.rows(); ++i) saved.push_back(save_numbers(matrix.row(i)));
  return saved;
}

Matrix load_matrix(const json& saved, std::size_t columns, std::string_view what) {
  const std::vector<Vector> rows = load_each(saved, load_numbers);
  for (const Vector& row : rows) {
    if (row.size() == columns) continue;
    throw_input_error("a row of the {} has {} values for {} estimates", what, row.size(), columns);
  }
  Matrix matrix(rows.size(), columns);
  for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(rows[i], matrix.row(i).begin());
  return matrix;
}

json save_confidence_curve(const ConfidenceCurve& curve) {
  return save_each(curve.get_nodes(), [](const ConfidenceCurve::Node& node) {
    return save_numbers(Vector{node.null_value, node.deviate});
  });
}

ConfidenceCurve::Node load_curve_node(const json& saved) {
  const Vector pair = load_numbers(saved);
  if (pair.size() != 2)
    throw_input_error("a node of a confidence curve has {} values, not 2", pair.size());
  return {pair[0], pair[1]};
}

json save_estimate(const ParameterEstimate& estimate) {
  json saved{{"parameter", save_text(estimate.parameter)},
             {"term", save_text(estimate.term)},
             {"name", save_text(estimate.name)},
             {"value", save_number(estimate.value)},
             {"std_error", save_number(estimate.std_error)},
             {"kind", save_enum(estimate.kind, kinds)},
             {"link", save_enum(estimate.link, links)},
             {"low", save_number(estimate.range.low)},
             {"high", save_number(estimate.range.high)}};
  if (estimate.se_multiplier != 1) saved["stretch"] = save_number(estimate.se_multiplier);
  if (estimate.df != infinity) saved["df"] = save_number(estimate.df);
  if (estimate.shift != 0) saved["shift"] = save_number(estimate.shift);
  if (estimate.confidence_curve)
    saved["confidence_curve"] = save_confidence_curve(*estimate.confidence_curve);
  return saved;
}

ParameterEstimate load_estimate(const json& saved) {
  ParameterEstimate estimate;
  estimate.parameter = load_text(saved.at("parameter"));
  estimate.term = load_text(saved.at("term"));
  estimate.name = load_text(saved.at("name"));
  estimate.value = load_number(saved.at("value"));
  estimate.std_error = load_number(saved.at("std_error"));
  estimate.kind = load_enum<Estimate::Kind>(saved, "kind", kinds);
  estimate.link = load_enum<Link>(saved, "link", links);
  estimate.range = {load_number(saved.at("low")), load_number(saved.at("high"))};
  if (saved.contains("stretch")) estimate.se_multiplier = load_number(saved.at("stretch"));
  if (saved.contains("df")) estimate.df = load_number(saved.at("df"));
  if (saved.contains("shift")) estimate.shift = load_number(saved.at("shift"));
  if (saved.contains("confidence_curve")) {
    estimate.confidence_curve =
        std::make_shared<ConfidenceCurve>(load_each(saved.at("confidence_curve"), load_curve_node));
  }
  if (!(estimate.range.low <= estimate.range.high) || !(estimate.se_multiplier >= 1) ||
      !(estimate.df >= 1) || !std::isfinite(estimate.shift) || estimate.std_error < 0) {
    throw_input_error("the estimate '{}' has an impossible range or standard error", estimate.name);
  }
  return estimate;
}

json save_statistic(const std::pair<std::string, double>& statistic) {
  return {{"name", save_text(statistic.first)}, {"value", save_number(statistic.second)}};
}

std::pair<std::string, double> load_statistic(const json& saved) {
  return {load_text(saved.at("name")), load_number(saved.at("value"))};
}

json save_test(const Test& test) {
  return {{"name", save_text(test.name)},     {"statistic", save_number(test.statistic)},
          {"df", save_number(test.df)},       {"p_value", save_number(test.p_value)},
          {"method", save_text(test.method)}, {"note", save_text(test.note)}};
}

Test load_test(const json& saved) {
  return {load_text(saved.at("name")),   load_number(saved.at("statistic")),
          load_number(saved.at("df")),   load_number(saved.at("p_value")),
          load_text(saved.at("method")), load_text(saved.at("note"))};
}

json save_column(const std::string& name, const Column& column) {
  json saved{{"name", save_text(name)}, {"kind", save_enum(column.kind(), column_kinds)}};
  if (column.is_factor()) {
    saved["codes"] = save_each(column.codes(), [](std::int32_t code) { return code; });
    saved["levels"] = save_texts(column.levels());
  } else {
    saved["values"] = save_numbers(column.values());
    if (column.date_unit() == DateUnit::seconds) saved["unit"] = "seconds";
  }
  return saved;
}

Column load_column(const json& saved) {
  const auto kind = load_enum<Column::Kind>(saved, "kind", column_kinds);
  if (kind == Column::Kind::factor) {
    return Column::factor(load_each(saved.at("codes"), load_code), load_texts(saved.at("levels")));
  }
  const Array<double> values = load_numbers(saved.at("values"));
  if (kind == Column::Kind::date) {
    const bool is_seconds = saved.value("unit", "days") == "seconds";
    return Column::date(values, is_seconds ? DateUnit::seconds : DateUnit::days);
  }
  return kind == Column::Kind::logical ? Column::logical(values) : Column::numeric(values);
}

json save_table(const NamedTable& named) {
  const Table& table = named.second;
  const auto save = [&](const std::string& name) { return save_column(name, table[name]); };
  return {{"name", save_text(named.first)}, {"columns", save_each(table.names(), save)}};
}

NamedTable load_table(const json& saved) {
  Table table;
  for (const json& column : get_array_elements(saved.at("columns"))) {
    table.add(load_text(column.at("name")), load_column(column));
  }
  return {load_text(saved.at("name")), std::move(table)};
}

// Tables with one row per fitted row are not saved, because they would disclose the data.
json save_fit(const Fit& fit) {
  std::vector<NamedTable> tables = fit.tables;
  std::erase_if(tables, [&](const NamedTable& table) {
    return std::ranges::count(fit.row_table_names, table.first) > 0;
  });
  return {{"status", save_enum(fit.status, statuses)},
          {"warnings", save_texts(fit.warnings)},
          {"notes", save_texts(fit.notes)},
          {"estimates", save_each(fit.estimates, save_estimate)},
          {"loglik", save_number(fit.loglik)},
          {"n", save_number(fit.observation_count)},
          {"free_parameters", fit.free_parameter_count},
          {"steps", fit.iteration_count},
          {"regular", fit.regular},
          {"corrections", save_texts(fit.corrections)},
          {"residual_df", save_number(fit.residual_df)},
          {"residual_df_multiplier", save_number(fit.residual_df_multiplier)},
          {"statistics", save_each(fit.statistics, save_statistic)},
          {"tests", save_each(fit.tests, save_test)},
          {"tables", save_each(tables, save_table)}};
}

// Release 0.2.0 stored no residual degrees of freedom, and used them only where they mattered.
void load_corrections(const json& saved, Fit& fit) {
  if (!saved.contains("corrections")) {
    fit.residual_df = count_residual_df(fit);
    if (!make_residual_df_correction(fit).is_nonnegligible()) fit.residual_df = infinity;
    return;
  }
  fit.corrections = load_texts(saved.at("corrections"));
  fit.residual_df = load_number(saved.at("residual_df"));
  fit.residual_df_multiplier = load_number(saved.at("residual_df_multiplier"));
  if (!(fit.residual_df >= 1) || !(fit.residual_df_multiplier > 0)) {
    throw_input_error(
        "residual_df is {} and residual_df_multiplier is {}, but they must be at least 1 and "
        "positive",
        fit.residual_df, fit.residual_df_multiplier);
  }
}

// Field by field, because g++ 12 destroys a member twice if a braced initialiser of Fit throws.
Fit load_fit(const json& saved) {
  Fit fit;
  fit.status = load_enum<Status>(saved, "status", statuses);
  fit.warnings = load_texts(saved.at("warnings"));
  fit.notes = load_texts(saved.at("notes"));
  fit.estimates = load_each(saved.at("estimates"), load_estimate);
  fit.loglik = load_number(saved.at("loglik"));
  fit.observation_count = load_number(saved.at("n"));
  fit.free_parameter_count = load_count(saved.at("free_parameters"));
  fit.iteration_count = static_cast<int>(load_count(saved.at("steps"), max_int));
  fit.regular = saved.at("regular").get<bool>();
  load_corrections(saved, fit);
  fit.statistics = load_each(saved.at("statistics"), load_statistic);
  fit.tests = load_each(saved.at("tests"), load_test);
  fit.tables = load_each(saved.at("tables"), load_table);
  return fit;
}

// The seed is text, because many readers of JSON would round a number of 64 bits.
json save_errors(const ErrorOptions& options, const std::string& description) {
  return {{"se", options.se},
          {"cluster", save_texts(options.cluster)},
          {"lags", options.lags ? json(*options.lags) : json()},
          {"correction", options.correction},
          {"replicates", options.replicates},
          {"seed", std::to_string(options.seed)},
          {"description", save_text(description)}};
}

ErrorOptions load_errors(const json& saved) {
  ErrorOptions options;
  options.se = load_text(saved.at("se"));
  options.cluster = load_texts(saved.at("cluster"));
  if (saved.contains("correction")) options.correction = load_text(saved.at("correction"));
  options.replicates = static_cast<int>(load_count(saved.at("replicates"), max_int));
  if (!saved.at("lags").is_null()) options.lags = load_count(saved.at("lags"), max_int);
  const std::string seed = load_text(saved.at("seed"));
  std::from_chars(seed.data(), seed.data() + seed.size(), options.seed);
  if (std::to_string(options.seed) != seed) throw_input_error("the seed is not a whole number");
  return options;
}

json save_covariance(const Covariance& covariance) {
  json saved{{"variances", save_numbers(covariance.variances)},
             {"row_of", covariance.row_indices},
             {"rows", save_matrix(covariance.rows)}};
  if (!covariance.units.empty()) saved["units"] = save_numbers(covariance.units);
  return saved;
}

Covariance load_covariance(const json& saved, std::size_t size) {
  Covariance covariance;
  covariance.variances = load_numbers(saved.at("variances"));
  covariance.row_indices = load_each(saved.at("row_of"), load_code);
  covariance.rows = load_matrix(saved.at("rows"), size, "covariance");
  if (saved.contains("units")) covariance.units = load_numbers(saved.at("units"));
  const std::size_t expected = covariance.empty() ? 0 : size;
  std::size_t rows = 0;
  const auto is_next = [&](std::int32_t row) { return row < 0 || std::cmp_equal(row, rows++); };
  if (covariance.variances.size() != expected || covariance.row_indices.size() != expected ||
      (!covariance.units.empty() && covariance.units.size() != expected) ||
      !std::ranges::all_of(covariance.row_indices, is_next) || rows != covariance.rows.rows()) {
    throw_input_error("the dimensions of the covariance do not match {} estimates", size);
  }
  return covariance;
}

json save_hash(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::uint64_t load_hash(const json& saved) {
  const std::string text = load_text(saved);
  std::uint64_t hash = 0;
  std::from_chars(text.data(), text.data() + text.size(), hash, 16);
  if (save_hash(hash) != saved)
    throw_input_error("a hash of the fingerprint is not 16 hexadecimal digits");
  return hash;
}

json save_fingerprint(const Fingerprint& fingerprint) {
  const auto save = [](const ColumnFingerprint& column) -> json {
    return {{"name", save_text(column.name)},
            {"multiset_hash", save_hash(column.multiset_hash)},
            {"sequence_hash", save_hash(column.sequence_hash)}};
  };
  return {{"row_hash", save_hash(fingerprint.row_hash)},
          {"columns", save_each(fingerprint.columns, save)}};
}

ColumnFingerprint load_column_fingerprint(const json& saved) {
  return {load_text(saved.at("name")), load_hash(saved.at("multiset_hash")),
          load_hash(saved.at("sequence_hash"))};
}

Fingerprint load_fingerprint(const json& saved, const RowSelection& selection) {
  Fingerprint fingerprint{selection.rows, load_hash(saved.at("row_hash"))};
  fingerprint.columns = load_each(saved.at("columns"), load_column_fingerprint);
  if (!std::ranges::equal(fingerprint.columns, selection.columns, {}, &ColumnFingerprint::name)) {
    throw_input_error("the columns of the fingerprint are not those of the selection");
  }
  return fingerprint;
}

json save_selection(const RowSelection& selection, const std::optional<Fingerprint>& fingerprint) {
  json saved{{"columns", save_texts(selection.columns)},
             {"subset", save_text(selection.subset)},
             {"optional_columns", save_texts(selection.optional_columns)},
             {"rows", selection.rows},
             {"outside_subset", selection.outside_subset},
             {"missing", selection.missing},
             {"unusable", selection.unusable}};
  if (selection.column_types) saved["column_types"] = save_column_types(*selection.column_types);
  if (fingerprint) saved["fingerprint"] = save_fingerprint(*fingerprint);
  return saved;
}

RowSelection load_selection(const json& saved) {
  RowSelection selection{load_texts(saved.at("columns")),          load_text(saved.at("subset")),
                         load_texts(saved.at("optional_columns")), load_count(saved.at("rows")),
                         load_count(saved.at("outside_subset")),   load_count(saved.at("missing")),
                         load_count(saved.at("unusable"))};
  if (saved.contains("column_types")) {
    selection.column_types = load_column_types(saved.at("column_types"));
  }
  if (saved.contains("fingerprint")) {
    selection.fingerprint = load_fingerprint(saved.at("fingerprint"), selection);
  }
  return selection;
}

}  // namespace

json save_state(const Result::State& state) {
  return {{"fit", save_fit(state.fit)},
          {"errors", save_errors(state.errors, state.error_method)},
          {"covariance", save_covariance(state.covariance)},
          {"inverse_information", save_covariance(state.inverse_information)},
          {"draws", save_matrix(state.draws)},
          {"selection", save_selection(state.selection, get_fingerprint(state))}};
}

Result::State load_state(const json& saved) {
  Result::State state;
  state.fit = load_fit(saved.at("fit"));
  state.errors = load_errors(saved.at("errors"));
  state.error_method = load_text(saved.at("errors").at("description"));
  state.covariance = load_covariance(saved.at("covariance"), state.fit.estimates.size());
  if (saved.contains("inverse_information")) {
    state.inverse_information =
        load_covariance(saved.at("inverse_information"), state.fit.estimates.size());
  }
  state.draws = load_matrix(saved.at("draws"), state.fit.estimates.size(), "bootstrap draws");
  state.selection = load_selection(saved.at("selection"));
  return state;
}

}  // namespace skewfit
