#include "models/ar_garch/garch.hpp"

#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

GarchOffsets::GarchOffsets(std::size_t columns, const Lags& lags, const FamilyInfo& family)
    : phi(columns),
      omega(phi + lags.ar),
      arch(omega + 1),
      gjr(arch + lags.arch),
      garch(gjr + lags.gjr),
      shapes(garch + lags.garch),
      size(shapes + family.size() - first_shape) {}

// A row's term is log f(z) + log(precision_factor), where f has loc 0 and scale 1, precision_factor
// is its standard deviation over sqrt(h), and z is its mean plus deviation = e * precision_factor.
struct GarchLikelihood::Standardised {
  std::size_t count = 0;
  double log_jacobian = 0;
  TileBuffer precision_factor;
  TileBuffer deviation;
  TileBuffer z;
};

// The derivatives of a tile's terms in e, h and each shape k.
struct GarchLikelihood::Chain {
  TileBuffer e;
  TileBuffer h;
  TileBuffer ee;
  TileBuffer eh;
  TileBuffer hh;
  std::array<TileBuffer, max_parameter_count> k;
  std::array<TileBuffer, max_parameter_count> ek;
  std::array<TileBuffer, max_parameter_count> hk;
};

GarchLikelihood::GarchLikelihood(const Family& family, const Lags& lags, Vector y,
                                 std::vector<Vector> columns,
                                 std::bitset<max_parameter_count> free_shapes, Execution execution)
    : family_(&family),
      lags_(lags),
      offsets_(columns.size(), lags, family.info()),
      y_(std::move(y)),
      columns_(std::move(columns)),
      free_shapes_(free_shapes),
      execution_(std::move(execution)),
      errors_(y_.size() - lags.ar),
      drivers_(lags, get_row_count()),
      error_slopes_(offsets_.omega, Vector(get_row_count())),
      mean_slopes_(offsets_.omega, drivers_),
      variance_slopes_(lags.get_variance_coefficient_count(), drivers_.variances),
      error_weights_(get_row_count()),
      adjoint_(drivers_.variances) {}

ParameterVector GarchLikelihood::get_shapes(ConstSpan x) const {
  const FamilyInfo& info = family_->info();
  ParameterVector point{0, 1};
  for (std::size_t k = first_shape; k < info.size(); ++k) {
    point[k] = from_coordinate(info.parameters[k].coordinate, x[offsets_.get_shape_index(k)]);
  }
  return point;
}

// Returns false if a shape is outside its domain, or a variance is not positive and finite.
bool GarchLikelihood::prepare(ConstSpan x, bool derivatives) {
  if (execution_.on_progress) execution_.on_progress({"fit"});
  poll_interrupt();
  const ParameterVector point = get_shapes(x);
  for (std::size_t k = first_shape; k < family_->info().size(); ++k) {
    if (!family_->info().parameters[k].domain.contains(point[k])) return false;
  }
  standard_ = standardise(*family_, point, derivatives ? free_shapes_ : 0);
  if (!standard_.exists()) return false;
  kernel_ = family_->make_kernel({.shared = point,
                                  .row_count = get_row_count(),
                                  .needs_derivatives = derivatives,
                                  .fixed_mask = (~free_shapes_).reset(0),
                                  .smoothing = smoothing_,
                                  .previous_kernel = kernel_.get()});

  residuals_ = y_;
  for (std::size_t a = 0; a < columns_.size(); ++a) {
    arrays::add_multiple(-x[a], columns_[a], residuals_);
  }
  whiten(residuals_, x.subspan(offsets_.phi, lags_.ar), errors_);
  drivers_.set_squares(errors_, errors_, 1);
  drivers_.compute_variances(make_variance_rule(x), x[offsets_.omega]);
  return arrays::finite_range(get_variances()).low > 0;
}

void GarchLikelihood::load(std::size_t first, Standardised& tile) const {
  const std::size_t count = tile.count = std::min(tile_rows, get_row_count() - first);
  const MutableSpan precision_factor = tile.precision_factor.first(count);
  arrays::log(get_variances().subspan(first, count), precision_factor);
  arrays::standardise(precision_factor, 2 * standard_.log_sd.value, -0.5, precision_factor);
  tile.log_jacobian = arrays::sum(precision_factor);
  arrays::exp(precision_factor, precision_factor);
  arrays::multiply(get_innovations().subspan(first, count), precision_factor,
                   tile.deviation.first(count));
  arrays::standardise(tile.deviation.first(count), -standard_.mean.value, 1, tile.z.first(count));
}

