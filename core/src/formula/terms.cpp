#include "formula/terms.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "base/input_error.hpp"
#include "formula/limits.hpp"

namespace skewfit::notation {
namespace {

using Kind = Node::Kind;

// Distinct terms, in insertion order.
struct TermSet {
  std::vector<Term> terms;
  std::set<Term> members;
};

// The context of a node, which determines how an intercept or offset is handled.
struct TermContext {
  bool is_subtracted = false;
  bool in_product = false;

  TermContext with_sign(std::string_view sign) const {
    return {is_subtracted != (sign == "-"), in_product};
  }
};

Term multiply_terms(const Term& a, const Term& b) {
  Term merged;
  std::ranges::set_union(a, b, std::back_inserter(merged));
  if (merged.size() > limit::max_variables_per_term) {
    throw_input_error("an interaction may have at most {} variables",
                      limit::max_variables_per_term);
  }
  return merged;
}

Term multiply_terms(const TermSet& sum) {
  Term all;
  for (const Term& term : sum.terms) all = multiply_terms(all, term);
  return all;
}

bool is_product(const Node& node) {
  if (node.precedence() == Precedence::special) {
    return std::ranges::all_of(std::span(node.operands).subspan(1),
                               [](const Node& operand) { return operand.label == "%in%"; });
  }
  return node.precedence() == Precedence::product || node.precedence() == Precedence::colon;
}

class TermExpander {
 public:
  TermExpander(const Scope& scope, const Expression* response, std::span<const std::string> columns,
               std::span<const std::string> dot_exclusions)
      : scope_(scope), response_(response), columns_(columns), dot_exclusions_(dot_exclusions) {}

  Terms run(Node& right_side) && {
    result_.terms = expand(right_side, {}).terms;
    std::ranges::stable_sort(result_.terms, {}, &Term::size);
    const bool names_unused_variable = drop_unused_variables();
    result_.text = has_dot_ || names_unused_variable ? write_terms() : deparse(right_side);
    return std::move(result_);
  }

 private:
  TermSet expand(Node& node, TermContext context) {
    if (node.kind == Kind::brackets) return expand(node.operands.front(), context);
    if (node.kind == Kind::dot) return expand_dot();
    if (node.kind == Kind::prefix && node.text != "!") {
      TermSet sum = expand(node.operands.front(), context.with_sign(node.text));
      return node.text == "-" ? TermSet{} : std::move(sum);
    }
    if (node.precedence() == Precedence::sum) return expand_sum(node, context);
    if (node.precedence() == Precedence::power) return expand_power(node, context);
    if (is_product(node)) return expand_product(node, context);

    TermSet sum;
    if (node.kind == Kind::number) {
      set_intercept(node, context);
    } else if (node.get_function_name() == "offset") {
      add_offset(node, context);
    } else {
      add(sum, {register_node(node)});
    }
    return sum;
  }

  TermSet expand_sum(Node& chain, TermContext context) {
    TermSet sum;
    for (Node& operand : chain.operands) {
      TermSet next = expand(operand, context.with_sign(operand.label));
      if (operand.label != "-") {
        for (Term& term : next.terms) add(sum, std::move(term));
      } else if (!next.terms.empty()) {
        count_steps(sum.terms.size());
        std::erase_if(sum.terms, [&](const Term& term) { return next.members.contains(term); });
        for (const Term& term : next.terms) sum.members.erase(term);
      }
    }
    return sum;
  }

  TermSet expand_multiplicand(Node& node, TermContext context) {
    if (node.kind == Kind::number) {
      scope_.throw_error_at(node, "a number is not a term; arithmetic goes inside I()");
    }
    return expand(node, {context.is_subtracted, true});
  }

  TermSet expand_product(Node& chain, TermContext context) {
    TermSet left = expand_multiplicand(chain.operands.front(), context);
    for (Node& operand : std::span(chain.operands).subspan(1)) {
      const TermSet right = expand_multiplicand(operand, context);
      TermSet result;
      if (operand.label == ":") {
        add_products(result, left.terms, right.terms);
      } else if (operand.label == "%in%") {
        add_products(result, left.terms, {multiply_terms(right)});
      } else {
        for (const Term& term : left.terms) add(result, term);
        if (operand.label == "*") {
          for (const Term& term : right.terms) add(result, term);
          add_products(result, left.terms, right.terms);
        } else {
          add_products(result, {multiply_terms(left)}, right.terms);
        }
      }
      left = std::move(result);
    }
    return left;
  }

  TermSet expand_power(Node& chain, TermContext context) {
    const Node& exponent = chain.operands.back();
    if (exponent.kind != Kind::number || exponent.number < 1 ||
        exponent.number != std::trunc(exponent.number)) {
      scope_.throw_error_at(exponent,
                            "terms can only be crossed to a whole power; for arithmetic use I()");
    }
    const TermSet base = expand_multiplicand(chain.operands.front(), context);
    TermSet power = base;
    for (int degree = 1; degree < exponent.number; ++degree) {
      TermSet next;
      add_products(next, base.terms, power.terms);
      if (next.terms == power.terms) break;
      power = std::move(next);
    }
    return power;
  }

  TermSet expand_dot() {
    has_dot_ = true;
    count_steps(columns_.size());
    std::set<std::string> excluded(dot_exclusions_.begin(), dot_exclusions_.end());
    if (response_) {
      for (std::string& column : response_->list_columns()) excluded.insert(std::move(column));
    }
    TermSet sum;
    for (const std::string& column : columns_) {
      if (excluded.contains(column)) continue;
      add(sum, {register_variable(
                   {.name = quote_column_name(column), .input = Expression({.text = column})})});
    }
    return sum;
  }

