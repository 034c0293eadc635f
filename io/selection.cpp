#include "io/selection.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <unordered_map>

#include "base/input_error.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

class Header {
 public:
  Header(const std::vector<std::string>& names, std::string_view hint) : hint_(hint) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) continue;
      named_.push_back(names[i]);
      exact_[names[i]].push_back(i);
      any_case_[to_lower_case(names[i])].push_back(i);
    }
  }

  std::vector<std::string> choose_names(const ChooseColumns& choose) const try {
    return choose ? choose(named_) : named_;
  } catch (const InputError& error) {
    if (!std::string_view(error.what()).starts_with("unknown column")) throw;
    throw InputError(append_hint(error.what(), hint_));
  }

  std::size_t position(const std::string& name) const {
    auto match = exact_.find(name);
    if (match == exact_.end()) {
      match = any_case_.find(to_lower_case(name));
      if (match == any_case_.end())
        throw_input_error("{}{}", format_unknown_name("column", name, named_), hint_);
    }
    const std::vector<std::size_t>& positions = match->second;
    if (positions.size() > 1) {
      throw_input_error("the name '{}' fits both column {} and column {}", name, positions[0] + 1,
                        positions[1] + 1);
    }
    return positions.front();
  }

 private:
  std::string_view hint_;
  std::vector<std::string> named_;
  std::unordered_map<std::string, std::vector<std::size_t>> exact_;
  std::unordered_map<std::string, std::vector<std::size_t>> any_case_;
};

}  // namespace

std::vector<SelectedColumn> select_columns(const std::vector<std::string>& header,
                                           const ReadOptions& options, const ChooseColumns& choose,
                                           std::string_view hint) {
  const Header index(header, hint);
  std::set<std::size_t> text;
  for (const std::string& name : options.text) text.insert(index.position(name));

  std::vector<SelectedColumn> selected;
  std::set<std::string> taken;
  for (const std::string& name : index.choose_names(choose)) {
    const std::size_t position = index.position(name);
    if (taken.insert(name).second) selected.push_back({position, name, text.contains(position)});
  }
  return selected;
}

std::size_t find_sheet_index(const std::vector<std::string>& names, const std::string& requested) {
  const auto named = std::ranges::find(names, to_lower_case(requested), to_lower_case);
  if (named != names.end()) return named - names.begin();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (requested == std::to_string(i + 1)) return i;
  }
  throw InputError(format_unknown_name("--sheet", requested, names));
}

}  // namespace skewfit::io
