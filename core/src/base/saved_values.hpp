#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "base/numbers.hpp"

// Lossless JSON encoding of the values in a saved model. A loader throws InputError or a JSON
// exception for a value of the wrong kind; `deserialise` reports either as a damaged file.

namespace skewfit {

/// JSON has only finite numbers, so the others are "Infinity", "-Infinity" and "NaN".
nlohmann::json save_number(double number);
double load_number(const nlohmann::json& saved);

nlohmann::json save_numbers(ConstSpan numbers);
Vector load_numbers(const nlohmann::json& saved);

/// An integer from 0 to `max_value`.
std::size_t load_count(const nlohmann::json& saved, std::size_t max_value = std::size_t{1} << 53U);

/// JSON strings hold only UTF-8, so text in another encoding is an array of bytes.
nlohmann::json save_text(const std::string& text);
std::string load_text(const nlohmann::json& saved);

nlohmann::json save_texts(std::span<const std::string> texts);
std::vector<std::string> load_texts(const nlohmann::json& saved);

/// The elements of an array. Throws InputError if `saved` is not an array.
const std::vector<nlohmann::json>& get_array_elements(const nlohmann::json& saved);

}  // namespace skewfit
