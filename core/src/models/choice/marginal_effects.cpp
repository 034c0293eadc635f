#include "models/choice/marginal_effects.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "formula/step_functions.hpp"
#include "models/choice/chain_rule.hpp"
#include "models/coefficients.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_level_count = 30;

// True if the text of a term or a formula has the column's name as a word of its own.
bool mentions_column(const std::string& text, const std::string& column) {
  const std::string word = quote_column_name(column);
  const auto is_in_word = [&](std::size_t i) {
    return i < text.size() && (std::isalnum(static_cast<unsigned char>(text[i])) != 0 ||
                               text[i] == '_' || text[i] == '.');
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
  }
  return false;
}

// `rows`, with some columns taken from `changed`.
Table replace_columns(const Table& rows, const Table& changed) {
  Table table;
  for (const std::string& name : rows.names()) {
    table.add(name, changed.has(name) ? changed[name] : rows[name]);
  }
  return table;
}

// The mean over rows of weight times the probability, or its slope in the index: first the value,
// and then its derivative in each estimate.
class ProbabilityAverager {
 public:
  ProbabilityAverager(const ChoiceLink& link, ConstSpan counts, ConstSpan estimates)
      : link_(link), counts_(counts), estimates_(estimates) {}

  Vector average_probability(const Design& design, ConstSpan weight = {}) const {
    return mean(design, false, weight);
  }
  Vector slope(const Design& design) const { return mean(design, true, {}); }

 private:
  Vector mean(const Design& design, bool is_derivative, ConstSpan weight) const {
    const Vector index = evaluate_linear_predictor(design, estimates_);
    Vector sums(1 + estimates_.size());
    TileBuffer ones;
    ones.fill(1);
    Tile log_p;
    TileBuffer term;
    for (std::size_t first = 0; first < index.size(); first += tile_rows) {
      const std::size_t count = std::min(tile_rows, index.size() - first);
      link_.compute_derivatives(ConstSpan(index).subspan(first, count), log_p);
      odds_to_log_tail(ones.first(count), link_.get_variable_count(), log_p);
      const MutableSpan p = log_p.value.first(count);
      arrays::exp(p, p);
      if (!weight.empty()) arrays::multiply(p, weight.subspan(first, count), p);
      if (!counts_.empty()) arrays::multiply(p, counts_.subspan(first, count), p);

      const ConstSpan log_p_derivative = log_p.gradient[0].first(count);
      sums[0] += is_derivative ? arrays::dot(p, log_p_derivative) : arrays::sum(p);
      for (std::size_t j = 0; j < link_.get_variable_count(); ++j) {
        const MutableSpan own = term.first(count);
        arrays::multiply(log_p.gradient[j].first(count),
                         is_derivative ? log_p_derivative : ones.first(count), own);
        if (is_derivative)
          arrays::add_multiple(1, log_p.hessian[packed_index(j, 0)].first(count), own);
        arrays::multiply(own, p, own);
        if (j == 0) add_column_sums(design, first, own, MutableSpan(sums).subspan(1));
        if (j > 0) sums[design.names.size() + j] += arrays::sum(own);
      }
    }
    const double n = counts_.empty() ? static_cast<double>(index.size()) : arrays::sum(counts_);
    arrays::standardise(sums, 0, 1 / n, sums);
    return sums;
  }

  const ChoiceLink& link_;
  ConstSpan counts_;
  ConstSpan estimates_;
};

// Keeps what lets an expression compare the column with text: its date unit or its value labels.
Column replace_values(const Column& column, Vector values) {
  if (column.is_date()) {
    return Column::date(std::move(values), column.date_unit(), column.utc_offsets());
  }
  const ValueLabels* labels = column.value_labels();
  return labels == nullptr ? Column::numeric(std::move(values))
                           : Column::labelled(std::move(values), *labels, LabelledAs::numeric);
}

