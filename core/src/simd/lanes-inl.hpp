// Lanes: a SIMD batch of doubles with the arithmetic operators of a scalar.

#if defined(SKEWFIT_SIMD_LANES_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_SIMD_LANES_INL
#undef SKEWFIT_SIMD_LANES_INL
#else
#define SKEWFIT_SIMD_LANES_INL
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/numbers.hpp"

SKEWFIT_TARGET_BEGIN

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Register = hn::Vec<Tag>;
inline constexpr std::size_t register_size = hn::MaxLanes(Tag());

/// Two registers, so that the long dependency chains of exp and log overlap and hide their latency.
struct Lanes {
  static constexpr std::size_t size = 2 * register_size;

  // The constructors are spelled out because implicit ones would be built for the baseline.
  Lanes() {}  // NOLINT(modernize-use-equals-default)
  SKEWFIT_INLINE Lanes(Register first, Register second) : low(first), high(second) {}
  // NOLINTNEXTLINE(google-explicit-constructor): a constant stands for itself in every lane
  SKEWFIT_INLINE Lanes(double x) : low(hn::Set(Tag(), x)), high(low) {}

  // Nothing changes a const Lanes. But without `mutable`, g++ 12 keeps one in memory and copies it
  // in pieces, which stalls the next load and can double the time of a kernel.
  mutable Register low;
  mutable Register high;
};

/// A truth value for each lane.
struct Mask {
  mutable hn::Mask<Tag> low;
  mutable hn::Mask<Tag> high;
};

#undef SKEWFIT_LANEWISE
#define SKEWFIT_LANEWISE(Result, name, Operand, function)          \
  SKEWFIT_INLINE Result name(const Operand& a, const Operand& b) { \
    return {function(a.low, b.low), function(a.high, b.high)};     \
  }
SKEWFIT_LANEWISE(Lanes, operator+, Lanes, hn::Add)
SKEWFIT_LANEWISE(Lanes, operator-, Lanes, hn::Sub)
SKEWFIT_LANEWISE(Lanes, operator*, Lanes, hn::Mul)
SKEWFIT_LANEWISE(Lanes, operator/, Lanes, hn::Div)
SKEWFIT_LANEWISE(Lanes, copy_sign, Lanes, hn::CopySign)
// The result of min and max for NaN differs between targets.
SKEWFIT_LANEWISE(Lanes, min, Lanes, hn::Min)
SKEWFIT_LANEWISE(Lanes, max, Lanes, hn::Max)
SKEWFIT_LANEWISE(Mask, operator==, Lanes, hn::Eq)
SKEWFIT_LANEWISE(Mask, operator<, Lanes, hn::Lt)
SKEWFIT_LANEWISE(Mask, operator<=, Lanes, hn::Le)
SKEWFIT_LANEWISE(Mask, operator>, Lanes, hn::Gt)
SKEWFIT_LANEWISE(Mask, operator>=, Lanes, hn::Ge)
SKEWFIT_LANEWISE(Mask, operator&, Mask, hn::And)
SKEWFIT_LANEWISE(Mask, operator|, Mask, hn::Or)
SKEWFIT_LANEWISE(Mask, operator^, Mask, hn::Xor)

SKEWFIT_INLINE Mask operator!(const Mask& m) { return {hn::Not(m.low), hn::Not(m.high)}; }
SKEWFIT_INLINE Mask operator!=(const Lanes& a, const Lanes& b) { return !(a == b); }
SKEWFIT_INLINE bool any(const Mask& m) { return !hn::AllFalse(Tag(), hn::Or(m.low, m.high)); }
SKEWFIT_INLINE bool all(const Mask& m) { return hn::AllTrue(Tag(), hn::And(m.low, m.high)); }

SKEWFIT_INLINE Lanes operator-(const Lanes& x) { return {hn::Neg(x.low), hn::Neg(x.high)}; }
SKEWFIT_INLINE Lanes& operator+=(Lanes& a, const Lanes& b) { return a = a + b; }
SKEWFIT_INLINE Lanes& operator-=(Lanes& a, const Lanes& b) { return a = a - b; }
SKEWFIT_INLINE Lanes& operator*=(Lanes& a, const Lanes& b) { return a = a * b; }
SKEWFIT_INLINE Lanes abs(const Lanes& x) { return {hn::Abs(x.low), hn::Abs(x.high)}; }
SKEWFIT_INLINE Lanes sqrt(const Lanes& x) { return {hn::Sqrt(x.low), hn::Sqrt(x.high)}; }
SKEWFIT_INLINE Lanes floor(const Lanes& x) { return {hn::Floor(x.low), hn::Floor(x.high)}; }
SKEWFIT_INLINE Mask is_nan(const Lanes& x) { return {hn::IsNaN(x.low), hn::IsNaN(x.high)}; }
SKEWFIT_INLINE Mask is_finite(const Lanes& x) { return abs(x) < infinity; }

SKEWFIT_INLINE Lanes select(const Mask& m, const Lanes& yes, const Lanes& no) {
  return {hn::IfThenElse(m.low, yes.low, no.low), hn::IfThenElse(m.high, yes.high, no.high)};
}

