#include "formula/formula.hpp"

#include <utility>

#include "base/input_error.hpp"
#include "formula/limits.hpp"
#include "formula/scope.hpp"
#include "formula/syntax.hpp"
#include "formula/terms.hpp"

namespace skewfit {
namespace {

using notation::Terms;

void check_response(const Expression& response, const Terms& terms) {
  for (const notation::Term& term : terms.terms) {
    if (term.size() == 1 && terms.variables[term.front()].name == response.get_text()) {
      throw_input_error("the response '{}' cannot also be a term on the right of '~'",
                        response.get_text());
    }
  }
}

}  // namespace

Formula Formula::parse(std::string_view text, std::span<const std::string> available_columns,
                       std::span<const std::string> dot_exclusions) {
  const notation::Scope scope(text, available_columns);
  notation::FormulaSides sides{.left = scope.match_whole_column()};
  if (!sides.left) sides = notation::parse_sides(text);

  Formula formula;
  const Expression* response = nullptr;
  if (sides.left) {
    scope.bind(*sides.left);
    response = &formula.response_.emplace(std::move(*sides.left));
  }
  Terms terms;
  if (sides.right) {
    terms = expand_terms(*sides.right, scope, response, available_columns, dot_exclusions);
  }
  if (response) check_response(*response, terms);

  formula.text_ = response ? response->get_text() + " ~ " : "~ ";
  formula.text_ += terms.text;
  if (formula.text_.size() > notation::limit::max_text_bytes) {
    throw_input_error("the formula expands to more than {} bytes", notation::limit::max_text_bytes);
  }
  formula.terms_ = std::make_shared<const Terms>(std::move(terms));
  return formula;
}

std::vector<std::string> Formula::list_columns() const {
  std::vector<Expression> expressions = list_predictors();
  if (response_) expressions.insert(expressions.begin(), *response_);
  return Expression::list_columns(expressions);
}

std::vector<std::string> Formula::list_predictor_columns() const {
  return Expression::list_columns(list_predictors());
}

std::vector<Expression> Formula::list_predictors() const {
  std::vector<Expression> inputs;
  inputs.reserve(terms_->variables.size() + terms_->offsets.size());
  for (const notation::Variable& variable : terms_->variables) inputs.push_back(variable.input);
  inputs.insert(inputs.end(), terms_->offsets.begin(), terms_->offsets.end());
  return inputs;
}

bool Formula::has_intercept() const { return terms_->has_intercept; }

bool Formula::is_constant() const {
  return terms_->has_intercept && terms_->terms.empty() && terms_->offsets.empty();
}

}  // namespace skewfit
