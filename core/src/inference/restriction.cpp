#include "inference/restriction.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/input_error.hpp"
#include "base/string_utils.hpp"

namespace skewfit {
namespace {

constexpr int max_nesting_depth = 100;

LinearForm scale_form(LinearForm form, double factor) {
  form.constant *= factor;
  for (auto& [estimate, weight] : form.weights) weight *= factor;
  return form;
}

void add_form(const LinearForm& form, double sign, LinearForm& sum) {
  sum.constant += sign * form.constant;
  for (const auto& [estimate, weight] : form.weights) sum.weights[estimate] += sign * weight;
}

class RestrictionParser {
 public:
  RestrictionParser(std::string_view text, const Fit& fit) : text_(text), rest_(text), fit_(fit) {}

  LinearForm parse_equation() {
    LinearForm form = parse_sum(0);
    if (consume("==") || consume("=")) add_form(parse_sum(0), -1, form);
    skip_space();
    if (!rest_.empty()) fail(fmt::format("'{}' is not understood", rest_));
    std::erase_if(form.weights, [](const auto& term) { return term.second == 0; });
    if (form.weights.empty()) fail("it involves no estimate");
    const auto is_finite = [](const auto& term) { return std::isfinite(term.second); };
    if (!std::isfinite(form.constant) || !std::ranges::all_of(form.weights, is_finite)) {
      fail("its numbers must be finite");
    }
    return form;
  }

 private:
  [[noreturn]] void fail(std::string_view reason) const {
    throw_input_error("in the restriction '{}', {}", text_, reason);
  }

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool consume(std::string_view symbol) {
    skip_space();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  LinearForm parse_sum(int depth) {
    LinearForm form = parse_product(depth);
    for (bool is_plus = consume("+"); is_plus || consume("-"); is_plus = consume("+")) {
      add_form(parse_product(depth), is_plus ? 1 : -1, form);
    }
    return form;
  }

  LinearForm parse_product(int depth) {
    LinearForm form = parse_factor(depth);
    for (bool is_times = consume("*"); is_times || consume("/"); is_times = consume("*")) {
      LinearForm next = parse_factor(depth);
      if (is_times && form.weights.empty()) std::swap(form, next);
      if (!next.weights.empty()) fail("estimates may be multiplied and divided only by numbers");
      form = scale_form(std::move(form), is_times ? next.constant : 1 / next.constant);
    }
    return form;
  }

  LinearForm parse_factor(int depth) {
    if (depth > max_nesting_depth) fail("the brackets are nested too deeply");
    skip_space();
    if (const std::string name = match_longest_name(); !name.empty()) {
      rest_.remove_prefix(name.size());
      return estimate(name);
    }
    if (consume("-")) return scale_form(parse_factor(depth + 1), -1);
    if (consume("+")) return parse_factor(depth + 1);
    if (consume("(")) {
      LinearForm inner = parse_sum(depth + 1);
      if (!consume(")")) fail("a bracket is not closed");
      return inner;
    }
    if (consume("`")) {
      const std::string_view name = consume_until("`", 0);
      if (!consume("`")) fail("a backtick is not closed");
      return estimate(name);
    }
    return parse_number_or_name();
  }

  LinearForm parse_number_or_name() {
    constexpr std::string_view ends = " \t\r\n+-*/=)";
    const std::size_t mantissa = rest_.find_first_not_of("0123456789.");
    const bool has_exponent = mantissa > 0 && mantissa < rest_.size() &&
                              std::tolower(static_cast<unsigned char>(rest_[mantissa])) == 'e';
    const std::string_view word = consume_until(ends, has_exponent ? mantissa + 2 : 0);
    if (word.empty()) fail("a number or an estimate is missing");
    if (const auto number = parse_double(word)) return {*number};
    return estimate(word);
  }

  std::string_view consume_until(std::string_view ends, std::size_t from) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(ends, from));
    rest_.remove_prefix(word.size());
    return word;
  }

  LinearForm estimate(std::string_view name) const { return {0, {{fit_.find_estimate(name), 1}}}; }

  std::string match_longest_name() const {
    std::string longest;
    for (const ParameterEstimate& estimate : fit_.estimates) {
      const std::string qualified_name =
          estimate.term.empty() ? "" : estimate.parameter + ':' + estimate.term;
      for (const std::string& name : {estimate.name, qualified_name,
                                      estimate.name == estimate.parameter ? estimate.term : ""}) {
        if (name.size() <= longest.size() || !rest_.starts_with(name)) continue;
        if (rest_.find_first_of(" \t\r\n+-*/=)", name.size()) == name.size() || rest_ == name)
          longest = name;
      }
    }
    return longest;
  }

  std::string_view text_;
  std::string_view rest_;
  const Fit& fit_;
};

}  // namespace

LinearForm parse_restriction(std::string_view text, const Fit& fit) {
  return RestrictionParser(text, fit).parse_equation();
}

}  // namespace skewfit
