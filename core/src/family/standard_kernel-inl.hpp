// Adapts a distribution in standard form to Kernel: implements the row loops, location and scale.
//
// A distribution is a struct of static functions, each written for any number type:
//
//   info                       its FamilyInfo
//   constants(shapes...)       whatever depends on the shapes alone; optional if there are none. A
//                              shape whose coordinate is the reciprocal arrives as that reciprocal.
//   log_density(z, constants)  with a third argument, the smoothing, if the distribution has a peak
//   log_tails(z, constants)    on Lanes
//   log_odds(z, constants)     log(lower tail / upper tail); optional, for a location-scale
//                              distribution whose tails can be differentiated
//   quantile(at, constants)    on Lanes
//   draw(stream, point)        one value of z; optional, if there is a faster method than inversion
//
// z is (y - loc) / scale or (log y - loc) / scale, according to `info.equivariance`. For
// Equivariance::scale it is a Ratio, which is never negative.

#if defined(SKEWFIT_FAMILY_STANDARD_KERNEL_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_STANDARD_KERNEL_INL
#undef SKEWFIT_FAMILY_STANDARD_KERNEL_INL
#else
#define SKEWFIT_FAMILY_STANDARD_KERNEL_INL
#endif

#include <limits>
#include <memory>
#include <utility>

#include "family/family.hpp"
#include "numeric/magnitude-inl.hpp"
#include "simd/elementary-inl.hpp"
#include "simd/row_streams.hpp"

SKEWFIT_TARGET_BEGIN

/// y / scale with its logarithm, which stays finite even if the ratio underflows or overflows.
/// At y = 0 they are 0 and minus infinity.
template <class Z, class LogZ>
struct Ratio {
  Z value;
  LogZ log;
  Lanes rounding;  ///< The true ratio minus `value`.

  SKEWFIT_INLINE Magnitude magnitude() const { return {value_of(value), value_of(log), rounding}; }
};

/// The log density l of a distribution whose density starts like exp(log_factor) z^exponent, with
/// its limit put in where y is 0.
template <class L, class Z>
SKEWFIT_INLINE L with_limit_at_zero(const L& l, const Z& z, const Lanes& exponent,
                                    const Lanes& log_factor) {
  const Lanes limit = select(exponent == 0, log_factor, copy_sign(infinity, -exponent));
  return with_value(l, select(value_of(z.log) == -infinity, limit, value_of(l)));
}

struct NoConstants {};

/// log u and log(1 - u) from t = logit(u), which retains its precision in both tails where u does
/// not.
template <Number T>
SKEWFIT_INLINE auto logistic_log_tails(const T& t) {
  const Lanes v = value_of(t);
  const Lanes e = exp(-abs(v));
  const Lanes s = log1p(e);
  const Lanes r = 1 / (1 + e);
  const Mask left = v < 0;
  const auto lower = chain(t, select(left, v, 0) - s, select(left, r, e * r), -e * r * r);
  const auto upper = chain(t, select(left, 0, -v) - s, select(left, -e * r, -r), -e * r * r);
  return LogTails<std::remove_const_t<decltype(lower)>>{lower, upper};
}

/// A parameter's lanes from row i on, whether it is shared or not.
SKEWFIT_INLINE Lanes load_parameter(const KernelPlan& plan, const ParameterPointers& row_parameters,
                                    std::size_t parameter, std::size_t row_count, std::size_t i) {
  if (!plan.is_varying(parameter)) return plan.shared[parameter];
  return load(ConstSpan(row_parameters[parameter], row_count), i);
}

template <class StandardForm>
class StandardKernel final : public Kernel {
  static constexpr const FamilyInfo& info = StandardForm::info;
  static constexpr bool has_location = info.equivariance != Equivariance::scale;
  static constexpr std::size_t scale_index = *info.find(ParameterRole::scale);
  static constexpr std::size_t first_shape = has_location ? 2 : 0;
  static constexpr std::size_t shape_count = info.size() - (has_location ? 2 : 1);
  using ShapeIndices = std::make_index_sequence<shape_count>;

  // In jets, variable 0 is z (log z for Equivariance::scale) and variable k + 1 is shape k.
  template <bool derivatives, std::size_t k>
  SKEWFIT_INLINE static auto seed(const Lanes& value) {
    constexpr Coordinate coordinate = info.parameters[first_shape + k].coordinate;
    const Lanes x = coordinate == Coordinate::reciprocal ? 1 / value : value;
    if constexpr (!derivatives) {
      return x;
    } else if constexpr (coordinate == Coordinate::log) {
      return chain(variable<k + 1>(0), x, x, x);
    } else {
      return variable<k + 1>(x);
    }
  }

