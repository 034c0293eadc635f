#include "models/choice/choice_model.hpp"

#include <algorithm>
#include <numeric>

#include "base/row_subset.hpp"
#include "models/choice/chain_rule.hpp"

namespace skewfit {
namespace {

// Zero-initialised buffers for a function of more variables than a Tile holds.
class WideTile {
 public:
  explicit WideTile(std::size_t variables)
      : variables_(variables), strips_(1 + variables + packed_size(variables)) {}

  TermDerivatives parts() {
    const std::span<TileBuffer> all(strips_);
    return {all[0], all.subspan(1, variables_), all.subspan(1 + variables_)};
  }

 private:
  std::size_t variables_;
  std::vector<TileBuffer> strips_;
};

Vector extract_constants(const LinearPredictorModel& indices, ConstSpan x) {
  Vector constants;
  for (const Predictor& predictor : indices.get_predictors()) {
    constants.push_back(predictor.is_constant() ? x[indices.get_variable_index(constants.size())]
                                                : not_a_number);
  }
  return constants;
}

// Scatters packed rows. Variable j of `from` is variable `target_indices[j]` of `to`.
void scatter(const TermDerivatives& from, const RowSubset& rows,
             const std::vector<std::size_t>& target_indices, const TermDerivatives& to) {
  rows.scatter(from.value, to.value.data());
  for (std::size_t j = 0; j < target_indices.size(); ++j) {
    rows.scatter(from.gradient[j], to.gradient[target_indices[j]].data());
    for (std::size_t k = 0; k <= j; ++k) {
      rows.scatter(from.hessian[packed_index(j, k)],
                   to.hessian[packed_index(target_indices[j], target_indices[k])].data());
    }
  }
}

}  // namespace

ChoiceTerms::ChoiceTerms(const ChoiceModel& model, ConstSpan x)
    : model_(model),
      constants_(extract_constants(model.indices, x)),
      link_(*model.form.link, ConstSpan(constants_).subspan(1, model.form.get_regime_offset(0) - 1),
            model.form.anchor_probability) {
  for (std::size_t r = 0; r < model.form.regimes.size(); ++r) {
    const Family& family = *model.form.regimes[r].family;
    KernelPlan plan{.shared = {not_a_number},
                    .row_count = model.indices.get_row_count(),
                    .needs_derivatives = true};
    for (std::size_t k = 1; k < family.info().size(); ++k) {
      plan.shared[k] = from_coordinate(family.info().parameters[k].coordinate,
                                       constants_[model.form.get_regime_offset(r) + k]);
    }
    kernels_.push_back(family.make_kernel(plan));
  }
}

ConstSpan ChoiceTerms::get_predictor_values(std::size_t parameter, std::size_t rows,
                                            std::span<TileBuffer> indices,
                                            TileBuffer& buffer) const {
  if (!model_.indices.get_predictors()[parameter].is_constant())
    return indices[parameter].first(rows);
  buffer.fill(constants_[parameter]);
  return buffer.first(rows);
}

// A search asks for values alone only after a failed step, so they have no path of their own.
void ChoiceTerms::compute_values(RowRange rows, std::span<TileBuffer> indices,
                                 MutableSpan out) const {
  compute_derivatives(rows, indices, [out](const TermDerivatives& terms) {
    std::copy_n(terms.value.begin(), out.size(), out.begin());
  });
}

void ChoiceTerms::compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                                      const Receiver& receive) const {
  if (model_.form.regimes.empty()) {
    TileBuffer buffer;
    Tile tile;
    link_.compute_derivatives(get_predictor_values(0, rows.count, indices, buffer), tile);
    odds_to_log_tail(rows.slice(model_.chosen), link_.get_variable_count(), tile);
    receive({tile.value, tile.gradient, tile.hessian});
    return;
  }
  WideTile all(constants_.size());
  for (const double side : {0, 1}) compute_side_derivatives(side, rows, indices, all.parts());
  receive(all.parts());
}

void ChoiceTerms::compute_side_derivatives(double side, RowRange rows,
                                           std::span<TileBuffer> indices,
                                           const TermDerivatives& out) const {
  const ConstSpan chosen = rows.slice(model_.chosen);
  const auto own =
      RowSubset::from_predicate(rows.count, [&](std::size_t i) { return chosen[i] == side; });
  if (own.empty()) return;
  TileBuffer buffer;
  TileBuffer packed;
  TileBuffer sides;
  sides.fill(side);
  Tile choice;
  link_.compute_derivatives(
      own.gather(get_predictor_values(0, rows.count, indices, buffer).data(), packed), choice);

  std::vector<std::size_t> target_indices(link_.get_variable_count());
  std::iota(target_indices.begin(), target_indices.end(), 0);
  const ChoiceForm& form = model_.form;
  const std::size_t r = std::ranges::find(form.regimes, side, &Regime::side) - form.regimes.begin();
  if (r == form.regimes.size()) {
    odds_to_log_tail(sides.first(own.size()), link_.get_variable_count(), choice);
    scatter({choice.value, choice.gradient, choice.hessian}, own, target_indices, out);
    return;
  }

  for (std::size_t k = form.get_regime_offset(r); k < form.get_regime_offset(r + 1); ++k)
    target_indices.push_back(k);
  WideTile sum(target_indices.size());
  TileBuffer y;
  add_regime(
      r, choice,
      own.gather(
          get_predictor_values(form.get_regime_offset(r), rows.count, indices, buffer).data(),
          packed),
      own.gather(rows.slice(model_.y).data(), y), sides.first(own.size()), sum.parts());
  scatter(sum.parts(), own, target_indices, out);
}

// The variables of `sum` are the link's and then this regime's.
void ChoiceTerms::add_regime(std::size_t r, const Tile& choice, ConstSpan loc, ConstSpan y,
                             ConstSpan sides, const TermDerivatives& sum) const {
  const Regime& regime = model_.form.regimes[r];
  const std::size_t rows = y.size();
  const std::size_t first = link_.get_variable_count();
  const std::size_t size = regime.family->info().size();

  Tile margin;
  kernels_[r]->compute_derivatives(y, {loc.data()}, margin);
  std::array<Argument, max_parameter_count> own;
  for (std::size_t k = 0; k < size; ++k) own[k] = {k, first + k};
  add_composition(margin, std::span(own).first(size), rows, sum);

  kernels_[r]->compute_log_odds_derivatives(y, {loc.data()}, margin);
  const auto theta = model_.form.get_theta_index(r);
  Tile joint;
  regime.copula->compute_derivatives(choice.value.first(rows), margin.value.first(rows),
                                     theta ? constants_[*theta] : 0, joint);
  const std::array<Argument, 3> arguments{
      {{0, 0, first, &choice}, {1, first, size, &margin}, {2, first + size}}};
  const std::size_t count = theta ? 3 : 1;
  odds_to_log_tail(sides, count, joint);
  add_composition(joint, std::span(arguments).first(count), rows, sum);
}

}  // namespace skewfit