double GarchLikelihood::compute_value(ConstSpan x) {
  if (!prepare(x, false)) return -infinity;
  double sum = 0;
  Standardised tile;
  TileBuffer log_density;
  for (std::size_t first = 0; first < get_row_count(); first += tile_rows) {
    load(first, tile);
    kernel_->log_density(tile.z.first(tile.count), {}, log_density.first(tile.count));
    sum += arrays::sum(log_density.first(tile.count)) + tile.log_jacobian;
  }
  return sum;
}

// The lagged series that an arch, gjr or garch coefficient multiplies.
ConstSpan GarchLikelihood::get_lagged_regressor(const VarianceDrivers& of,
                                                std::size_t coefficient) const {
  if (coefficient >= offsets_.garch)
    return of.variances.get_lagged(coefficient - offsets_.garch + 1);
  if (coefficient >= offsets_.gjr)
    return of.negative_squares.get_lagged(coefficient - offsets_.gjr + 1);
  return of.squares.get_lagged(coefficient - offsets_.arch + 1);
}

ConstSpan GarchLikelihood::get_variance_derivative(std::size_t variable, std::size_t lag) const {
  return variable < offsets_.omega ? mean_slopes_[variable].variances.get_lagged(lag)
                                   : variance_slopes_[variable - offsets_.omega].get_lagged(lag);
}

void GarchLikelihood::run_forward_pass(ConstSpan x) {
  const VarianceRule at = make_variance_rule(x);
  for (std::size_t a = 0; a < offsets_.omega; ++a) {
    Vector& slope = error_slopes_[a];
    if (a < offsets_.phi) {
      whiten(columns_[a], x.subspan(offsets_.phi, lags_.ar), slope);
      arrays::standardise(slope, 0, -1, slope);
    } else {
      arrays::standardise(ConstSpan(residuals_).subspan(offsets_.omega - 1 - a, get_row_count()), 0,
                          -1, slope);
    }
    mean_slopes_[a].set_squares(errors_, slope, 2);
    mean_slopes_[a].compute_variances(at, 0);
  }
  for (std::size_t c = offsets_.omega; c < offsets_.shapes; ++c) {
    PaddedSeries& slope = variance_slopes_[c - offsets_.omega];
    if (c == offsets_.omega) {
      std::ranges::fill(slope.values(), 1);
    } else {
      std::ranges::copy(get_lagged_regressor(drivers_, c), slope.values().begin());
    }
    apply_recursive_filter(at.garch, slope);
  }
}

// Also adds the sums that involve shapes alone. The density's derivatives are in loc, not in z.
void GarchLikelihood::apply_chain_rule(const Standardised& at, Tile& density, Chain& chain,
                                       Derivatives& local) const {
  const std::size_t count = at.count;
  const TileBuffer& by_loc = density.gradient[0];
  const TileBuffer& second_derivative = density.hessian[0];
  const ShapeFunction& mean = standard_.mean;
  const ShapeFunction& log_sd = standard_.log_sd;
  const double half_precision = 0.5 * std::exp(-2 * log_sd.value);
  TileBuffer z_by_h;
  for (std::size_t t = 0; t < tile_rows; ++t) {
    const double precision_factor = at.precision_factor[t];
    const double half_over_h = half_precision * square(precision_factor);
    const double pull = by_loc[t] * at.deviation[t];
    const double turn = second_derivative[t] * at.deviation[t];
    z_by_h[t] = -at.deviation[t] * half_over_h;
    chain.e[t] = -by_loc[t] * precision_factor;
    chain.h[t] = (pull - 1) * half_over_h;
    chain.ee[t] = second_derivative[t] * square(precision_factor);
    chain.eh[t] = (by_loc[t] - turn) * precision_factor * half_over_h;
    chain.hh[t] = (turn * at.deviation[t] - 3 * pull + 2) * square(half_over_h);
  }

  const auto sum = [&](const TileBuffer& a) { return arrays::sum(a.first(count)); };
  const auto dot = [&](const TileBuffer& a, const TileBuffer& b) {
    return arrays::dot(a.first(count), b.first(count));
  };
  std::array<TileBuffer, max_parameter_count> z_by;
  TileBuffer slope_by;  // of d log f / dz, with z moving too
  for (std::size_t k = first_shape; k < max_parameter_count; ++k) {
    if (!free_shapes_[k]) continue;
    const TileBuffer& mixed = density.hessian[packed_index(k, 0)];
    const double shift = mean.gradient[k];
    const double widening = log_sd.gradient[k];
    for (std::size_t t = 0; t < tile_rows; ++t) {
      z_by[k][t] = shift + at.deviation[t] * widening;
      slope_by[t] = second_derivative[t] * z_by[k][t] - mixed[t];
      const double both = slope_by[t] - by_loc[t] * widening;
      chain.k[k][t] = density.gradient[k][t] - by_loc[t] * z_by[k][t] + widening;
      chain.ek[k][t] = both * at.precision_factor[t];
      chain.hk[k][t] = both * z_by_h[t];
    }
    local.gradient[offsets_.get_shape_index(k)] += sum(chain.k[k]);
    for (std::size_t j = first_shape; j <= k; ++j) {
      if (!free_shapes_[j]) continue;
      const std::size_t kj = packed_index(k, j);
      local.negative_hessian.dense_columns(offsets_.get_shape_index(k),
                                           offsets_.get_shape_index(j)) -=
          dot(slope_by, z_by[j]) - dot(density.hessian[packed_index(j, 0)], z_by[k]) +
          sum(density.hessian[kj]) - sum(by_loc) * mean.hessian[kj] -
          dot(by_loc, at.deviation) * (log_sd.hessian[kj] + widening * log_sd.gradient[j]) +
          static_cast<double>(count) * log_sd.hessian[kj];
    }
  }
}