  template <bool derivatives, std::size_t... k>
  SKEWFIT_NOINLINE static auto compute_constants(
      [[maybe_unused]] const KernelPlan& plan,
      [[maybe_unused]] const ParameterPointers& row_parameters,
      [[maybe_unused]] std::size_t row_count, [[maybe_unused]] std::size_t i,
      std::index_sequence<k...>) {
    if constexpr (shape_count > 0 || requires { StandardForm::constants(); }) {
      return StandardForm::constants(seed<derivatives, k>(
          load_parameter(plan, row_parameters, first_shape + k, row_count, i))...);
    } else {
      return NoConstants{};
    }
  }

  template <bool derivatives>
  using Constants = decltype(compute_constants<derivatives>({}, {}, 0, 0, ShapeIndices()));

  // The parameters and constants of one batch of rows. Only those that vary are recomputed.
  template <bool derivatives>
  struct Batch {
    Lanes loc;
    Lanes scale;
    Lanes log_scale;
    Constants<derivatives> constants;
  };

 public:
  static constexpr bool has_log_odds = requires(const Lanes& z, const Constants<false>& constants) {
    StandardForm::log_odds(z, constants);
  };

  explicit StandardKernel(const KernelPlan& plan) : plan_(plan) {
    for (std::size_t k = 0; k < shape_count; ++k) shapes_vary_ |= plan.is_varying(first_shape + k);
    load_shared_parameters(values_);
    if (plan.needs_derivatives) load_shared_parameters(jets_);
  }

