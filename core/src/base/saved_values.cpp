#include "base/saved_values.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "base/input_error.hpp"

namespace skewfit {
namespace {

using nlohmann::json;

bool is_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return true;
  const auto serialise_with = [&](json::error_handler_t handler) {
    return json(text).dump(-1, ' ', false, handler);
  };
  return serialise_with(json::error_handler_t::ignore) ==
         serialise_with(json::error_handler_t::replace);
}

}  // namespace

json save_number(double number) {
  if (std::isfinite(number)) return number;
  if (std::isnan(number)) return "NaN";
  return number > 0 ? "Infinity" : "-Infinity";
}

double load_number(const json& saved) {
  if (saved.is_number()) return saved.get<double>();
  if (saved == "NaN") return not_a_number;
  if (saved == "Infinity") return infinity;
  if (saved == "-Infinity") return -infinity;
  throw_input_error("expected a number, but found {:.40}", saved.dump(-1, ' ', true));
}

json save_numbers(ConstSpan numbers) {
  json saved = json::array();
  for (const double number : numbers) saved.push_back(save_number(number));
  return saved;
}

Vector load_numbers(const json& saved) {
  Vector numbers;
  for (const json& number : get_array_elements(saved)) numbers.push_back(load_number(number));
  return numbers;
}

std::size_t load_count(const json& saved, std::size_t max_value) {
  const double number = load_number(saved);
  if (!(number >= 0 && number <= static_cast<double>(max_value) && number == std::floor(number))) {
    throw_input_error("found {}, but expected an integer from 0 to {}", number, max_value);
  }
  return static_cast<std::size_t>(number);
}

json save_text(const std::string& text) {
  if (is_utf8(text)) return text;
  return std::vector<std::uint8_t>(text.begin(), text.end());
}

std::string load_text(const json& saved) {
  if (!saved.is_array()) return saved.get<std::string>();
  std::string text;
  for (const json& byte : saved) text += static_cast<char>(load_count(byte, 0xFF));
  return text;
}

json save_texts(std::span<const std::string> texts) {
  json saved = json::array();
  for (const std::string& text : texts) saved.push_back(save_text(text));
  return saved;
}

std::vector<std::string> load_texts(const json& saved) {
  std::vector<std::string> texts;
  for (const json& text : get_array_elements(saved)) texts.push_back(load_text(text));
  return texts;
}

const std::vector<json>& get_array_elements(const json& saved) {
  if (!saved.is_array())
    throw_input_error("expected an array, but found a value of type {}", saved.type_name());
  return saved.get_ref<const json::array_t&>();
}

}  // namespace skewfit
