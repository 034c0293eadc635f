#include "base/input_error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include "base/unicode.hpp"

namespace skewfit {
namespace {

bool are_equal_ignoring_case(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Case-insensitive Damerau-Levenshtein distance (optimal string alignment).
std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> second_previous(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> current(b.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    second_previous.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution_cost = are_equal_ignoring_case(a[i - 1], b[j - 1]) ? 0 : 1;
      current[j] =
          std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + substitution_cost});
      if (i > 1 && j > 1 && are_equal_ignoring_case(a[i - 1], b[j - 2]) &&
          are_equal_ignoring_case(a[i - 2], b[j - 1])) {
        current[j] = std::min(current[j], second_previous[j - 2] + 1);
      }
    }
  }
  return current.back();
}

const std::string* find_closest_name(std::string_view name, std::span<const std::string> known) {
  constexpr std::size_t max_name_length = 100;  // the distance takes quadratic time
  const std::string* best = nullptr;
  std::size_t distance_bound = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    if (std::max(name.size(), candidate.size()) > max_name_length) continue;
    const std::size_t distance = compute_edit_distance(name, candidate);
    if (distance < distance_bound) {
      best = &candidate;
      distance_bound = distance;
    }
  }
  return best;
}

}  // namespace

std::string format_unknown_name(std::string_view kind, std::string_view name,
                                std::span<const std::string> known) {
  std::string message = fmt::format("unknown {} '{}'", kind, name);
  if (const std::string* match = find_closest_name(name, known)) {
    return fmt::format("{}; did you mean '{}'?", message, *match);
  }
  if (known.empty()) return message;
  return fmt::format("{}; there {} {}", message, known.size() == 1 ? "is only" : "are",
                     format_quoted_list(known));
}

std::size_t require_name_index(std::string_view kind, std::string_view name,
                               std::span<const std::string> known) {
  const auto found = std::ranges::find_if(
      known, [&](const std::string& candidate) { return are_equivalent(candidate, name); });
  if (found == known.end()) throw InputError(format_unknown_name(kind, name, known));
  return found - known.begin();
}

std::string format_quoted_list(std::span<const std::string> names) {
  constexpr std::size_t max_listed_count = 24;
  const std::size_t listed_count = std::min(names.size(), max_listed_count);
  std::string list;
  for (std::size_t i = 0; i < listed_count; ++i) {
    if (i > 0) list += i + 1 == names.size() ? " and " : ", ";
    list += fmt::format("'{}'", names[i]);
  }
  if (listed_count < names.size()) list += fmt::format(" and {} more", names.size() - listed_count);
  return list;
}

}  // namespace skewfit
