#include "family/tweedie/density.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/density.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/tweedie/deviance-inl.hpp"
#include "numeric/normal-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::DerivativeOrder;
using tweedie::Parameters;
using tweedie::SaddlePointCorrection;

SKEWFIT_INLINE void add(const Lanes& x, TileBuffer& buffer, std::size_t i) {
  store(load(&buffer[i]) + x, &buffer[i]);
}

// The logarithms are computed in a separate loop. Fused with the deviance, the dependency chain
// would be too long for the CPU to overlap successive batches.
struct Logarithms {
  SKEWFIT_NOINLINE Logarithms(ConstSpan y, const Parameters& parameters) {
    TweedieBatch batch(parameters, y.size());
    for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
      batch.load_batch(i);
      store(batch.log_mean, &mean[i]);
      store(batch.log_dispersion, &dispersion[i]);
      store(batch.psi.log, &psi[i]);
      store(batch.psi.inverse, &inverse_psi[i]);
      const Lanes x = load(y, i);
      if (!any(x > 0)) continue;
      const RelativeSize size = compute_relative_size(select(x > 0, x, batch.mean), batch);
      store(size.ratio, &ratio[i]);
      store(size.excess, &excess[i]);
      store(size.log, &l[i]);
    }
  }

  TileBuffer mean;
  TileBuffer dispersion;
  TileBuffer psi;
  TileBuffer inverse_psi;
  TileBuffer ratio;
  TileBuffer excess;
  TileBuffer l;
};

// Everything but h. At y = 0, g = 1 / b and the ratio is 0, and the same formulas give log P(Y =
// 0).
template <DerivativeOrder order>
SKEWFIT_NOINLINE void compute_saddle_point_terms(ConstSpan y, const Parameters& parameters,
                                                 TileBuffer& z, TileBuffer& log_y, Tile& out) {
  const double power = parameters.power;
  const Deviance deviance(power);
  const Logarithms logs(y, parameters);
  const auto p = [power]() SKEWFIT_INLINE_LAMBDA {
    if constexpr (order == DerivativeOrder::power) {
      return variable<0>(power);
    } else {
      return Lanes(power);
    }
  }();
  const auto g_at_zero = reciprocal(2 - p);

  for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
    const Lanes log_mean = load(&logs.mean[i]);
    const Lanes log_dispersion = load(&logs.dispersion[i]);
    const Psi psi{load(&logs.psi[i]), load(&logs.inverse_psi[i])};
    const Lanes x = load(y, i);
    const Mask inside = x > 0;
    ScaledDeviance<std::remove_const_t<decltype(g_at_zero)>> parts{g_at_zero, 0, -1, psi.inverse};
    Lanes ly = 0;
    if (any(inside)) {
      const RelativeSize size{load(&logs.ratio[i]), load(&logs.excess[i]), load(&logs.l[i])};
      const auto at_y = deviance(size, psi, p);
      parts = {select(inside, at_y.g, g_at_zero), select(inside, at_y.ratio, 0),
               select(inside, at_y.excess, -1), at_y.weight};
      ly = select(inside, size.log + log_mean, 0);
    }
    const auto g = parts.g * parts.weight;
    const Lanes zs = log_dispersion + (power - 2) * ly;

    Lanes at_zero = power < 2 ? -value_of(g) : -infinity;
    if (power == 2) at_zero = select(log_dispersion == 0, -log_mean, at_zero);
    store(select(inside, -value_of(g) - log_root_two_pi - 0.5 * zs - ly,
                 select(x == 0, at_zero, -infinity)),
          &out.value[i]);
    store(select(inside, zs, not_a_number), &z[i]);
    if constexpr (order == DerivativeOrder::value) continue;

    const Lanes score = parts.excess * parts.weight;
    const Lanes weighted_ratio = parts.ratio * parts.weight;
    store(score, &out.gradient[0][i]);
    store(value_of(g) - select(inside, 0.5, 0), &out.gradient[1][i]);
    store((2 - power) * score - weighted_ratio, &out.hessian[packed_index(0, 0)][i]);
    store(-score, &out.hessian[packed_index(1, 0)][i]);
    store(-value_of(g), &out.hessian[packed_index(1, 1)][i]);

    if constexpr (order == DerivativeOrder::power) {
      // The weight falls with the power like exp(-p log m).
      const auto whole = g * chain(p, 1, -log_mean, square(log_mean));
      store(-first<0>(whole) - 0.5 * ly, &out.gradient[2][i]);
      store(-log_mean * score, &out.hessian[packed_index(2, 0)][i]);
      store(first<0>(whole), &out.hessian[packed_index(2, 1)][i]);
      store(-second<0, 0>(whole), &out.hessian[packed_index(2, 2)][i]);
      store(ly, &log_y[i]);
    } else {
      store(0, &out.gradient[2][i]);
      for (std::size_t j = 0; j < 3; ++j) store(0, &out.hessian[packed_index(2, j)][i]);
    }
  }
}

