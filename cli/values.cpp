#include "cli/values.hpp"

#include <charconv>
#include <limits>
#include <memory>

#include "base/input_error.hpp"
#include "io/text.hpp"

namespace skewfit::cli {
namespace {

std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const char c = list[i];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '`' || c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    } else if (c == ',' && depth == 0) {
      items.push_back(io::trim(list.substr(start, i - start)));
      start = i + 1;
    }
  }
  items.push_back(io::trim(list.substr(start)));
  return items;
}

// Reads one text into a field, or adds it to a field that holds many.
struct Reader {
  std::string_view name;

  void read(std::string_view text, std::string& value) const { value = text; }
  void read(std::string_view text, bool& value) const { value = text == "true"; }

  template <class Number>
  requires std::is_arithmetic_v<Number>
  void read(std::string_view text, Number& value) const {
    std::string_view digits = io::trim(text);
    if (digits.starts_with('+')) digits.remove_prefix(1);
    const char* last = digits.data() + digits.size();
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value);
    if (error == std::errc() && end == last) return;
    if constexpr (std::is_integral_v<Number>) {
      throw_input_error("{} needs a whole number from 0 to {}, not '{}'", name,
                        std::numeric_limits<Number>::max(), text);
    }
    throw_input_error("{} needs a number, not '{}'", name, text);
  }

  template <class T>
  void read(std::string_view text, std::optional<T>& value) const {
    read(text, value.emplace());
  }

  template <class T>
  void read(std::string_view text, std::vector<T>& values) const {
    for (const std::string_view item : items_of(text)) read(item, values.emplace_back());
  }

  // The name may be a term with '=' in it, such as I(age >= 30).
  void read(std::string_view text, NamedNumbers& values) const {
    for (const std::string_view item : items_of(text)) {
      const std::size_t equals = item.rfind('=');
      if (equals == io::no_position) throw_input_error("{} needs NAME=VALUE, not '{}'", name, item);
      read(item.substr(equals + 1), insert_entry(item.substr(0, equals), values));
    }
  }

  void read(std::string_view text, NamedTexts& values) const {
    const std::size_t mark = text.find_first_of("=~");
    if (mark == io::no_position || io::trim(text.substr(0, mark)).empty()) {
      throw_input_error("{} needs a name and its formula, like 'scale ~ z', not '{}'", name, text);
    }
    insert_entry(text.substr(0, mark), values) = text.substr(text[mark] == '=' ? mark + 1 : mark);
  }

  template <class T>
  T& insert_entry(std::string_view key, std::map<std::string, T>& values) const {
    const auto [entry, is_new] = values.try_emplace(std::string(io::trim(key)));
    if (!is_new) throw_input_error("{} has '{}' twice", name, entry->first);
    return entry->second;
  }
};

template <class T>
ValueForm describe_value(const T& value) {
  const std::string_view placeholder = std::is_integral_v<T>     ? "N"
                                       : std::is_arithmetic_v<T> ? "X"
                                                                 : "TEXT";
  return {placeholder, false, value == T{} ? "" : fmt::format("{}", value)};
}

template <class T>
ValueForm describe_value(const std::optional<T>& value) {
  return describe_value(value.value_or(T{}));
}

template <class T>
ValueForm describe_value(const std::vector<T>& values) {
  std::string defaults;
  for (const T& value : values) defaults += fmt::format("{}{}", defaults.empty() ? "" : ",", value);
  return {"LIST", true, defaults};
}

ValueForm describe_value(const NamedNumbers& /*values*/) { return {"NAME=X", true}; }
ValueForm describe_value(const NamedTexts& /*values*/) { return {"'NAME ~ TERMS'", true}; }

}  // namespace

ValueForm get_value_form(const Option::Field& field) {
  return std::visit([](const auto* value) { return describe_value(*value); }, field);
}

void assign_field(const Option::Field& field, std::string_view name,
                  std::span<const std::string> texts) {
  std::visit(
      [&]<class T>(T* value) {
        *value = T{};
        for (const std::string& text : texts) Reader{name}.read(text, *value);
      },
      field);
}

}  // namespace skewfit::cli
