#include "model/regression.hpp"

#include <algorithm>
#include <cmath>

#include "model/exposure.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A model whose predictors are all constant has no indices, but exposure still varies its
// parameters.
using ParameterBuffer = std::array<TileBuffer, max_parameter_count>;

// Passes on a model's terms, and keeps each row's derivative in the first index.
class ScoreRecorder final : public RowTerms {
 public:
  ScoreRecorder(const RowTerms& terms, MutableSpan scores) : terms_(terms), scores_(scores) {}

  void compute_values(RowRange rows, std::span<TileBuffer> indices,
                      MutableSpan out) const override {
    terms_.compute_values(rows, indices, out);
  }
  void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                           const Receiver& receive) const override {
    terms_.compute_derivatives(rows, indices, [&](const TermDerivatives& tile) {
      std::copy_n(tile.gradient[0].begin(), rows.count, &scores_[rows.first]);
      receive(tile);
    });
  }

 private:
  const RowTerms& terms_;
  MutableSpan scores_;
};

}  // namespace

Regression::Regression(const Family& family, LinearPredictorModel indices, const Links& links,
                       Response response, Units units)
    : family_(&family),
      indices_(std::move(indices)),
      links_(links),
      response_(std::move(response)),
      units_(units),
      observations_(indices_.get_counts().empty() ? static_cast<double>(indices_.get_row_count())
                                                  : arrays::sum(indices_.get_counts())) {}

bool Regression::is_iid_sample() const {
  return response_.is_complete() && response_.dispersion_factor.empty() &&
         std::ranges::all_of(indices_.get_predictors(), &Predictor::is_constant);
}

ParameterVector Regression::get_parameters(ConstSpan x) const {
  ParameterVector point{};
  for (std::size_t k = 0; k < info().size(); ++k) {
    const Domain& domain = info().parameters[k].domain;
    // A step that ends on a limit may pass it by a rounding error.
    point[k] = is_constant(k) ? std::clamp(apply_inverse_link(links_[k], x[get_variable_index(k)]),
                                           domain.low, domain.high)
                              : not_a_number;
  }
  return point;
}

std::unique_ptr<Regression::Terms> Regression::make_terms(ConstSpan x, EvaluationSettings settings,
                                                          bool derivatives,
                                                          const Terms* previous) const {
  const ParameterVector at = get_parameters(x);
  KernelPlan plan{
      .shared = at,
      .row_count = indices_.get_row_count(),
      .needs_derivatives = derivatives,
      .fixed_mask = settings.fixed_mask,
      .smoothing = settings.smoothing,
      .previous_kernel = previous != nullptr ? &previous->likelihood_.kernel() : nullptr};
  for (std::size_t k = 0; k < info().size(); ++k) {
    if (is_constant(k) && !info().parameters[k].domain.contains(at[k])) return nullptr;
  }
  for (std::size_t k = 0; k < info().size() && !response_.dispersion_factor.empty(); ++k) {
    if (info().parameters[k].exposure_exponent != 0) plan.shared[k] = not_a_number;
  }
  auto criterion = criterion_ ? criterion_->make_row_criterion(plan) : nullptr;
  if (criterion_ && !criterion) return nullptr;
  auto result = std::make_unique<Terms>(*this, at, plan, std::move(criterion));
  for (std::size_t k = 0; k < info().size(); ++k) {
    const Predictor& predictor = indices_.get_predictors()[k];
    const bool has_intercept = !predictor.dense.empty() && predictor.dense[0].is_ones();
    result->typical_indices_[k] =
        links_[k] != Link::log || is_constant(k)
            ? not_a_number
            : predictor.base + (has_intercept ? x[get_variable_index(k)] : 0);
  }
  return result;
}

LinearPredictorModel Regression::linearise_predictors(ConstSpan x, bool slopes) const {
  if (!nonlinear_term_) return indices_;
  std::vector<Predictor> predictors = indices_.get_predictors();
  predictors[0] = nonlinear_term_->linearise_predictor(std::move(predictors[0]), x, slopes);
  return {std::move(predictors), indices_.get_row_count(), indices_.get_counts(),
          indices_.get_execution()};
}

Vector Regression::compute_residuals(ConstSpan x) const {
  Vector residuals = nonlinear_term_ ? linearise_predictors(x, false).compute_predictor(x, 0)
                                     : indices_.compute_predictor(x, 0);
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    residuals[i] = to_working_units(response_.y[i]) - residuals[i];
  }
  return residuals;
}

double Regression::compute_sum(ConstSpan x, const Terms& terms) const {
  return nonlinear_term_ ? linearise_predictors(x, false).compute_sum(x, terms)
                         : indices_.compute_sum(x, terms);
}