SKEWFIT_INLINE Mask select(const Mask& m, const Mask& yes, const Mask& no) {
  return (m & yes) | ((!m) & no);
}

/// NaN stays NaN, on every target.
SKEWFIT_INLINE Lanes clamp(const Lanes& x, const Lanes& low, const Lanes& high) {
  return select(x < low, low, select(x > high, high, x));
}

/// c - a b without rounding the product, for a c that is close to it.
SKEWFIT_INLINE Lanes product_residual(const Lanes& c, const Lanes& a, const Lanes& b) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // With no fused instruction, the factors are cut into halves whose products are exact.
  const Register head = hn::BitCast(Tag(), hn::Set(hn::RebindToUnsigned<Tag>(), ~0ULL << 27U));
  const Lanes a1{hn::And(a.low, head), hn::And(a.high, head)};
  const Lanes b1{hn::And(b.low, head), hn::And(b.high, head)};
  return c - a1 * b1 - a1 * (b - b1) - (a - a1) * b1 - (a - a1) * (b - b1);
#else
  return {hn::NegMulAdd(a.low, b.low, c.low), hn::NegMulAdd(a.high, b.high, c.high)};
#endif
}

/// The first `count` lanes.
SKEWFIT_INLINE Mask first_lanes_mask(std::size_t count) {
  return {hn::FirstN(Tag(), std::min(count, register_size)),
          hn::FirstN(Tag(), std::clamp(count, register_size, Lanes::size) - register_size)};
}

SKEWFIT_INLINE double reduce_sum(const Lanes& x) {
  return hn::GetLane(hn::SumOfLanes(Tag(), hn::Add(x.low, x.high)));
}

SKEWFIT_INLINE double reduce_max(const Lanes& x) {
  return hn::GetLane(hn::MaxOfLanes(Tag(), hn::Max(x.low, x.high)));
}

/// 0, 1, 2, ...
SKEWFIT_INLINE Lanes lane_indices() {
  return {hn::Iota(Tag(), 0.0), hn::Iota(Tag(), static_cast<double>(register_size))};
}

SKEWFIT_INLINE double first_lane(const Lanes& x) { return hn::GetLane(x.low); }

SKEWFIT_INLINE Lanes load(const double* from) {
  return {hn::LoadU(Tag(), from), hn::LoadU(Tag(), from + register_size)};
}

SKEWFIT_INLINE void store(const Lanes& x, double* to) {
  hn::StoreU(x.low, Tag(), to);
  hn::StoreU(x.high, Tag(), to + register_size);
}

using LaneArray = std::array<double, Lanes::size>;

SKEWFIT_INLINE LaneArray to_array(const Lanes& x) {
  LaneArray values;
  store(x, values.data());
  return values;
}

// Loads and stores of an array's remainder, which dominate for a few dozen rows. Masked access is
// faster, but only AVX-512 guarantees that masked-out memory is not accessed.
#if HWY_TARGET != HWY_AVX3

inline SKEWFIT_NOINLINE void pad(ConstSpan rest, LaneArray& padded) {
  std::fill(std::copy(rest.begin(), rest.end(), padded.begin()), padded.end(), rest.back());
}

SKEWFIT_INLINE Lanes load_rest(ConstSpan rest) {
  LaneArray padded;
  pad(rest, padded);
  return load(padded.data());
}

SKEWFIT_INLINE void store_rest(const Lanes& x, MutableSpan rest) {
  std::copy_n(to_array(x).begin(), rest.size(), rest.begin());
}

#else

SKEWFIT_INLINE Lanes load_rest(ConstSpan rest) {
  const Mask inside = first_lanes_mask(rest.size());
  return select(inside,
                {hn::MaskedLoad(inside.low, Tag(), rest.data()),
                 hn::MaskedLoad(inside.high, Tag(), rest.data() + register_size)},
                rest.back());
}

SKEWFIT_INLINE void store_rest(const Lanes& x, MutableSpan rest) {
  const Mask inside = first_lanes_mask(rest.size());
  hn::BlendedStore(x.low, inside.low, Tag(), rest.data());
  hn::BlendedStore(x.high, inside.high, Tag(), rest.data() + register_size);
}

#endif

/// The lanes from index i on. Past the end they repeat the last value, so they stay valid.
SKEWFIT_INLINE Lanes load(ConstSpan from, std::size_t i) {
  if (i + Lanes::size <= from.size()) [[likely]] {
    return load(from.data() + i);
  }
  return load_rest(from.subspan(i));
}

/// Stores the lanes that fit from index i on.
SKEWFIT_INLINE void store(const Lanes& x, MutableSpan to, std::size_t i) {
  if (i + Lanes::size <= to.size()) [[likely]] {
    store(x, to.data() + i);
  } else {
    store_rest(x, to.subspan(i));
  }
}

/// table[index] in each lane. Every index must be an integer within the table.
SKEWFIT_INLINE Lanes gather(const double* table, const Lanes& index) {
  const hn::RebindToSigned<Tag> whole;
  return {hn::GatherIndex(Tag(), table, hn::ConvertTo(whole, index.low)),
          hn::GatherIndex(Tag(), table, hn::ConvertTo(whole, index.high))};
}

SKEWFIT_TARGET_END

#endif