// The mean central difference quotient for the relative step `size`. Steps stay within the column's
// range, where every term is defined, and shrink near 0, where a logarithm has high curvature.
Vector average_difference_quotient(const std::string& column, Interval range, double size,
                                   const DesignSpec& design_spec, const Table& rows,
                                   const ProbabilityAverager& average) {
  const Array<double>& x = rows[column].values();
  const double width = range.high - range.low;
  const double min_step_scale = range.low > 0 ? 0 : (range.low == 0 ? 1e-4 * width : width);
  Vector low(x.size());
  Vector high(x.size());
  Vector weight(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double step = size * std::clamp(x[i], min_step_scale, width);
    low[i] = std::max(x[i] - step, range.low);
    high[i] = std::min(x[i] + step, range.high);
    weight[i] = 1 / (high[i] - low[i]);
  }
  const auto at = [&](Vector values) {
    const Table moved =
        replace_columns(rows, Table().add(column, replace_values(rows[column], std::move(values))));
    return average.average_probability(design_spec.build_design(moved), weight);
  };
  Vector quotient = at(std::move(high));
  arrays::add_multiple(-1, at(std::move(low)), quotient);
  return quotient;
}

// The first row at each level. The row count for a level that does not occur.
std::vector<std::size_t> find_first_rows(const Column& factor) {
  std::vector<std::size_t> first_rows(factor.levels().size(), factor.size());
  for (std::size_t i = factor.size(); i-- > 0;) first_rows[factor.codes()[i]] = i;
  return first_rows;
}

// True if all rows at a level have the same values in `columns`, as for factor(x) but not x > 0.
bool determines_columns(const Column& factor, std::span<const std::size_t> first_rows,
                        const Table& columns) {
  return std::ranges::all_of(columns.names(), [&](const std::string& name) {
    const auto is_determined = [&](const auto& values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != values[first_rows[factor.codes()[i]]]) return false;
      }
      return true;
    };
    const Column& column = columns[name];
    return column.is_factor() ? is_determined(column.codes()) : is_determined(column.values());
  });
}

class EffectBuilder {
 public:
  EffectBuilder(const DesignSpec& design_spec, const Table& rows,
                const ProbabilityAverager& average, std::string prefix, DerivedEstimates& effects)
      : design_spec_(design_spec),
        separated_(design_spec, rows),
        rows_(separated_.add_step_columns(rows)),
        average_(average),
        prefix_(std::move(prefix)),
        effects_(effects) {}

  std::vector<std::string> add_effects(ConstSpan estimates) && {
    add_column_derivatives(estimates);
    for (const StepFunction& step : separated_.steps) {
      if (step.is_numeric_variable) add_step_effect(step);
    }
    const std::vector<std::string> factors = design_spec_.list_factor_names();
    for (std::size_t f = 0; f < factors.size(); ++f) {
      add_level_contrasts(factors[f], separated_.steps[separated_.factor_steps[f]]);
    }
    return std::move(undefined_names_);
  }

 private:
  void add_column_derivatives(ConstSpan estimates) {
    const Design design = separated_.design_spec.build_design(rows_);
    const Vector slope = average_.slope(design);
    const std::vector<std::string> continuous_columns = separated_.design_spec.list_columns();
    for (const std::string& column : design_spec_.list_columns()) {
      if (rows_[column].is_factor() || std::ranges::count(continuous_columns, column) == 0)
        continue;
      const auto reads_column = [&](const std::string& text) {
        return mentions_column(text, column);
      };
      const std::size_t k =
          std::ranges::find(design.names, quote_column_name(column)) - design.names.begin();
      const bool is_linear = k < design.names.size() && design.offset.empty() &&
                             std::ranges::count_if(design.names, reads_column) == 1;
      if (!is_linear) {
        add_derivative(column, column);
      } else if (!std::isnan(estimates[k])) {
        Vector effect(slope.size());
        arrays::add_multiple(estimates[k], slope, effect);
        effect[1 + k] += slope[0];
        effects_.add_if_estimable(prefix_ + column, effect[0], ConstSpan(effect).subspan(1));
      }
    }
  }