template <DerivativeOrder order>
SKEWFIT_NOINLINE void compute_dense_log_density(const SaddlePointCorrection& correction,
                                                bool use_table, ConstSpan y,
                                                const Parameters& parameters, Tile& out) {
  TileBuffer z;
  TileBuffer log_y;
  std::array<TileBuffer, tweedie::column_count(order)> h;
  compute_saddle_point_terms<order>(y, parameters, z, log_y, out);
  // The inverse Gaussian density is its own saddle-point approximation.
  if (order != DerivativeOrder::power && parameters.power == 3) return;
  correction.table().evaluate(z.first(y.size()), order, use_table, h);

  for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
    add(load(&h[0][i]), out.value, i);
    if constexpr (order != DerivativeOrder::value) {
      const Lanes h_z = load(&h[1][i]);
      const Lanes h_zz = load(&h[2][i]);
      add(h_z, out.gradient[1], i);
      add(h_zz, out.hessian[packed_index(1, 1)], i);
      if constexpr (order == DerivativeOrder::power) {
        const Lanes z_p = load(&log_y[i]);
        const Lanes h_zp = load(&h[4][i]);
        add(load(&h[3][i]) + z_p * h_z, out.gradient[2], i);
        add(h_zp + z_p * h_zz, out.hessian[packed_index(2, 1)], i);
        add(load(&h[5][i]) + z_p * (2 * h_zp + z_p * h_zz), out.hessian[packed_index(2, 2)], i);
      }
    }
  }
}

// Zeros cost little, so where most rows are zeros the others are packed onto full lanes.
template <DerivativeOrder order>
void compute_log_density(const SaddlePointCorrection& correction, bool use_table, ConstSpan y,
                         const Parameters& parameters, Tile& out) {
  Lanes zeros = 0;
  for (std::size_t i = 0; i < y.size(); i += Lanes::size) zeros += select(load(y, i) == 0, 1, 0);
  if (reduce_sum(zeros) < 0.7 * static_cast<double>(y.size())) {
    return compute_dense_log_density<order>(correction, use_table, y, parameters, out);
  }

  static constexpr TileBuffer all_zero{};
  std::array<TileBuffer, 3> buffers;
  compute_saddle_point_terms<order>(all_zero.first(y.size()), parameters, buffers[0], buffers[1],
                                    out);
  const RowSubset nonzero_rows = RowSubset::from_nonzero(y);
  if (nonzero_rows.empty()) return;
  Parameters packed = parameters;
  packed.mean.pack(nonzero_rows, buffers[0]);
  packed.dispersion.pack(nonzero_rows, buffers[1]);
  Tile tile;
  compute_dense_log_density<order>(correction, use_table, nonzero_rows.gather(y.data(), buffers[2]),
                                   packed, tile);
  nonzero_rows.scatter(tile.value, out.value.data());
  if constexpr (order != DerivativeOrder::value) {
    for (std::size_t j = 0; j < 3; ++j)
      nonzero_rows.scatter(tile.gradient[j], out.gradient[j].data());
    for (std::size_t j = 0; j < 6; ++j)
      nonzero_rows.scatter(tile.hessian[j], out.hessian[j].data());
  }
}

void tweedie_density(const SaddlePointCorrection& correction, bool use_table, DerivativeOrder order,
                     ConstSpan y, const Parameters& parameters, Tile& out) {
  switch (order) {
    case DerivativeOrder::value:
      return compute_log_density<DerivativeOrder::value>(correction, use_table, y, parameters, out);
    case DerivativeOrder::dispersion:
      return compute_log_density<DerivativeOrder::dispersion>(correction, use_table, y, parameters,
                                                              out);
    case DerivativeOrder::power:
      return compute_log_density<DerivativeOrder::power>(correction, use_table, y, parameters, out);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(tweedie_density);

void tweedie::compute_derivatives(const SaddlePointCorrection& correction, bool use_table,
                                  DerivativeOrder order, ConstSpan y, const Parameters& parameters,
                                  Tile& out) {
  SKEWFIT_DISPATCH(tweedie_density)(correction, use_table, order, y, parameters, out);
}

}  // namespace skewfit
#endif