  void log_density(ConstSpan y, const ParameterPointers& row_parameters,
                   MutableSpan out) const override {
    Batch<false> batch = values_;
    for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
      update(batch, row_parameters, y.size(), i);
      const Lanes x = load(y, i);
      store(log_density_of_y(x, batch, standard_log_density(standardise<false>(x, batch), batch)),
            out, i);
    }
  }

  void compute_derivatives(ConstSpan y, const ParameterPointers& row_parameters,
                           Tile& out) const override {
    Batch<true> batch = jets_;
    for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
      update(batch, row_parameters, y.size(), i);
      const Lanes x = load(y, i);
      const auto z = standardise<true>(x, batch);
      const auto l = standard_log_density(z, batch);
      store(log_density_of_y(x, batch, l.value), out.value.data() + i);
      if constexpr (has_location) {
        store_location_scale(l, z.value, 1 / batch.scale, -1, out, i, ShapeIndices());
      } else {
        store_scale(l, out, i, ShapeIndices());
      }
      store_shapes(l, out, i, std::make_index_sequence<packed_size(shape_count)>());
    }
  }

  void log_tails(ConstSpan y, const ParameterPointers& row_parameters,
                 LogTails<MutableSpan> out) const override {
    Batch<false> batch = values_;
    for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
      update(batch, row_parameters, y.size(), i);
      const Lanes x = load(y, i);
      LogTails<Lanes> tails =
          StandardForm::log_tails(standardise<false>(x, batch), batch.constants);
      if constexpr (info.equivariance != Equivariance::location_scale) {
        tails = {select(x > 0, tails.lower, -infinity), select(x > 0, tails.upper, 0)};
      }
      store(tails.lower, out.lower, i);
      store(tails.upper, out.upper, i);
    }
  }

  void compute_log_odds_derivatives(ConstSpan y, const ParameterPointers& row_parameters,
                                    Tile& out) const override {
    if constexpr (has_log_odds) {
      Batch<true> batch = jets_;
      for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
        update(batch, row_parameters, y.size(), i);
        const auto z = standardise<true>(load(y, i), batch);
        const auto odds = StandardForm::log_odds(z, batch.constants);
        const auto t = select(is_finite(odds.value), odds, odds.value);
        store(t.value, out.value.data() + i);
        store_location_scale(t, z.value, 1 / batch.scale, 0, out, i, ShapeIndices());
        store_shapes(t, out, i, std::make_index_sequence<packed_size(shape_count)>());
      }
    } else {
      Kernel::compute_log_odds_derivatives(y, row_parameters, out);
    }
  }

  void quantile(LogTails<ConstSpan> at, const ParameterPointers& row_parameters,
                MutableSpan out) const override {
    Batch<false> batch = values_;
    for (std::size_t i = 0; i < out.size(); i += Lanes::size) {
      update(batch, row_parameters, out.size(), i);
      const Lanes z =
          StandardForm::quantile({load(at.lower, i), load(at.upper, i)}, batch.constants);
      store(apply_location_scale(z, batch), out, i);
    }
  }

  void sample(const RandomKey& key, std::size_t first_row, const ParameterPointers& row_parameters,
              MutableSpan out) const override {
    if constexpr (requires(RandomStream & stream) {
                    StandardForm::draw(stream, ParameterVector{});
                  }) {
      const RowStreams streams(key, first_row, out.size());
      ParameterVector point = plan_.shared;
      for (std::size_t i = 0; i < out.size(); ++i) {
        for (std::size_t k = first_shape; shapes_vary_ && k < first_shape + shape_count; ++k) {
          if (plan_.is_varying(k)) point[k] = row_parameters[k][i];
        }
        RandomStream stream = streams[i];
        out[i] = StandardForm::draw(stream, point);
      }
      Batch<false> batch = values_;
      for (std::size_t i = 0; i < out.size(); i += Lanes::size) {
        update_location_scale(batch, row_parameters, out.size(), i);
        store(apply_location_scale(load(out, i), batch), out, i);
      }
    } else {
      Kernel::sample(key, first_row, row_parameters, out);
    }
  }

 private:
  template <bool derivatives>
  SKEWFIT_INLINE void load_shared_parameters(Batch<derivatives>& batch) const {
    batch.loc = plan_.shared[0];
    batch.scale = plan_.shared[scale_index];
    batch.log_scale = std::log(plan_.shared[scale_index]);
    if (!shapes_vary_)
      batch.constants = compute_constants<derivatives>(plan_, {}, 0, 0, ShapeIndices());
  }

  template <bool derivatives>
  SKEWFIT_INLINE void update_location_scale(Batch<derivatives>& batch,
                                            const ParameterPointers& row_parameters,
                                            std::size_t row_count, std::size_t i) const {
    if (has_location && plan_.is_varying(0))
      batch.loc = load(ConstSpan(row_parameters[0], row_count), i);
    if (plan_.is_varying(scale_index)) {
      batch.scale = load(ConstSpan(row_parameters[scale_index], row_count), i);
      batch.log_scale = log(batch.scale);
    }
  }

  template <bool derivatives>
  SKEWFIT_INLINE void update(Batch<derivatives>& batch, const ParameterPointers& row_parameters,
                             std::size_t row_count, std::size_t i) const {
    update_location_scale(batch, row_parameters, row_count, i);
    if (shapes_vary_) {
      batch.constants =
          compute_constants<derivatives>(plan_, row_parameters, row_count, i, ShapeIndices());
    }
  }

  // Outside the support y is replaced by 1; the caller overwrites the result.
  template <bool derivatives>
  SKEWFIT_INLINE static auto standardise(const Lanes& y, const Batch<derivatives>& batch) {
    constexpr double largest = std::numeric_limits<double>::max();
    if constexpr (has_location) {
      const Lanes x =
          info.equivariance == Equivariance::location_scale ? y : log(select(y > 0, y, 1));
      const Lanes z = clamp((x - batch.loc) / batch.scale, -largest, largest);
      if constexpr (derivatives) {
        return variable<0>(z);
      } else {
        return z;
      }
    } else {
      const Lanes x = select(y < 0, 1, y);
      const Lanes z = x / batch.scale;
      const Mask in_range = (z > std::numeric_limits<double>::min()) & (z < largest);
      // A large shape magnifies the rounding of the division, so that is kept.
      const Lanes error =
          select(in_range & (x > 1e-290), product_residual(x, z, batch.scale) / x, 0);
      const Lanes log_z = log(select(in_range, z, x)) + select(in_range, error, -batch.log_scale);
      const Lanes rounding = select(in_range, error * z, 0);
      if constexpr (derivatives) {
        const auto w = variable<0>(log_z);
        return Ratio<decltype(exp(w)), decltype(variable<0>(z))>{chain(w, z, z, z), w, rounding};
      } else {
        return Ratio<Lanes, Lanes>{z, log_z, rounding};
      }
    }
  }

  SKEWFIT_INLINE static Lanes apply_location_scale(const Lanes& z, const Batch<false>& batch) {
    if constexpr (!has_location) return batch.scale * z;
    const Lanes x = batch.loc + batch.scale * z;
    return info.equivariance == Equivariance::location_scale ? x : exp(x);
  }

  template <class Z, bool derivatives>
  SKEWFIT_INLINE auto standard_log_density(const Z& z, const Batch<derivatives>& batch) const {
    if constexpr (requires { StandardForm::log_density(z, batch.constants, plan_.smoothing); }) {
      return StandardForm::log_density(z, batch.constants, plan_.smoothing);
    } else {
      return StandardForm::log_density(z, batch.constants);
    }
  }

  template <bool derivatives>
  SKEWFIT_INLINE static Lanes log_density_of_y(const Lanes& y, const Batch<derivatives>& batch,
                                               const Lanes& of_z) {
    const Lanes l = of_z - batch.log_scale;
    if constexpr (info.equivariance == Equivariance::log_location_scale) {
      return select(y > 0, l - log(select(y > 0, y, 1)), -infinity);
    } else if constexpr (info.equivariance == Equivariance::scale) {
      return select(y < 0, -infinity, l);
    } else {
      return l;
    }
  }

  template <class Entry>
  SKEWFIT_INLINE static void store_entry(const Entry& entry, TileBuffer& buffer, std::size_t i) {
    store(as_lanes(entry), buffer.data() + i);
  }

  // The chain rule for dz/dloc = -r and dz/dlog(scale) = -z, where r = 1 / scale. The
  // function of y is l + jacobian * log(scale).
  template <class L, std::size_t... k>
  SKEWFIT_INLINE static void store_location_scale(const L& l, const Lanes& z, const Lanes& r,
                                                  double jacobian, Tile& out, std::size_t i,
                                                  std::index_sequence<k...>) {
    const Lanes mixed = first<0>(l) + z * second<0, 0>(l);
    store_entry(-r * first<0>(l), out.gradient[0], i);
    store_entry(-z * first<0>(l) + jacobian, out.gradient[1], i);
    store_entry(r * r * second<0, 0>(l), out.hessian[packed_index(0, 0)], i);
    store_entry(r * mixed, out.hessian[packed_index(1, 0)], i);
    store_entry(z * mixed, out.hessian[packed_index(1, 1)], i);
    (store_entry(-r * second<k + 1, 0>(l), out.hessian[packed_index(k + 2, 0)], i), ...);
    (store_entry(-z * second<k + 1, 0>(l), out.hessian[packed_index(k + 2, 1)], i), ...);
  }

  // The chain rule for dlog(z)/dlog(scale) = -1.
  template <class L, std::size_t... k>
  SKEWFIT_INLINE static void store_scale(const L& l, Tile& out, std::size_t i,
                                         std::index_sequence<k...>) {
    store_entry(-first<0>(l) - 1, out.gradient[scale_index], i);
    store_entry(second<0, 0>(l), out.hessian[packed_index(scale_index, scale_index)], i);
    (store_entry(-second<k + 1, 0>(l), out.hessian[packed_index(scale_index, k)], i), ...);
  }

  template <class L, std::size_t... entry>
  SKEWFIT_INLINE static void store_shapes([[maybe_unused]] const L& l, [[maybe_unused]] Tile& out,
                                          [[maybe_unused]] std::size_t i,
                                          std::index_sequence<entry...>) {
    (store_shape_pair<packed_row(entry), packed_column(entry)>(l, out, i), ...);
  }

  template <std::size_t j, std::size_t k, class L>
  SKEWFIT_INLINE static void store_shape_pair(const L& l, Tile& out, std::size_t i) {
    if constexpr (j == k) store_entry(first<j + 1>(l), out.gradient[first_shape + j], i);
    store_entry(second<j + 1, k + 1>(l),
                out.hessian[packed_index(first_shape + j, first_shape + k)], i);
  }

  KernelPlan plan_;
  bool shapes_vary_ = false;
  Batch<false> values_;
  Batch<true> jets_;
};

/// The Family of a distribution in standard form. A family derives from this and adds its moments.
template <class StandardForm>
class StandardFamily : public Family {
 public:
  const FamilyInfo& info() const final { return StandardForm::info; }
  bool has_log_odds_derivatives() const final { return StandardKernel<StandardForm>::has_log_odds; }
  std::unique_ptr<Kernel> make_kernel(const KernelPlan& plan) const final {
    return std::unique_ptr<Kernel>(new StandardKernel<StandardForm>(plan));
  }
};

SKEWFIT_TARGET_END

/// Registers `Class` as the family `name` of list.def. Goes at the end of the family's file.
#undef SKEWFIT_DEFINE_FAMILY
#define SKEWFIT_DEFINE_FAMILY(name, Class)                                         \
  SKEWFIT_TARGET_BEGIN                                                             \
  const Family* name##_instance() {                                                \
    static const Class family;                                                     \
    return &family;                                                                \
  }                                                                                \
  SKEWFIT_TARGET_END                                                               \
  SKEWFIT_IF_ONCE(namespace skewfit {                                              \
    SKEWFIT_EXPORT(name##_instance);                                               \
    const Family& name##_family() { return *SKEWFIT_DISPATCH(name##_instance)(); } \
  })

#endif
