#include "formula/design_spec.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/input_error.hpp"
#include "formula/coding.hpp"
#include "formula/levels.hpp"
#include "formula/limits.hpp"
#include "formula/terms.hpp"

namespace skewfit {
namespace {

using notation::Coding;
using notation::EncodedVariable;
using notation::Term;
using notation::Terms;
namespace limit = notation::limit;

// One variable's contribution to one term.
struct TermComponent {
  std::size_t variable;
  std::size_t width;    // in columns
  std::size_t skipped;  // 1 if a factor's baseline has no column
};

using TermLayout = std::vector<TermComponent>;

// R's rule of marginality: a factor needs no column for its baseline if the rest of its term lies
// within an earlier term. The rest of a main effect is the intercept.
bool has_earlier_margin(std::span<const Term> earlier, Term margin, std::size_t variable) {
  std::erase(margin, variable);
  return margin.empty() || std::ranges::any_of(earlier, [&](const Term& term) {
           return std::ranges::includes(term, margin);
         });
}

std::vector<TermLayout> compute_term_layouts(const Terms& terms, std::span<const Coding> codings) {
  std::vector<TermLayout> layouts;
  bool spans_constant = terms.has_intercept;  // if not, the first factor keeps all levels
  double total_column_count = 0;              // as doubles, products of widths cannot overflow
  double total_block_count = 0;
  for (const Term& term : terms.terms) {
    const auto earlier = std::span(terms.terms).first(layouts.size());
    TermLayout& layout = layouts.emplace_back();
    double columns = 1;
    double blocks = 1;
    for (const std::size_t v : term) {
      TermComponent component{v, terms.variables[v].width, 0};
      if (const std::size_t levels = codings[v].levels.size(); levels > 0) {
        // A single-level factor keeps its column, so that it is reported as aliased and not dropped
        // silently.
        if (spans_constant && levels > 1 && has_earlier_margin(earlier, term, v))
          component.skipped = 1;
        component.width = levels - component.skipped;
        spans_constant = true;
      } else {
        blocks *= component.width;
      }
      columns *= component.width;
      layout.push_back(component);
    }
    total_column_count += columns;
    total_block_count += blocks;
    if (total_column_count > limit::max_design_columns) {
      throw_input_error("the formula makes more than {} columns", limit::max_design_columns);
    }
    if (total_block_count > limit::max_design_blocks) {
      throw_input_error("the formula makes more than {} numeric columns", limit::max_design_blocks);
    }
  }
  return layouts;
}

// Multiplies the variables of each term into blocks. As in R, the first varies fastest.
class DesignBuilder {
 public:
  DesignBuilder(const Terms& terms, std::span<const Coding> codings, const Table& rows)
      : terms_(terms), codings_(codings), rows_(rows) {}

  Design build() && {
    const std::vector<TermLayout> layouts = compute_term_layouts(terms_, codings_);
    for (std::size_t v = 0; v < codings_.size(); ++v) {
      encoded_.push_back(encode_variable(terms_.variables[v], codings_[v], rows_));
    }
    design_.row_count = rows_.rows();
    add_terms(layouts);
    for (const Expression& offset : terms_.offsets) {
      const std::string name = fmt::format("offset({})", offset.get_text());
      design_.offset = combine_values(
          design_.offset, notation::evaluate_finite(offset, name, rows_), std::plus{}, name);
    }
    return std::move(design_);
  }

  std::vector<std::string> build_names() && {
    for (const notation::Variable& variable : terms_.variables) {
      encoded_.emplace_back().columns.resize(variable.width);
    }
    add_terms(compute_term_layouts(terms_, codings_));
    return std::move(design_.names);
  }

 private:
  void add_terms(const std::vector<TermLayout>& layouts) {
    if (terms_.has_intercept) {
      design_.names.emplace_back("(Intercept)");
      design_.blocks.push_back({.columns = {0}});
    }
    design_.term_indices.resize(design_.names.size(), 0);
    for (std::size_t term = 0; term < layouts.size(); ++term) {
      add_term(layouts[term]);
      design_.term_indices.resize(design_.names.size(), term + 1);
    }
  }

