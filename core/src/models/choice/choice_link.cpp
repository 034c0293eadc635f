#include "models/choice/choice_link.hpp"

#include <algorithm>
#include <cmath>

#include "models/choice/chain_rule.hpp"

namespace skewfit {
namespace {

// The kernel is asked about y = 0 at a location, so the location is minus the threshold.
constexpr TileBuffer zeros{};

// The slope at an anchor is a central difference over this distance in log odds. Its derivatives in
// the shapes then need no third derivatives of the tails.
constexpr double anchor_half_width = 0.01;

// first_weight * first + second_weight * second
ShapeFunction combine_linearly(double first_weight, const ShapeFunction& first,
                               double second_weight, const ShapeFunction& second) {
  const auto combine = [=](double a, double b) { return first_weight * a + second_weight * b; };
  ShapeFunction sum{.value = combine(first.value, second.value)};
  std::ranges::transform(first.gradient, second.gradient, sum.gradient.begin(), combine);
  std::ranges::transform(first.hessian, second.hessian, sum.hessian.begin(), combine);
  return sum;
}

}  // namespace

ChoiceLink::ChoiceLink(const Family& family, ConstSpan shapes, double anchor_probability)
    : variables_(get_variable_count(family)) {
  KernelPlan plan{.shared = {not_a_number, 1}, .needs_derivatives = true};
  std::ranges::copy(shapes, plan.shared.begin() + 2);
  kernel_ = family.make_kernel(plan);
  if (shapes.empty()) return;

  // A logit's index equals the log odds of the choice, where the error's log odds are -index.
  const bool has_anchor = !std::isnan(anchor_probability);
  const double index = has_anchor ? std::log(anchor_probability / (1 - anchor_probability)) : 0;
  const double half_width = has_anchor ? anchor_half_width : std::log(3);
  spread_ = combine_linearly(0.5 / half_width, quantile(half_width - index), -0.5 / half_width,
                             quantile(-half_width - index));
  center_ = combine_linearly(1, quantile(-index), index, spread_);
}

// Implicit differentiation: the log odds t are constant along a quantile. The derivative in the
// quantile is minus that in the location. Shape j is the family's parameter j + 1.
ShapeFunction ChoiceLink::quantile(double log_odds) const {
  const double lower = -std::log1p(std::exp(-log_odds));
  const double upper = -std::log1p(std::exp(log_odds));
  ShapeFunction q;
  kernel_->quantile({{&lower, 1}, {&upper, 1}}, {zeros.data()}, {&q.value, 1});
  Tile t;
  kernel_->compute_log_odds_derivatives({&q.value, 1}, {zeros.data()}, t);
  const auto second = [&](std::size_t j, std::size_t k) {
    return t.hessian[packed_index(j, k)][0];
  };
  for (std::size_t j = 1; j < variables_; ++j) {
    q.gradient[j] = t.gradient[j + 1][0] / t.gradient[0][0];
    for (std::size_t k = 1; k <= j; ++k) {
      q.hessian[packed_index(j, k)] =
          (second(j + 1, k + 1) + second(0, 0) * q.gradient[j] * q.gradient[k] -
           second(0, j + 1) * q.gradient[k] - second(0, k + 1) * q.gradient[j]) /
          t.gradient[0][0];
    }
  }
  return q;
}

void ChoiceLink::compute_derivatives(ConstSpan index, Tile& out) const {
  const std::size_t rows = index.size();
  if (variables_ == 1) {
    kernel_->compute_log_odds_derivatives(zeros.first(rows), {index.data()}, out);
    return;
  }

  // location = spread * index - center
  Tile location;
  const auto line = [&](double slope, double shift, TileBuffer& to) {
    to.fill(0);
    std::ranges::transform(index, to.begin(), [=](double x) { return slope * x - shift; });
  };
  line(spread_.value, center_.value, location.value);
  location.gradient[0].fill(spread_.value);
  std::array<Argument, max_parameter_count> arguments{{{0, 0, variables_, &location}}};
  for (std::size_t j = 0; j < variables_; ++j) {
    location.hessian[packed_index(j, 0)].fill(spread_.gradient[j]);
    if (j == 0) continue;
    arguments[j] = {j + 1, j};
    line(spread_.gradient[j], center_.gradient[j], location.gradient[j]);
    for (std::size_t entry = packed_index(j, 1); entry <= packed_index(j, j); ++entry) {
      line(spread_.hessian[entry], center_.hessian[entry], location.hessian[entry]);
    }
  }

  Tile odds;
  kernel_->compute_log_odds_derivatives(zeros.first(rows), {location.value.data()}, odds);
  out.value = zeros;
  std::fill_n(out.gradient.begin(), variables_, zeros);
  std::fill_n(out.hessian.begin(), packed_size(variables_), zeros);
  add_composition(odds, std::span(arguments).first(variables_), rows,
                  {out.value, out.gradient, out.hessian});
}

}  // namespace skewfit