  // There is no derivative if the difference quotient changes with the step.
  void add_derivative(const std::string& name, const std::string& column) {
    const Interval range = arrays::finite_range(rows_[column].values());
    if (!(range.low < range.high)) return;
    const Vector fine =
        average_difference_quotient(column, range, 1e-6, separated_.design_spec, rows_, average_);
    const double coarse = average_difference_quotient(column, range, 4e-6, separated_.design_spec,
                                                      rows_, average_)[0];
    const double rounding = 1e-4 / (range.high - range.low);
    const bool exists = std::abs(fine[0] - coarse) <= 0.01 * std::abs(coarse) + rounding;
    effects_.add_if_estimable(prefix_ + name, exists ? fine[0] : not_a_number,
                              ConstSpan(fine).subspan(1));
    if (!exists) undefined_names_.push_back(name);
  }

  // The mean probability if every row had the values of `source_row` in `columns`.
  Vector average_with_values(const DesignSpec& design_spec, const std::vector<std::string>& columns,
                             std::size_t source_row) const {
    const Table copies =
        rows_.select(columns).take(std::vector<std::size_t>(rows_.rows(), source_row));
    return average_.average_probability(design_spec.build_design(replace_columns(rows_, copies)));
  }

  void add_contrast(const std::string& name, Vector mean, ConstSpan baseline_mean) {
    arrays::add_multiple(-1, baseline_mean, mean);
    effects_.add_if_estimable(prefix_ + name, mean[0], ConstSpan(mean).subspan(1));
  }

  // A step function with two values has a contrast, and any other a derivative in its own value.
  void add_step_effect(const StepFunction& step) {
    const ConstSpan values = rows_[step.column].values();
    const auto [low, high] = std::ranges::minmax_element(values);
    const auto is_extreme = [a = *low, b = *high](double x) { return x == a || x == b; };
    if (*low == *high || !std::ranges::all_of(values, is_extreme)) {
      return add_derivative(step.expression.get_text(), step.column);
    }
    add_contrast(step.expression.get_text(),
                 average_with_values(separated_.design_spec, {step.column}, high - values.begin()),
                 average_with_values(separated_.design_spec, {step.column}, low - values.begin()));
  }

  // A level that determines its source columns is set in every term that reads them. Any other,
  // such as that of a threshold, is set while they are held constant.
  void add_level_contrasts(const std::string& name, const StepFunction& step) {
    const Column factor = design_spec_.evaluate_factor(name, rows_);
    if (factor.levels().size() > max_level_count) return;
    const std::vector<std::size_t> first_rows = find_first_rows(factor);
    const std::vector<std::string> sources = step.expression.list_columns();
    const bool sets_sources = determines_columns(factor, first_rows, rows_.select(sources));
    Vector baseline_mean;
    for (std::size_t level = 0; level < first_rows.size(); ++level) {
      const std::size_t row = first_rows[level];
      if (row == rows_.rows()) continue;
      Vector mean = sets_sources ? average_with_values(design_spec_, sources, row)
                                 : average_with_values(separated_.design_spec, {step.column}, row);
      if (baseline_mean.empty()) {
        baseline_mean = std::move(mean);
      } else {
        add_contrast(name + factor.levels()[level], std::move(mean), baseline_mean);
      }
    }
  }

  const DesignSpec& design_spec_;
  SeparatedDesignSpec separated_;
  Table rows_;  // with the step columns
  const ProbabilityAverager& average_;
  std::string prefix_;
  DerivedEstimates& effects_;
  std::vector<std::string> undefined_names_;
};

}  // namespace

std::vector<std::string> add_marginal_effects(const DesignSpec& design_spec, const ChoiceLink& link,
                                              const Table& rows, ConstSpan counts,
                                              ConstSpan estimates, const std::string& prefix,
                                              DerivedEstimates& effects) {
  const ProbabilityAverager average(link, counts, estimates);
  return EffectBuilder(design_spec, rows, average, prefix, effects).add_effects(estimates);
}

void add_column_sums(const Design& design, std::size_t first, ConstSpan weights, MutableSpan sums) {
  for (const DesignBlock& block : design.blocks) {
    if (block.codes.empty()) {
      sums[block.columns[0]] +=
          block.values.empty()
              ? arrays::sum(weights)
              : arrays::dot(weights, ConstSpan(block.values).subspan(first, weights.size()));
      continue;
    }
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const std::int32_t code = block.codes[first + i];
      if (code >= 0) sums[block.columns[code]] += weights[i] * block.get_value(first + i);
    }
  }
}

}  // namespace skewfit
