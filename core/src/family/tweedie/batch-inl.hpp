// The parameters on a batch of rows, with the logarithms that both families need.

#if defined(SKEWFIT_FAMILY_TWEEDIE_BATCH_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_TWEEDIE_BATCH_INL
#undef SKEWFIT_FAMILY_TWEEDIE_BATCH_INL
#else
#define SKEWFIT_FAMILY_TWEEDIE_BATCH_INL
#endif

#include "family/tweedie/parameters.hpp"
#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN

SKEWFIT_INLINE Lanes load(const tweedie::Parameter& parameter, std::size_t row_count,
                          std::size_t i) {
  return parameter.by_row != nullptr ? load(ConstSpan(parameter.by_row, row_count), i)
                                     : parameter.shared;
}

struct Psi {
  Lanes log;
  Lanes inverse;  ///< Never infinite.
};

SKEWFIT_INLINE Psi psi_from_log(const Lanes& log_psi) {
  return {log_psi, min(exp(-log_psi), std::numeric_limits<double>::max())};
}

class TweedieBatch {
 public:
  SKEWFIT_INLINE TweedieBatch(const tweedie::Parameters& parameters, std::size_t row_count)
      : parameters_(parameters), rows_(row_count) {}

  /// Loads the rows from i on. For i > 0 only the varying parameters are recomputed.
  SKEWFIT_INLINE void load_batch(std::size_t i) {
    const bool new_mean = i == 0 || parameters_.mean.by_row != nullptr;
    const bool new_dispersion = i == 0 || parameters_.dispersion.by_row != nullptr;
    if (new_mean) {
      mean = load(parameters_.mean, rows_, i);
      log_mean = log(mean);
    }
    if (new_dispersion) log_dispersion = log(load(parameters_.dispersion, rows_, i));
    if (new_mean || new_dispersion) {
      psi = psi_from_log(log_dispersion + (parameters_.power - 2) * log_mean);
    }
  }

  Lanes mean = 1;
  Lanes log_mean = 0;
  Lanes log_dispersion = 0;
  Psi psi{0, 1};

 private:
  const tweedie::Parameters& parameters_;
  std::size_t rows_;
};

/// y / m in three forms, each computed to full relative accuracy.
struct RelativeSize {
  Lanes ratio;
  Lanes excess;  ///< ratio - 1
  Lanes log;     ///< Finite even if the ratio overflows or underflows.
};

SKEWFIT_INLINE RelativeSize compute_relative_size(const Lanes& y, const TweedieBatch& batch) {
  const Lanes ratio = y / batch.mean;
  const Lanes excess = (y - batch.mean) / batch.mean;
  Lanes l = log(ratio) + select(abs(excess) < 0.25, (excess - (ratio - 1)) * (1 - excess), 0);
  const Mask extreme = abs(l) > 700;
  if (any(extreme)) [[unlikely]] {
    l = select(extreme, log(y) - batch.log_mean, l);
  }
  return {ratio, excess, l};
}

/// Stores a jet whose variables are the three coordinates.
SKEWFIT_INLINE void store_jet(const auto& jet, Tile& out, std::size_t i) {
  store(jet.value, &out.value[i]);
  store(as_lanes(first<0>(jet)), &out.gradient[0][i]);
  store(as_lanes(first<1>(jet)), &out.gradient[1][i]);
  store(as_lanes(first<2>(jet)), &out.gradient[2][i]);
  store(as_lanes(second<0, 0>(jet)), &out.hessian[packed_index(0, 0)][i]);
  store(as_lanes(second<1, 0>(jet)), &out.hessian[packed_index(1, 0)][i]);
  store(as_lanes(second<1, 1>(jet)), &out.hessian[packed_index(1, 1)][i]);
  store(as_lanes(second<2, 0>(jet)), &out.hessian[packed_index(2, 0)][i]);
  store(as_lanes(second<2, 1>(jet)), &out.hessian[packed_index(2, 1)][i]);
  store(as_lanes(second<2, 2>(jet)), &out.hessian[packed_index(2, 2)][i]);
}

SKEWFIT_TARGET_END

#endif