void Regression::compute_derivatives(ConstSpan x, const Terms& terms, EvaluationSettings settings,
                                     Derivatives& local) const {
  if (!nonlinear_term_) {
    indices_.compute_derivatives(x, terms, settings.fixed_mask, local);
  } else if (settings.is_fixed(0) || terms.information_ != Information::observed) {
    linearise_predictors(x, !settings.is_fixed(0))
        .compute_derivatives(x, terms, settings.fixed_mask, local);
  } else {
    Vector scores(indices_.get_row_count());
    linearise_predictors(x, true).compute_derivatives(x, ScoreRecorder(terms, scores),
                                                      settings.fixed_mask, local);
    if (!indices_.get_counts().empty()) arrays::multiply(scores, indices_.get_counts(), scores);
    nonlinear_term_->add_curvature(scores, local.negative_hessian);
  }
}

double Regression::compute_value(ConstSpan x, EvaluationSettings settings) const {
  const auto at = make_terms(x, settings, false);
  return at ? compute_sum(x, *at) : -infinity;
}

double Regression::compute_mean_log_inclusion_probability(ConstSpan x) const {
  Regression whole = *this;
  whole.response_.truncation = {};
  return (whole.compute_value(x) - compute_value(x)) / observations_;
}

BlockArrowheadMatrix Regression::compute_information(ConstSpan x, EvaluationSettings settings,
                                                     Information kind) const {
  if (kind == Information::expected && is_iid_sample() && indices_.get_row_count() > 1) {
    return with_sample({to_working_units(response_.y[0])}, {observations_})
        .compute_information(x, settings, kind);
  }
  const auto at = make_terms(x, settings, true);
  at->information_ = kind;
  if (kind == Information::expected) {
    ParameterVector standard = at->point_;
    standard[0] = 0;
    standard[1] = 1;
    at->expected_ = family_->information(standard);
  }
  Derivatives local;
  compute_derivatives(x, *at, settings, local);
  return std::move(local.negative_hessian);
}

RowScores Regression::compute_row_scores(ConstSpan x, EvaluationSettings settings) const {
  return linearise_predictors(x, true).compute_row_scores(x, *make_terms(x, settings, true),
                                                          settings.fixed_mask);
}

Regression Regression::select_rows(std::span<const std::size_t> rows, Array<double> counts) const {
  Regression taken(*family_, indices_.select_rows(rows, std::move(counts)), links_,
                   response_.select_rows(rows), units_);
  taken.criterion_ = criterion_;
  return taken;
}

Regression Regression::with_sample(Array<double> y, Array<double> counts) const {
  LinearPredictorModel indices(indices_.get_predictors(), y.size(), std::move(counts),
                               indices_.get_execution());
  return {*family_, std::move(indices), links_, {.y = std::move(y)}, {}};
}

Regression Regression::with_family(const Family& family) const {
  return Regression(family, indices_, links_, response_, units_)
      .with_nonlinear_term(nonlinear_term_);
}

Regression Regression::with_response(Array<double> y) const {
  Regression other = *this;
  other.response_.y = std::move(y);
  return other;
}

Regression Regression::with_criterion(std::shared_ptr<const Criterion> criterion) const {
  Regression other = *this;
  other.criterion_ = std::move(criterion);
  return other;
}

Regression Regression::with_nonlinear_term(
    std::shared_ptr<const NonlinearTerm> nonlinear_term) const {
  Regression other = *this;
  other.nonlinear_term_ = std::move(nonlinear_term);
  return other;
}

Regression Regression::linearise_at(ConstSpan x) const {
  return {*family_, linearise_predictors(x, true), links_, response_, units_};
}

Regression::Terms::Terms(const Regression& model, const ParameterVector& point,
                         const KernelPlan& plan, std::unique_ptr<RowCriterion> criterion)
    : model_(model),
      point_(point),
      likelihood_(model.get_family(), plan, model.response_, model.units_, std::move(criterion)) {}

// Returns false if a parameter is outside its domain on some row.
bool Regression::Terms::load_parameters(RowRange rows, std::span<TileBuffer> indices,
                                        ParameterPointers& slots) const {
  const FamilyInfo& info = model_.info();
  for (std::size_t k = 0; k < info.size(); ++k) {
    if (!std::isnan(point_[k])) continue;
    const MutableSpan values = indices[k].first(rows.count);
    apply_inverse_link_in_place(model_.links_[k], values);
    const Interval range = arrays::finite_range(values);
    const Domain& domain = info.parameters[k].domain;
    if (!domain.contains(range.low) || !domain.contains(range.high)) return false;
    if (model_.links_[k] == Link::log && range.low == 0) return false;
    slots[k] = values.data();
  }
  const ConstSpan factor = model_.response_.dispersion_factor;
  for (std::size_t k = 0; k < info.size() && !factor.empty(); ++k) {
    if (info.parameters[k].exposure_exponent == 0) continue;
    const MutableSpan values = indices[k].first(rows.count);
    if (slots[k] == nullptr) std::ranges::fill(values, point_[k]);
    apply_exposure(info.parameters[k], rows.slice(factor), values);
    slots[k] = values.data();
  }
  return true;
}

