#include <limits>

#include "base/input_error.hpp"
#include "binding.hpp"

namespace skewfit::python {
namespace {

bool is_collection(nb::handle given) {
  return !nb::isinstance<nb::str>(given) && nb::isinstance<nb::iterable>(given);
}

template <class T>
std::string describe_type() {
  if constexpr (std::is_same_v<T, bool>) return "True or False";
  if constexpr (std::is_integral_v<T>) {
    return fmt::format("a whole number from 0 to {}", std::numeric_limits<T>::max());
  }
  return std::is_arithmetic_v<T> ? "a number" : "a string";
}

struct Reader {
  std::string name;

  [[noreturn]] void throw_invalid_value(nb::handle given, std::string_view expected) const {
    const bool is_short = !is_collection(given);
    throw_input_error("{} must be {}, not {}", name, expected,
                      (is_short ? nb::repr(given) : nb::inst_name(given)).c_str());
  }

  template <class T>
  void read(nb::handle given, T& value) const {
    // NumPy's scalars, np.True_ among them, stand for Python's.
    const bool is_numpy_scalar = nb::getattr(given, "ndim", nb::none()).equal(nb::int_(0));
    const nb::object plain = is_numpy_scalar ? given.attr("item")() : nb::borrow(given);
    if (!nb::try_cast(plain, value)) throw_invalid_value(given, describe_type<T>());
  }

  template <class T>
  void read(nb::handle given, std::optional<T>& value) const {
    read(given, value.emplace());
  }

  template <class T>
  void read(nb::handle given, std::vector<T>& values) const {
    values.clear();
    if (!is_collection(given)) return read(given, values.emplace_back());
    for (const nb::handle item : given) Reader{"each of " + name}.read(item, values.emplace_back());
  }

  template <class T>
  void read(nb::handle given, std::map<std::string, T>& values) const {
    if (!nb::hasattr(given, "items")) throw_invalid_value(given, "a dict by name");
    for (const nb::handle item : given.attr("items")()) {
      std::string key;
      Reader{"each key of " + name}.read(item[0], key);
      Reader{fmt::format("{}['{}']", name, key)}.read(item[1], values[key]);
    }
  }
};

}  // namespace

void set_options(const Options& options, const nb::dict& given) {
  for (const auto& entry : given) {
    const Reader reader{nb::cast<std::string>(entry.first)};
    const Option& option = find_option(options, reader.name);
    if (entry.second.is_none()) continue;
    std::visit([&](auto* field) { reader.read(entry.second, *field); }, option.field);
  }
}

}  // namespace skewfit::python
