#include "family/distributions/gtl_integrals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numbers.hpp"

namespace skewfit::gtl {
namespace {

// e^c (u^lambda - 1) / lambda. The factor e^c keeps a heavy tail's terms in range.
double box_cox(double lambda, double log_u, double c = 0) {
  const double x = lambda * log_u;
  if (x > 1) return (std::exp(x + c) - std::exp(c)) / lambda;
  return std::exp(c) * (x == 0 ? log_u : std::expm1(x) / lambda);
}

// The derivative of box_cox in lambda.
double box_cox_derivative(double lambda, double log_u, double c) {
  const double x = lambda * log_u;
  if (std::abs(x) > 0.1) return (std::exp(x + c) * (x - 1) + std::exp(c)) / square(lambda);
  double sum = 0;
  double term = 1;
  for (int n = 0; n < 10; ++n) {
    sum += term / (n + 2);
    term *= x / (n + 1);
  }
  return std::exp(c) * square(log_u) * sum;
}

struct Node {
  double log_u;
  double log_v;      // v = 1 - u
  double log_slope;  // of the quantile function: minus the log density
  double weight;     // du is weight * u * v
};

// The trapezoid rule in s, where logit(u) = sinh(s) covers `logits`.
template <class Action>
void for_each_node(double l1, double l2, Interval logits, const Action& action) {
  // The dominant term of the slope changes within about 1 / |lambda| of the median.
  const double step = 1 / std::clamp(4 * std::max(std::abs(l1), std::abs(l2)), 8.0, 4096.0);
  for (int k = static_cast<int>(std::asinh(logits.low) / step); k * step < std::asinh(logits.high);
       ++k) {
    const double t = std::sinh(k * step);
    const double shift = std::log1p(std::exp(-std::abs(t)));
    const double a = std::min(t, 0.0) - shift;
    const double b = std::min(-t, 0.0) - shift;
    const double left = (l1 - 1) * a;
    const double right = (l2 - 1) * b;
    action(Node{a, b, std::max(left, right) + std::log1p(std::exp(-std::abs(left - right))),
                step * std::sqrt(1 + t * t)});
  }
}

constexpr double tail_depth = 50;  // integrands are truncated at a relative size of e^-50

}  // namespace

double lower_tail_mean(double l1, double l2, double p) {
  const double b = std::log1p(-p);
  // Two forms of one term, each used away from the lambda at which it divides by zero.
  const double far = l2 < -0.5 ? (p + box_cox(1 + l2, b)) / (p * l2)
                               : (p + (1 - p) * box_cox(l2, b)) / (p * (1 + l2));
  return (box_cox(l1, std::log(p)) - 1) / (1 + l1) + far;
}

double entropy(double l1, double l2) {
  double sum = 0;
  for_each_node(l1, l2, {-tail_depth, tail_depth}, [&](const Node& at) {
    sum += at.weight * std::exp(at.log_u + at.log_v) * at.log_slope;
  });
  return sum;
}

// The integrand over u is exp(-h L), with L = log(u^(l1 - 1) + v^(l2 - 1)). If w1 and w2 are the
// fractions of those two terms, dL = w1 log(u) dl1 + w2 log(v) dl2, and the second differential of
// L is w1 w2 (log(u) dl1 - log(v) dl2)^2.
ShapeFunction integrate_density_power(double l1, double l2, double h) {
  constexpr std::size_t first_shape = 2;
  ShapeFunction sum;
  for_each_node(l1, l2, {-tail_depth, tail_depth}, [&](const Node& at) {
    const auto [a, b, log_slope, weight] = at;
    const double term = weight * std::exp(a + b - h * log_slope);
    const double w1 = std::exp((l1 - 1) * a - log_slope);
    const double w2 = std::exp((l2 - 1) * b - log_slope);
    const std::array gradient{w1 * a + w2 * b, w2 * b - w1 * a};
    const std::array contrast{a - b, -a - b};
    sum.value += term;
    for (std::size_t j = 0; j < 2; ++j) {
      sum.gradient[first_shape + j] -= h * term * gradient[j];
      for (std::size_t k = 0; k <= j; ++k) {
        sum.hessian[packed_index(first_shape + j, first_shape + k)] +=
            h * term * (h * gradient[j] * gradient[k] - w1 * w2 * contrast[j] * contrast[k]);
      }
    }
  });
  return sum;
}

Matrix information(double l1, double l2, double scale) {
  constexpr std::size_t size = 4;
  if (std::max(l1, l2) >= 0.5) {
    Matrix matrix(size, size, not_a_number);
    for (std::size_t i = 0; i < size; ++i) matrix(i, i) = infinity;
    return matrix;
  }
  // Towards a bounded end, a squared score grows like u^(-2 lambda).
  const auto max_logit = [](double lambda) { return tail_depth / (1 - 2 * std::max(lambda, 0.0)); };
  Matrix sum(size, size);
  for_each_node(l1, l2, {-max_logit(l1), max_logit(l2)}, [&](const Node& at) {
    // With q = dQ/du, a parameter's score is (q' / q^2) dQ - dq / q. Each is scaled by sqrt(u v).
    const auto [a, b, log_slope, weight] = at;
    const double root = std::exp((a + b) / 2);
    const double c = -log_slope - (a + b) / 2;
    const double w1 = std::exp((l1 - 1) * a - log_slope);
    const double w2 = std::exp((l2 - 1) * b - log_slope);
    const double slope_derivative = (l1 - 1) * w1 * std::exp(b) - (l2 - 1) * w2 * std::exp(a);
    const double left = slope_derivative * box_cox_derivative(l1, a, c) - w1 * a * root;
    const double right = -slope_derivative * box_cox_derivative(l2, b, c) - w2 * b * root;
    const std::array score{slope_derivative * std::exp(c) / scale,
                           slope_derivative * (box_cox(l1, a, c) - box_cox(l2, b, c)) - root,
                           left + right, right - left};
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) sum(i, j) += weight * (score[i] * score[j]);
    }
  });
  return sum;
}

}  // namespace skewfit::gtl
