// Jets: numbers that carry their first and second derivatives (forward-mode differentiation).
//
// A formula written once for `const auto&` arguments gives values on Lanes and exact derivatives
// on jets. A jet's type has a bit for each derivative that can be non-zero, so zeros cost nothing
// and the type of an expression grows as it meets more variables.

#if defined(SKEWFIT_SIMD_JET_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_SIMD_JET_INL
#undef SKEWFIT_SIMD_JET_INL
#else
#define SKEWFIT_SIMD_JET_INL
#endif

#include <bit>
#include <type_traits>
#include <utility>

#include "base/packed.hpp"
#include "simd/exp_log-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// Bit i of `firsts` stands for d/dx_i, and bit packed_index(i, j) of `seconds` for d2/dx_i dx_j.
struct Sparsity {
  static constexpr std::size_t max_variable_count = 7;

  unsigned firsts = 0;
  unsigned seconds = 0;
};

constexpr Sparsity operator|(Sparsity a, Sparsity b) {
  return {a.firsts | b.firsts, a.seconds | b.seconds};
}

/// The second derivatives that appear when a and b are multiplied.
constexpr Sparsity product_sparsity(Sparsity a, Sparsity b) {
  Sparsity result;
  for (std::size_t i = 0; i < Sparsity::max_variable_count; ++i) {
    for (std::size_t j = 0; j < Sparsity::max_variable_count; ++j) {
      if ((a.firsts >> i & b.firsts >> j & 1U) != 0) result.seconds |= 1U << packed_index(i, j);
    }
  }
  return result;
}

template <Sparsity S>
struct Jet {
  Jet() {}  // NOLINT(modernize-use-equals-default): see Lanes

  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members would be built for the baseline
  Lanes value;
  Lanes firsts[std::max(1, std::popcount(S.firsts))];
  Lanes seconds[std::max(1, std::popcount(S.seconds))];
  // NOLINTEND(modernize-avoid-c-arrays)
};

template <class T>
inline constexpr Sparsity sparsity{};
template <Sparsity S>
inline constexpr Sparsity sparsity<Jet<S>> = S;

template <class T>
concept IsJet = sparsity<T>
.firsts != 0;
template <class T>
concept Number = IsJet<T> || std::is_same_v<T, Lanes> || std::is_arithmetic_v<T>;
template <class A, class B>
concept EitherIsJet = Number<A> && Number<B> &&(IsJet<A> || IsJet<B>);

/// A derivative known at compile time to be zero. Arithmetic on it vanishes.
struct Zero {};
SKEWFIT_INLINE Zero operator-(Zero) { return {}; }
SKEWFIT_INLINE Zero operator+(Zero, Zero) { return {}; }
SKEWFIT_INLINE Zero operator-(Zero, Zero) { return {}; }
SKEWFIT_INLINE Zero operator*(Zero, Zero) { return {}; }
SKEWFIT_INLINE Zero operator*(Zero, const Lanes&) { return {}; }
SKEWFIT_INLINE Zero operator*(const Lanes&, Zero) { return {}; }
SKEWFIT_INLINE Lanes operator+(Zero, const Lanes& x) { return x; }
SKEWFIT_INLINE Lanes operator+(const Lanes& x, Zero) { return x; }
SKEWFIT_INLINE Lanes operator-(Zero, const Lanes& x) { return -x; }
SKEWFIT_INLINE Lanes operator-(const Lanes& x, Zero) { return x; }
SKEWFIT_INLINE Lanes as_lanes(Zero) { return 0; }
SKEWFIT_INLINE Lanes as_lanes(const Lanes& x) { return x; }

SKEWFIT_INLINE Lanes value_of(const Lanes& x) { return x; }
template <Sparsity S>
SKEWFIT_INLINE Lanes value_of(const Jet<S>& x) {
  return x.value;
}

/// Where the entry for `bit` is stored, among those that `bits` has.
template <unsigned bits, std::size_t bit>
inline constexpr int slot_of = std::popcount(bits&((1U << bit) - 1));

