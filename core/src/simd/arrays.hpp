#pragma once

#include <cstddef>
#include <span>

#include "base/numbers.hpp"

// Dispatched loops over arrays of any length, for code that is compiled only once.
// An output has the length of the input, and may be the same memory.

namespace skewfit::arrays {

double sum(ConstSpan x);
double dot(ConstSpan x, ConstSpan y);

/// The smallest and largest value. Both are NaN if any value is not finite.
Interval finite_range(ConstSpan x);

/// The sum of weight (x - centre)^2. Without weights, each is 1.
double sum_of_squares(ConstSpan x, double centre, ConstSpan weight = {});

/// out = (x - centre) * factor
void standardise(ConstSpan x, double centre, double factor, MutableSpan out);
/// out = x * y
void multiply(ConstSpan x, ConstSpan y, MutableSpan out);
/// out += factor * x
void add_multiple(double factor, ConstSpan x, MutableSpan out);

void exp(ConstSpan x, MutableSpan out);
void log(ConstSpan x, MutableSpan out);
/// out = log(1 - exp(x)), for x <= 0
void log1m_exp(ConstSpan x, MutableSpan out);
/// out = log(1 + x)
void log1p(ConstSpan x, MutableSpan out);

}  // namespace skewfit::arrays