void Regression::Terms::compute_unclamped_values(RowRange rows, std::span<TileBuffer> indices,
                                                 MutableSpan out) const {
  ParameterBuffer buffer;
  ParameterPointers slots{};
  if (load_parameters(rows, indices.empty() ? buffer : indices, slots)) {
    likelihood_.compute_values(rows, slots, out);
  } else {
    std::ranges::fill(out, -infinity);
  }
}

std::vector<ClampedIndex> Regression::Terms::clamp_indices(RowRange rows,
                                                           std::span<TileBuffer> indices) const {
  const IndexClamp clamp(typical_indices_, indices, rows.count);
  if (!clamp.has_extreme_index()) return {};
  return clamp.clamp_saturated_rows([&](std::span<TileBuffer> clamped, MutableSpan terms) {
    compute_unclamped_values(rows, clamped, terms);
  });
}

void Regression::Terms::compute_values(RowRange rows, std::span<TileBuffer> indices,
                                       MutableSpan out) const {
  clamp_indices(rows, indices);
  compute_unclamped_values(rows, indices, out);
}

void Regression::Terms::compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                                            const Receiver& receive) const {
  const FamilyInfo& info = model_.info();
  ParameterBuffer buffer;
  ParameterPointers slots{};
  Tile tile;
  const std::vector<ClampedIndex> clamped = clamp_indices(rows, indices);
  if (load_parameters(rows, indices.empty() ? buffer : indices, slots)) {
    likelihood_.compute_derivatives(rows, slots, tile);
    for (const auto& [parameter, row] : clamped) {
      tile.gradient[parameter][row] = 0;
      for (std::size_t k = 0; k < info.size(); ++k)
        tile.hessian[packed_index(parameter, k)][row] = 0;
    }
    if (information_ != Information::observed) replace_hessian(rows.count, slots, tile);
    for (std::size_t k = 0; k < info.size(); ++k) {
      if (model_.links_[k] != get_constant_link(info.parameters[k])) {
        apply_link_chain_rule(k, rows.count, slots, tile);
      }
    }
  } else {
    tile = {};
    tile.value.fill(-infinity);
  }
  receive({tile.value, tile.gradient, tile.hessian});
}

void Regression::Terms::replace_hessian(std::size_t rows, const ParameterPointers& slots,
                                        Tile& tile) const {
  for (std::size_t j = 0; j < model_.info().size(); ++j) {
    for (std::size_t k = 0; k <= j; ++k) {
      const MutableSpan entry = tile.hessian[packed_index(j, k)].first(rows);
      if (information_ == Information::outer_product) {
        arrays::multiply(tile.gradient[j].first(rows), tile.gradient[k].first(rows), entry);
        arrays::standardise(entry, 0, -1, entry);
        continue;
      }
      // Each derivative in the location brings a factor of 1 / scale.
      const auto at_scale = [&](double scale) {
        return -expected_(j, k) / (j == 0 ? scale : 1) / (k == 0 ? scale : 1);
      };
      if (slots[1] == nullptr) {
        std::ranges::fill(entry, at_scale(point_[1]));
      } else {
        std::transform(slots[1], slots[1] + rows, entry.begin(), at_scale);
      }
    }
  }
}

// The chain rule from a parameter's coordinate c to its index, where the two differ.
void Regression::Terms::apply_link_chain_rule(std::size_t parameter, std::size_t rows,
                                              const ParameterPointers& slots, Tile& tile) const {
  const bool reciprocal = model_.info().parameters[parameter].coordinate == Coordinate::reciprocal;
  const Link link = model_.links_[parameter];
  for (std::size_t i = 0; i < rows; ++i) {
    const double value = slots[parameter] != nullptr ? slots[parameter][i] : point_[parameter];
    const double slope = reciprocal ? -1 / value : compute_inverse_link_derivative(link, value);
    const double second_derivative =
        reciprocal ? -slope : (link == Link::atanh ? -2 * value * slope : slope);
    for (std::size_t k = 0; k < model_.info().size(); ++k) {
      tile.hessian[packed_index(parameter, k)][i] *= k == parameter ? slope * slope : slope;
    }
    if (information_ == Information::observed) {
      tile.hessian[packed_index(parameter, parameter)][i] +=
          second_derivative * tile.gradient[parameter][i];
    }
    tile.gradient[parameter][i] *= slope;
  }
}

}  // namespace skewfit
