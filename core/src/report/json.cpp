#include <cmath>
#include <nlohmann/json.hpp>

#include "report/text.hpp"
#include "skewfit/compare.hpp"
#include "skewfit/dates.hpp"
#include "skewfit/report.hpp"

namespace skewfit {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Json number_to_json(double x) {
  if (std::isinf(x)) return x > 0 ? "inf" : "-inf";
  if (x == std::round(x) && std::abs(x) < 1e15) return static_cast<std::int64_t>(x);
  return x;
}

Json cell_to_json(const Column& column, std::size_t row) {
  if (column.is_missing(row)) return nullptr;
  if (column.is_factor()) return column.levels()[column.codes()[row]];
  if (column.is_date()) return format_date(column, row);
  if (column.kind() == Column::Kind::logical) return column.values()[row] != 0;
  return number_to_json(column.values()[row]);
}

// Looking a name up takes time linear in an object's size, so distinct names are only appended.
Json rows_to_json(const Table& table) {
  Json rows = Json::array();
  for (std::size_t i = 0; i < table.rows(); ++i) {
    Json::object_t row;
    row.reserve(table.names().size());
    for (std::size_t j = 0; j < table.names().size(); ++j) {
      row.emplace_back(table.names()[j], cell_to_json(table.columns()[j], i));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

Json to_json_object(const NamedValues& values) {
  Json::object_t object;
  for (const auto& [name, value] : values) object.emplace_back(name, number_to_json(value));
  return object;
}

Json to_json_object(const Study& study) {
  Json json{{"title", study.title}};
  json.update(to_json_object(study.values));
  json["table"] = rows_to_json(study.table);
  json["notes"] = study.notes;
  return json;
}

Json to_json_object(const Result& result) {
  Json json{{"model", result.model()},
            {"family", result.family()},
            {"formula", result.formula()},
            {"status", name_of(result.status())},
            {"warnings", result.warnings()},
            {"notes", result.notes()},
            {"loglik", result.loglik()},
            {"aic", result.aic()},
            {"bic", result.bic()},
            {"n", number_to_json(result.n())},
            {"free_parameters", result.free_parameters()},
            {"dropped_rows", result.dropped_rows()},
            {"standard_errors", result.error_method()},
            {"corrections", result.corrections()},
            {"estimates", rows_to_json(result.estimate_table())},
            {"coef", to_json_object(result.coefficients())},
            {"params", to_json_object(result.parameters())},
            {"statistics", to_json_object(result.statistics())},
            {"tests", Json::array()},
            {"tables", Json::object()}};
  for (const Test& test : result.tests()) {
    json["tests"].push_back({{"name", test.name},
                             {"statistic", number_to_json(test.statistic)},
                             {"df", number_to_json(test.df)},
                             {"p_value", test.p_value},
                             {"method", test.method},
                             {"note", test.note}});
  }
  for (const auto& [name, table] : result.tables()) json["tables"][name] = rows_to_json(table);
  return json;
}

}  // namespace

// The JSON library replaces invalid UTF-8 when it serialises a string.
std::string replace_invalid_utf8(std::string_view text) {
  return Json::parse(dump(text)).get<std::string>();
}

std::string to_json(const Table& table) { return dump(rows_to_json(table)); }

std::string summary_json(const Result& result) { return dump(to_json_object(result)); }

std::string summary_json(const Study& study) { return dump(to_json_object(study)); }

std::string summary_json(const Comparison& comparison) {
  Json json{{"best", nullptr},
            {"status", name_of(Status::failed)},
            {"loglik", nullptr},
            {"warnings", comparison.notes},
            {"estimates", Json::array()}};
  if (comparison.best) {
    json["best"] = comparison.fits.front().name;
    json.update(to_json_object(*comparison.best));
  }
  json.update(to_json_object(comparison));
  return dump(json);
}

}  // namespace skewfit