// Fills the lower triangle.
void GarchLikelihood::add_tile(std::size_t first, std::size_t count, const Chain& chain,
                               Derivatives& local) const {
  const auto h_by = [&](std::size_t a) { return get_variance_derivative(a).subspan(first, count); };
  const auto e_by = [&](std::size_t a) {
    return ConstSpan(error_slopes_[a]).subspan(first, count);
  };
  const auto total = [&](std::size_t a, const TileBuffer& through_h, const TileBuffer& through_e) {
    return arrays::dot(through_h.first(count), h_by(a)) +
           (a < offsets_.omega ? arrays::dot(through_e.first(count), e_by(a)) : 0);
  };
  Matrix& curvature = local.negative_hessian.dense_columns;
  TileBuffer h_weight;
  TileBuffer e_weight;
  TileBuffer part;
  for (std::size_t a = 0; a < offsets_.shapes; ++a) {
    local.gradient[a] += total(a, chain.h, chain.e);
    arrays::multiply(chain.hh.first(count), h_by(a), h_weight.first(count));
    arrays::multiply(chain.eh.first(count), h_by(a), e_weight.first(count));
    if (a < offsets_.omega) {
      arrays::multiply(chain.eh.first(count), e_by(a), part.first(count));
      arrays::add_multiple(1, part.first(count), h_weight.first(count));
      arrays::multiply(chain.ee.first(count), e_by(a), part.first(count));
      arrays::add_multiple(1, part.first(count), e_weight.first(count));
    }
    for (std::size_t b = 0; b <= a; ++b) curvature(a, b) -= total(b, h_weight, e_weight);
    for (std::size_t k = first_shape; k < max_parameter_count; ++k) {
      if (free_shapes_[k])
        curvature(offsets_.get_shape_index(k), a) -= total(a, chain.hk[k], chain.ek[k]);
    }
  }
}

void GarchLikelihood::accumulate_rows(Derivatives& local, RowScores* scores) {
  local = {.value = 0,
           .gradient = Vector(offsets_.size),
           .negative_hessian = BlockArrowheadMatrix(offsets_.size, 0)};
  min_log_density_ = infinity;
  Standardised tile{};
  Tile density{};
  Chain chain;
  for (std::size_t first = 0; first < get_row_count(); first += tile_rows) {
    load(first, tile);
    const std::size_t count = tile.count;
    kernel_->compute_derivatives(tile.z.first(count), {}, density);
    const ConstSpan log_density = density.value.first(count);
    local.value += arrays::sum(log_density) + tile.log_jacobian;
    min_log_density_ = std::min(min_log_density_, arrays::finite_range(log_density).low);
    apply_chain_rule(tile, density, chain, local);
    add_tile(first, count, chain, local);
    std::ranges::copy(chain.e.first(count), error_weights_.data() + first);
    std::ranges::copy(chain.h.first(count), adjoint_.values().data() + first);
    for (std::size_t k = first_shape; scores != nullptr && k < max_parameter_count; ++k) {
      if (!free_shapes_[k]) continue;
      std::ranges::copy(chain.k[k].first(count),
                        scores->dense_scores[offsets_.get_shape_index(k)].data() + first);
    }
  }
}