  void set_intercept(const Node& number, TermContext context) {
    if (number.number != 0 && number.number != 1) {
      scope_.throw_error_at(number, "only 0 and 1 can be terms; arithmetic goes inside I()");
    }
    result_.has_intercept = (number.number == 1) != context.is_subtracted;
  }

  void add_offset(Node& call, TermContext context) {
    if (context.is_subtracted || context.in_product) {
      scope_.throw_error_at(call,
                            "an offset can only be added; put any arithmetic inside offset()");
    }
    if (call.operands.size() != 1) scope_.throw_error_at(call, "offset() takes one argument");
    scope_.bind(call.operands.front());
    Expression offset(call.operands.front());
    if (offset_texts_.insert(offset.get_text()).second)
      result_.offsets.push_back(std::move(offset));
  }

  std::size_t register_node(Node& node) {
    if (node.kind == Kind::string) {
      scope_.throw_error_at(node, "quoted text is not a term; a column's name goes in `backticks`");
    }
    // R would evaluate (1 | group) as a logical OR, but the user intends a random effect.
    if (node.precedence() == Precedence::logical_or) {
      scope_.throw_error_at(node,
                            "'|' does not make terms; write + factor(group) for group effects, or "
                            "I(a | b) for a logical OR");
    }
    return register_variable(read_variable(node, scope_));
  }

  std::size_t register_variable(Variable variable) {
    const auto [entry, is_new] =
        variable_indices_.try_emplace(variable.name, result_.variables.size());
    if (is_new) result_.variables.push_back(std::move(variable));
    return entry->second;
  }

  void add(TermSet& sum, Term term) {
    count_steps(1);
    if (!sum.members.insert(term).second) return;
    if (sum.terms.size() == limit::max_terms) {
      throw_input_error("the formula expands to more than {} terms", limit::max_terms);
    }
    sum.terms.push_back(std::move(term));
  }

  void add_products(TermSet& sum, const std::vector<Term>& left, const std::vector<Term>& right) {
    for (const Term& a : left) {
      for (const Term& b : right) add(sum, multiply_terms(a, b));
    }
  }

  void count_steps(std::size_t steps) {
    steps_ += steps;
    if (steps_ > limit::max_expansion_steps) {
      throw_input_error("the formula takes more than {} steps to expand",
                        limit::max_expansion_steps);
    }
  }

  // Returns whether there were any.
  bool drop_unused_variables() {
    std::vector<char> is_used(result_.variables.size());
    for (const Term& term : result_.terms) {
      for (const std::size_t v : term) is_used[v] = 1;
    }
    if (std::ranges::count(is_used, 0) == 0) return false;

    std::vector<Variable> used;
    std::vector<std::size_t> new_index(is_used.size());
    for (std::size_t v = 0; v < is_used.size(); ++v) {
      new_index[v] = used.size();
      if (is_used[v]) used.push_back(std::move(result_.variables[v]));
    }
    for (Term& term : result_.terms) {
      for (std::size_t& v : term) v = new_index[v];
    }
    result_.variables = std::move(used);
    return true;
  }

  bool are_variables_in_order() const {
    std::size_t mentioned = 0;
    for (const Term& term : result_.terms) {
      for (const std::size_t v : term) {
        if (v > mentioned) return false;
        if (v == mentioned) ++mentioned;
      }
    }
    return true;
  }

  std::string write_terms() const {
    std::string text;
    const auto write = [&](std::string_view separator, std::string_view part) {
      text.append(text.empty() ? "" : separator).append(part);
      if (text.size() > limit::max_text_bytes) {
        throw_input_error("the formula expands to more than {} bytes", limit::max_text_bytes);
      }
    };
    const auto write_variable = [&](std::string_view separator, std::size_t v) {
      const Variable& variable = result_.variables[v];
      write(separator,
            variable.needs_brackets ? fmt::format("({})", variable.name) : variable.name);
    };

    // The order of first appearance decides between a:b and b:a. Subtracting each variable first
    // fixes that order without adding a term.
    const bool needs_mentions = !are_variables_in_order();
    if (!result_.has_intercept || needs_mentions || result_.terms.empty()) {
      write("", result_.has_intercept ? "1" : "0");
    }
    if (needs_mentions) {
      for (std::size_t v = 0; v < result_.variables.size(); ++v) write_variable(" - ", v);
    }
    for (const Term& term : result_.terms) {
      for (const std::size_t v : term) write_variable(v == term.front() ? " + " : ":", v);
    }
    for (const Expression& offset : result_.offsets) {
      write(" + ", fmt::format("offset({})", offset.get_text()));
    }
    return text;
  }

  const Scope& scope_;
  const Expression* response_;
  std::span<const std::string> columns_;
  std::span<const std::string> dot_exclusions_;

  Terms result_;
  std::map<std::string, std::size_t> variable_indices_;  // of the variables, by name
  std::set<std::string> offset_texts_;
  std::size_t steps_ = 0;
  bool has_dot_ = false;
};

}  // namespace

Terms expand_terms(Node& right_side, const Scope& scope, const Expression* response,
                   std::span<const std::string> columns,
                   std::span<const std::string> dot_exclusions) {
  return TermExpander(scope, response, columns, dot_exclusions).run(right_side);
}

}  // namespace skewfit::notation
