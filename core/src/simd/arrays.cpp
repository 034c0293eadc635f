#include "simd/arrays.hpp"

#define SKEWFIT_DISPATCHED_FILE "simd/arrays.cpp"
#include "simd/dispatch.hpp"
#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

template <class Term>
SKEWFIT_INLINE double sum_terms(std::size_t size, const Term& term) {
  Lanes sum = 0;
  std::size_t i = 0;
  for (; i + Lanes::size <= size; i += Lanes::size) sum += term(i);
  if (i < size) sum += select(first_lanes_mask(size - i), term(i), 0);
  return reduce_sum(sum);
}

template <class Term>
SKEWFIT_INLINE void fill(MutableSpan out, const Term& term) {
  for (std::size_t i = 0; i < out.size(); i += Lanes::size) store(term(i), out, i);
}

double array_sum(ConstSpan x) {
  return sum_terms(x.size(), [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return load(x, i); });
}

double array_dot(ConstSpan x, ConstSpan y) {
  return sum_terms(x.size(),
                   [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return load(x, i) * load(y, i); });
}

Interval array_finite_range(ConstSpan x) {
  Lanes low = infinity;
  Lanes high = -infinity;
  Lanes nan_accumulator = 0;  // 0 * x is NaN for an infinity too
  for (std::size_t i = 0; i < x.size(); i += Lanes::size) {
    const Lanes v = load(x, i);
    low = min(low, v);
    high = max(high, v);
    nan_accumulator += 0 * v;
  }
  return {std::ranges::min(to_array(low)) + reduce_sum(nan_accumulator),
          std::ranges::max(to_array(high)) + reduce_sum(nan_accumulator)};
}

double array_sum_of_squares(ConstSpan x, double centre, ConstSpan weight) {
  return sum_terms(x.size(), [&](std::size_t i) SKEWFIT_INLINE_LAMBDA {
    const Lanes term = square(load(x, i) - centre);
    return weight.empty() ? term : term * load(weight, i);
  });
}

void array_standardise(ConstSpan x, double centre, double factor, MutableSpan out) {
  fill(out, [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return (load(x, i) - centre) * factor; });
}

void array_multiply(ConstSpan x, ConstSpan y, MutableSpan out) {
  fill(out, [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return load(x, i) * load(y, i); });
}

void array_add_multiple(double factor, ConstSpan x, MutableSpan out) {
  fill(out,
       [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return load(out, i) + factor * load(x, i); });
}

void array_exp(ConstSpan x, MutableSpan out) {
  fill(out, [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return exp(load(x, i)); });
}

void array_log(ConstSpan x, MutableSpan out) {
  fill(out, [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return log(load(x, i)); });
}

void array_log1m_exp(ConstSpan x, MutableSpan out) {
  fill(out, [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return log1m_exp(load(x, i)); });
}

void array_log1p(ConstSpan x, MutableSpan out) {
  fill(out, [&](std::size_t i) SKEWFIT_INLINE_LAMBDA { return log1p(load(x, i)); });
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(array_sum);
SKEWFIT_EXPORT(array_dot);
SKEWFIT_EXPORT(array_finite_range);
SKEWFIT_EXPORT(array_sum_of_squares);
SKEWFIT_EXPORT(array_standardise);
SKEWFIT_EXPORT(array_multiply);
SKEWFIT_EXPORT(array_add_multiple);
SKEWFIT_EXPORT(array_exp);
SKEWFIT_EXPORT(array_log);
SKEWFIT_EXPORT(array_log1m_exp);
SKEWFIT_EXPORT(array_log1p);

double arrays::sum(ConstSpan x) { return SKEWFIT_DISPATCH(array_sum)(x); }
double arrays::dot(ConstSpan x, ConstSpan y) { return SKEWFIT_DISPATCH(array_dot)(x, y); }
Interval arrays::finite_range(ConstSpan x) { return SKEWFIT_DISPATCH(array_finite_range)(x); }
double arrays::sum_of_squares(ConstSpan x, double centre, ConstSpan weight) {
  return SKEWFIT_DISPATCH(array_sum_of_squares)(x, centre, weight);
}
void arrays::standardise(ConstSpan x, double centre, double factor, MutableSpan out) {
  SKEWFIT_DISPATCH(array_standardise)(x, centre, factor, out);
}
void arrays::multiply(ConstSpan x, ConstSpan y, MutableSpan out) {
  SKEWFIT_DISPATCH(array_multiply)(x, y, out);
}
void arrays::add_multiple(double factor, ConstSpan x, MutableSpan out) {
  SKEWFIT_DISPATCH(array_add_multiple)(factor, x, out);
}
void arrays::exp(ConstSpan x, MutableSpan out) { SKEWFIT_DISPATCH(array_exp)(x, out); }
void arrays::log(ConstSpan x, MutableSpan out) { SKEWFIT_DISPATCH(array_log)(x, out); }
void arrays::log1m_exp(ConstSpan x, MutableSpan out) { SKEWFIT_DISPATCH(array_log1m_exp)(x, out); }
void arrays::log1p(ConstSpan x, MutableSpan out) { SKEWFIT_DISPATCH(array_log1p)(x, out); }

}  // namespace skewfit
#endif