// Adds the second derivatives of h in the mean's variables, through each squared error and through
// their mean, which initialises the recursion.
void GarchLikelihood::add_mean_curvature(const VarianceRule& at, Matrix& curvature) {
  const ConstSpan adjoint = adjoint_.values();
  double start_weight = 0;
  for (const auto& [weights, share] : {std::pair(at.arch, 1.0), {at.gjr, 0.5}, {at.garch, 1.0}}) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      start_weight += share * weights[i] * arrays::sum(adjoint.first(i + 1));
    }
  }
  Vector weight(get_row_count(),
                2 * start_weight / static_cast<double>(get_row_count()));  // 2 dl / d(e^2)
  for (std::size_t i = 0; i < at.arch.size(); ++i) {
    const ConstSpan later = adjoint.subspan(i + 1);
    arrays::add_multiple(2 * at.arch[i], later, MutableSpan(weight).first(later.size()));
    for (std::size_t t = 0; i < at.gjr.size() && t < later.size(); ++t) {
      weight[t] += at.gjr[i] * later[t] * (1 - std::copysign(1.0, errors_[t]));
    }
  }
  Vector part(get_row_count());
  for (std::size_t a = 0; a < offsets_.omega; ++a) {
    arrays::multiply(weight, error_slopes_[a], part);
    for (std::size_t b = 0; b <= a; ++b) curvature(a, b) -= arrays::dot(part, error_slopes_[b]);
  }
  if (lags_.ar == 0) return;

  // The second derivative of e in phi[j] and a coefficient is that column, j rows back.
  arrays::multiply(weight, errors_, part);
  arrays::add_multiple(1, error_weights_, part);
  for (std::size_t a = offsets_.phi; a < offsets_.omega; ++a) {
    for (std::size_t b = 0; b < offsets_.phi; ++b) {
      curvature(a, b) -= arrays::dot(
          part, ConstSpan(columns_[b]).subspan(offsets_.omega - 1 - a, get_row_count()));
    }
  }
}

void GarchLikelihood::run_adjoint_pass(ConstSpan x, Matrix& curvature) {
  const VarianceRule at = make_variance_rule(x);
  const MutableSpan adjoint = adjoint_.values();
  std::ranges::reverse(adjoint);
  apply_recursive_filter(at.garch, adjoint_);
  std::ranges::reverse(adjoint);

  for (std::size_t c = offsets_.arch; c < offsets_.shapes; ++c) {
    for (std::size_t a = 0; a < offsets_.omega; ++a) {
      curvature(c, a) -= arrays::dot(adjoint, get_lagged_regressor(mean_slopes_[a], c));
    }
    for (std::size_t a = offsets_.omega; c >= offsets_.garch && a < offsets_.shapes; ++a) {
      const double sum = arrays::dot(adjoint, get_variance_derivative(a, c - offsets_.garch + 1));
      curvature(std::max(a, c), std::min(a, c)) -= a == c ? 2 * sum : sum;
    }
  }
  if (offsets_.omega > 0) add_mean_curvature(at, curvature);
}

void GarchLikelihood::compute_derivatives(ConstSpan x, Derivatives& local) {
  if (!prepare(x, true)) {
    local.value = -infinity;
    return;
  }
  run_forward_pass(x);
  accumulate_rows(local, nullptr);
  Matrix& curvature = local.negative_hessian.dense_columns;
  run_adjoint_pass(x, curvature);
  for (std::size_t a = 0; a < offsets_.size; ++a) {
    for (std::size_t b = 0; b < a; ++b) curvature(b, a) = curvature(a, b);
  }
  // Under a very heavy tail, omega and the weights of shocks can be in the thousands.
  local.variable_scales.assign(offsets_.size, 1);
  for (std::size_t i = offsets_.omega; i < offsets_.garch; ++i) {
    local.variable_scales[i] = std::max(1.0, std::abs(x[i]));
  }
  if (const auto slant = family_->info().find(ParameterRole::slant)) {
    local.variable_scales[offsets_.get_shape_index(*slant)] +=
        std::abs(x[offsets_.get_shape_index(*slant)]);
  }
}

RowScores GarchLikelihood::compute_row_scores(ConstSpan x) {
  RowScores scores{.dense_scores = std::vector<Vector>(offsets_.size, Vector(get_row_count()))};
  Derivatives unused;
  prepare(x, true);
  run_forward_pass(x);
  accumulate_rows(unused, &scores);
  for (std::size_t a = 0; a < offsets_.shapes; ++a) {
    arrays::multiply(adjoint_.values(), get_variance_derivative(a), scores.dense_scores[a]);
    for (std::size_t t = 0; a < offsets_.omega && t < get_row_count(); ++t) {
      scores.dense_scores[a][t] += error_weights_[t] * error_slopes_[a][t];
    }
  }
  return scores;
}

}  // namespace skewfit