/// dx/dx_i, as Lanes or Zero.
template <std::size_t i, Number T>
SKEWFIT_INLINE auto first(const T& x) {
  if constexpr ((sparsity<T>.firsts >> i & 1U) != 0) {
    return x.firsts[slot_of<sparsity<T>.firsts, i>];
  } else {
    return Zero{};
  }
}

/// d2x/dx_i dx_j, as Lanes or Zero.
template <std::size_t i, std::size_t j, Number T>
SKEWFIT_INLINE auto second(const T& x) {
  constexpr std::size_t bit = packed_index(i, j);
  if constexpr ((sparsity<T>.seconds >> bit & 1U) != 0) {
    return x.seconds[slot_of<sparsity<T>.seconds, bit>];
  } else {
    return Zero{};
  }
}

/// A function of x and y at one point, with its derivatives there.
struct Partials {
  Lanes value;
  Lanes x, y;
  Lanes xx, xy, yy;
};

namespace jet_detail {

constexpr std::size_t bit_in_slot(unsigned bits, std::size_t slot) {
  for (; slot > 0; --slot) bits &= bits - 1;
  return std::countr_zero(bits);
}

template <Sparsity S, class Rule, std::size_t... f, std::size_t... s>
SKEWFIT_INLINE Jet<S> fill(const Lanes& value, const Rule& rule, std::index_sequence<f...>,
                           std::index_sequence<s...>) {
  Jet<S> jet;
  jet.value = value;
  ((jet.firsts[f] = as_lanes(rule.template d<bit_in_slot(S.firsts, f)>())), ...);
  ((jet.seconds[s] = as_lanes(rule.template dd<packed_row(bit_in_slot(S.seconds, s)),
                                               packed_column(bit_in_slot(S.seconds, s))>())),
   ...);
  return jet;
}

// The jet whose derivatives are rule.d<i>() and rule.dd<i, j>(), or Lanes if it has none.
template <Sparsity S, class Rule>
SKEWFIT_INLINE auto build(const Lanes& value, const Rule& rule) {
  if constexpr (S.firsts == 0) {
    return value;
  } else {
    return fill<S>(value, rule, std::make_index_sequence<std::popcount(S.firsts)>(),
                   std::make_index_sequence<std::popcount(S.seconds)>());
  }
}

// fa a + fb b, for factors that are constants.
template <class A, class B>
struct Linear {
  const A& a;
  const B& b;
  const Lanes& fa;
  const Lanes& fb;

  template <std::size_t i>
  SKEWFIT_INLINE auto d() const {
    return fa * first<i>(a) + fb * first<i>(b);
  }
  template <std::size_t i, std::size_t j>
  SKEWFIT_INLINE auto dd() const {
    return fa * second<i, j>(a) + fb * second<i, j>(b);
  }
};

template <class A, class B>
struct Product {
  const A& a;
  const B& b;

  template <std::size_t i>
  SKEWFIT_INLINE auto d() const {
    return value_of(b) * first<i>(a) + value_of(a) * first<i>(b);
  }
  template <std::size_t i, std::size_t j>
  SKEWFIT_INLINE auto dd() const {
    return value_of(b) * second<i, j>(a) + value_of(a) * second<i, j>(b) +
           first<i>(a) * first<j>(b) + first<j>(a) * first<i>(b);
  }
};

template <class X>
struct Chain {
  const X& x;
  const Lanes& slope;
  const Lanes& curvature;

  template <std::size_t i>
  SKEWFIT_INLINE auto d() const {
    return slope * first<i>(x);
  }
  template <std::size_t i, std::size_t j>
  SKEWFIT_INLINE auto dd() const {
    return slope * second<i, j>(x) + curvature * first<i>(x) * first<j>(x);
  }
};

template <class X, class Y>
struct PairChain {
  const X& x;
  const Y& y;
  const Partials& f;

  template <std::size_t i>
  SKEWFIT_INLINE auto d() const {
    return f.x * first<i>(x) + f.y * first<i>(y);
  }
  template <std::size_t i, std::size_t j>
  SKEWFIT_INLINE auto dd() const {
    return f.x * second<i, j>(x) + f.y * second<i, j>(y) +
           (f.xx * first<i>(x) + f.xy * first<i>(y)) * first<j>(x) +
           (f.xy * first<i>(x) + f.yy * first<i>(y)) * first<j>(y);
  }
};

template <class A, class B>
struct Choice {
  const Mask& mask;
  const A& a;
  const B& b;

