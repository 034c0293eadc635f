#include "api/term_restrictions.hpp"

#include <algorithm>
#include <set>

#include "formula/design_spec.hpp"
#include "formula/syntax.hpp"
#include "inference/result_state.hpp"
#include "skewfit/error.hpp"

namespace skewfit {
namespace {

bool is_one_term(const notation::Node& node) {
  using Kind = notation::Node::Kind;
  if (node.kind == Kind::name || node.kind == Kind::call) return true;
  return node.precedence() == notation::Precedence::colon &&
         std::ranges::all_of(node.operands, is_one_term);
}

// The columns that a term has under any coding. None unless the text is just one term.
std::vector<std::string> list_term_columns(const std::string& text, const Table& rows) try {
  if (!is_one_term(notation::parse_expression(text))) return {};
  return DesignSpec::from_data(Formula::parse("~ 0 + " + text, rows.names()), rows, {})
      .list_column_names();
} catch (const InputError&) {
  return {};
}

std::vector<LinearForm> make_zero_restrictions(const std::string& text, const Result& result) {
  if (!result.has_data()) return {};
  const std::vector<std::string> names = list_term_columns(text, result.data());
  const std::set<std::string> requested(names.begin(), names.end());
  const auto& estimates = result.state().fit.estimates;
  std::vector<LinearForm> forms;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (estimates[i].kind == Estimate::Kind::aliased || !requested.contains(estimates[i].name))
      continue;
    forms.push_back({0, {{i, 1}}});
  }
  return forms;
}

}  // namespace

std::vector<LinearForm> parse_restrictions(const std::string& text, const Result& result) try {
  return {parse_restriction(text, result.state().fit)};
} catch (const InputError&) {
  std::vector<LinearForm> forms = make_zero_restrictions(text, result);
  if (forms.empty()) throw;
  return forms;
}

}  // namespace skewfit