  // If `accumulated` is empty, `next` is shared rather than copied.
  template <class Operation>
  Array<double> combine_values(const Array<double>& accumulated, const Array<double>& next,
                               Operation operation, std::string_view name) const {
    if (accumulated.empty()) return next;
    Vector result(next.size());
    std::ranges::transform(accumulated, next, result.begin(), operation);
    notation::require_finite(result, name, rows_);
    return result;
  }

  // Extends codes for `cell_count` combinations of levels by one more factor.
  Array<std::int32_t> cross_codes(const Array<std::int32_t>& accumulated, std::size_t cell_count,
                                  const TermComponent& component) const {
    const Array<std::int32_t>& levels = encoded_[component.variable].codes;
    if (accumulated.empty() && component.skipped == 0) return levels;
    const auto stride = static_cast<std::int32_t>(cell_count);
    const auto skipped = static_cast<std::int32_t>(component.skipped);
    std::vector<std::int32_t> codes(levels.size());
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const std::int32_t cell = accumulated.empty() ? 0 : accumulated[i];
      const std::int32_t level = levels[i] - skipped;
      codes[i] = (cell | level) < 0 ? DesignBlock::no_column : cell + stride * level;
    }
    return codes;
  }

  std::string format_column_name(const TermLayout& layout, std::size_t column) const {
    std::string name;
    for (const TermComponent& component : layout) {
      const std::size_t index = column % component.width;
      column /= component.width;
      if (!name.empty()) name += ':';
      name += terms_.variables[component.variable].name;
      if (codings_[component.variable].is_factor()) {
        name += codings_[component.variable].levels[index + component.skipped];
      } else if (component.width > 1) {
        name += std::to_string(index + 1);
      }
    }
    return name;
  }

  void add_term(const TermLayout& layout) {
    const std::size_t start = design_.names.size();
    std::size_t width = 1;
    for (const TermComponent& component : layout) width *= component.width;
    for (std::size_t j = 0; j < width; ++j) {
      name_bytes_ += design_.names.emplace_back(format_column_name(layout, j)).size();
      if (name_bytes_ > limit::max_design_name_bytes) {
        throw_input_error("the names of the formula's columns take more than {} bytes",
                          limit::max_design_name_bytes);
      }
    }

    // A factor multiplies the columns of every block; a basis multiplies the number of blocks.
    std::vector<DesignBlock> blocks = {{.columns = {start}}};
    std::size_t stride = 1;
    for (const TermComponent& component : layout) {
      if (codings_[component.variable].is_factor()) {
        cross_with_factor(blocks, component, stride);
      } else {
        blocks = cross_with_numbers(blocks, component, stride);
      }
      stride *= component.width;
    }
    for (DesignBlock& block : blocks) design_.blocks.push_back(std::move(block));
  }

  void cross_with_factor(std::vector<DesignBlock>& blocks, const TermComponent& component,
                         std::size_t stride) const {
    const std::size_t cell_count = blocks.front().columns.size();
    const Array<std::int32_t> codes = cross_codes(blocks.front().codes, cell_count, component);
    for (DesignBlock& block : blocks) {
      block.codes = codes;
      block.columns.resize(cell_count * component.width);
      for (std::size_t cell = cell_count; cell < block.columns.size(); ++cell) {
        block.columns[cell] = block.columns[cell - cell_count] + stride;
      }
    }
  }

  std::vector<DesignBlock> cross_with_numbers(const std::vector<DesignBlock>& blocks,
                                              const TermComponent& component,
                                              std::size_t stride) const {
    std::vector<DesignBlock> crossed;
    for (std::size_t j = 0; j < component.width; ++j) {
      for (DesignBlock block : blocks) {
        for (std::size_t& column : block.columns) column += j * stride;
        block.values = combine_values(block.values, encoded_[component.variable].columns[j],
                                      std::multiplies{}, design_.names[block.columns.front()]);
        crossed.push_back(std::move(block));
      }
    }
    return crossed;
  }

  const Terms& terms_;
  std::span<const Coding> codings_;
  const Table& rows_;
  std::vector<EncodedVariable> encoded_;
  Design design_;
  std::size_t name_bytes_ = 0;
};

}  // namespace