  template <std::size_t i>
  SKEWFIT_INLINE Lanes d() const {
    return select(mask, as_lanes(first<i>(a)), as_lanes(first<i>(b)));
  }
  template <std::size_t i, std::size_t j>
  SKEWFIT_INLINE Lanes dd() const {
    return select(mask, as_lanes(second<i, j>(a)), as_lanes(second<i, j>(b)));
  }
};

// The compiler drops multiplications by 1 and -1, so sums need no rule of their own.
template <class A, class B>
SKEWFIT_INLINE auto linear(const Lanes& value, const Lanes& fa, const A& a, const Lanes& fb,
                           const B& b) {
  return build<sparsity<A> | sparsity<B>>(value, Linear<A, B>{a, b, fa, fb});
}

}  // namespace jet_detail

/// The independent variable number i, at the value x.
template <std::size_t i>
SKEWFIT_INLINE auto variable(const Lanes& x) {
  Jet<Sparsity{1U << i, 0}> jet;
  jet.value = x;
  jet.firsts[0] = 1;
  return jet;
}

/// f(x), given f, f' and f'' at the value of x. This is how a primitive states its derivatives.
/// On Lanes it returns `value`, and the compiler drops the work for the other two.
template <Number X>
SKEWFIT_INLINE auto chain(const X& x, const Lanes& value, const Lanes& slope,
                          const Lanes& curvature) {
  return jet_detail::build<sparsity<X> | product_sparsity(sparsity<X>, sparsity<X>)>(
      value, jet_detail::Chain<X>{x, slope, curvature});
}

/// The same for a function of two arguments.
template <Number X, Number Y>
SKEWFIT_INLINE auto chain(const X& x, const Y& y, const Partials& f) {
  constexpr Sparsity both = sparsity<X> | sparsity<Y>;
  return jet_detail::build<both | product_sparsity(both, both)>(
      f.value, jet_detail::PairChain<X, Y>{x, y, f});
}

/// x's derivatives with another value: a more accurate one, or zero to get x minus its value.
template <Number X>
SKEWFIT_INLINE X with_value(X x, const Lanes& value) {
  if constexpr (IsJet<X>) {
    x.value = value;
    return x;
  } else {
    return value;
  }
}

template <class A, class B>
requires EitherIsJet<A, B> SKEWFIT_INLINE auto operator+(const A& a, const B& b) {
  return jet_detail::linear(value_of(a) + value_of(b), 1, a, 1, b);
}

template <class A, class B>
requires EitherIsJet<A, B> SKEWFIT_INLINE auto operator-(const A& a, const B& b) {
  return jet_detail::linear(value_of(a) - value_of(b), 1, a, -1, b);
}

template <IsJet X>
SKEWFIT_INLINE auto operator-(const X& x) {
  return jet_detail::linear(-x.value, -1, x, 0, 0.0);
}

template <class A, class B>
requires EitherIsJet<A, B> SKEWFIT_INLINE auto operator*(const A& a, const B& b) {
  return jet_detail::build<sparsity<A> | sparsity<B> | product_sparsity(sparsity<A>, sparsity<B>)>(
      value_of(a) * value_of(b), jet_detail::Product<A, B>{a, b});
}

template <Number X>
SKEWFIT_INLINE auto reciprocal(const X& x) {
  const Lanes r = 1 / value_of(x);
  return chain(x, r, -r * r, 2 * r * r * r);
}

template <class A, class B>
requires EitherIsJet<A, B> SKEWFIT_INLINE auto operator/(const A& a, const B& b) {
  return a * reciprocal(b);
}

/// Takes the value and every derivative from one side, so the other side may hold NaN.
template <class A, class B>
requires EitherIsJet<A, B> SKEWFIT_INLINE auto select(const Mask& mask, const A& yes, const B& no) {
  return jet_detail::build<sparsity<A> | sparsity<B>>(select(mask, value_of(yes), value_of(no)),
                                                      jet_detail::Choice<A, B>{mask, yes, no});
}

SKEWFIT_TARGET_END

#endif