DesignSpec::DesignSpec(Formula formula, std::vector<Coding> codings)
    : formula_(std::move(formula)),
      codings_(std::make_shared<const std::vector<Coding>>(std::move(codings))) {}

DesignSpec DesignSpec::from_data(const Formula& formula, const Table& rows, ConstSpan counts) {
  if (rows.rows() == 0) throw_input_error("there are no rows to fit");
  std::vector<Coding> codings;
  codings.reserve(formula.terms_->variables.size());
  for (const notation::Variable& variable : formula.terms_->variables) {
    codings.push_back(Coding::from_data(variable, rows, counts));
  }
  return {formula, std::move(codings)};
}

Design DesignSpec::build_design(const Table& rows) const {
  return DesignBuilder(*formula_.terms_, *codings_, rows).build();
}

std::vector<std::string> DesignSpec::list_column_names() const {
  return DesignBuilder(*formula_.terms_, *codings_, {}).build_names();
}

std::vector<std::string> DesignSpec::list_columns() const {
  return formula_.list_predictor_columns();
}

std::vector<Expression> DesignSpec::list_offsets() const { return formula_.terms_->offsets; }

DesignSpec DesignSpec::replace_inputs(
    const std::function<Expression(const Expression&, InputKind)>& replace) const {
  Terms terms = *formula_.terms_;
  for (std::size_t v = 0; v < terms.variables.size(); ++v) {
    Expression& input = terms.variables[v].input;
    input = replace(input, (*codings_)[v].is_factor() ? InputKind::factor : InputKind::numeric);
  }
  for (Expression& offset : terms.offsets) offset = replace(offset, InputKind::offset);
  DesignSpec replaced = *this;
  replaced.formula_.terms_ = std::make_shared<const Terms>(std::move(terms));
  return replaced;
}

std::vector<std::string> DesignSpec::list_factor_names() const {
  std::vector<std::string> names;
  for (std::size_t v = 0; v < codings_->size(); ++v) {
    if ((*codings_)[v].is_factor()) names.push_back(formula_.terms_->variables[v].name);
  }
  return names;
}

std::vector<std::pair<std::string, Column>> DesignSpec::evaluate_factors(const Formula& formula,
                                                                         const Table& rows) {
  using Form = notation::Variable::Form;
  std::vector<std::pair<std::string, Column>> factors;
  for (notation::Variable variable : formula.terms_->variables) {
    if (variable.form != Form::automatic && variable.form != Form::factor) continue;
    const std::optional<std::string> baseline = std::exchange(variable.baseline, std::nullopt);
    std::vector<std::string> levels = Coding::from_data(variable, rows, {}).levels;
    if (levels.empty()) continue;
    std::ranges::stable_partition(levels,
                                  [&](const std::string& level) { return level == baseline; });
    const Column input = variable.input.evaluate(rows);
    const Column given = notation::as_factor(input, variable.name);
    const auto matches = notation::match_levels(given.levels(), levels, !input.is_factor());
    factors.emplace_back(variable.name,
                         Column::factor(remap_codes(given.codes(), matches), std::move(levels)));
  }
  return factors;
}

bool DesignSpec::has_levels_of(const Table& rows) const {
  for (std::size_t v = 0; v < codings_->size(); ++v) {
    if (!(*codings_)[v].is_factor()) continue;
    const notation::Variable& variable = formula_.terms_->variables[v];
    const Column input = variable.input.evaluate(rows);
    const auto codes = notation::match_levels(
        notation::list_used_levels(notation::as_factor(input, variable.name)),
        (*codings_)[v].levels, !input.is_factor());
    if (std::ranges::count(codes, Column::missing_code) > 0) return false;
  }
  return true;
}

Column DesignSpec::evaluate_factor(std::string_view name, const Table& rows) const {
  for (std::size_t v = 0; v < codings_->size(); ++v) {
    const notation::Variable& variable = formula_.terms_->variables[v];
    const Coding& coding = (*codings_)[v];
    if (variable.name == name && coding.is_factor()) {
      return Column::factor(encode_variable(variable, coding, rows).codes, coding.levels);
    }
  }
  throw InputError(format_unknown_name("factor", name, list_factor_names()));
}

}  // namespace skewfit
