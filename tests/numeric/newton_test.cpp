// The optimiser alone, on standard problems (More, Garbow and Hillstrom 1981; Hock and
// Schittkowski 1981).

#include "optimize/newton.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "base/random.hpp"
#include "linalg/subspace.hpp"

namespace skewfit {
namespace {

// Minimises a cost, with derivatives by central differences in long double.
class Cost final : public Objective {
 public:
  using ParameterVector = std::vector<long double>;
  explicit Cost(std::function<long double(const ParameterVector&)> cost) : cost_(std::move(cost)) {}

  double compute_value(ConstSpan x) override {
    return static_cast<double>(-cost_({x.begin(), x.end()}));
  }

  void compute_derivatives(ConstSpan x, Derivatives& local) override {
    constexpr long double h = 1e-6;
    const auto at = [&](std::size_t i, int di, std::size_t j, int dj) {
      ParameterVector moved(x.begin(), x.end());
      moved[i] += di * h;
      moved[j] += dj * h;
      return cost_(moved);
    };
    local = {compute_value(x), Vector(x.size()), BlockArrowheadMatrix(x.size(), 0)};
    for (std::size_t i = 0; i < x.size(); ++i) {
      local.gradient[i] = static_cast<double>((at(i, -1, i, 0) - at(i, 1, i, 0)) / (2 * h));
      for (std::size_t j = 0; j < x.size(); ++j) {
        local.negative_hessian.dense_columns(i, j) = static_cast<double>(
            (at(i, 1, j, 1) - at(i, 1, j, -1) - at(i, -1, j, 1) + at(i, -1, j, -1)) / (4 * h * h));
      }
    }
  }

 private:
  std::function<long double(const ParameterVector&)> cost_;
};

long double sq(long double x) { return x * x; }
long double rosenbrock(const Cost::ParameterVector& x) {
  return 100 * sq(x[1] - sq(x[0])) + sq(1 - x[0]);
}

void expect_converged(const SolverResult& solver_result, const Vector& truth) {
  EXPECT_EQ(solver_result.termination, Termination::converged);
  EXPECT_TRUE(solver_result.recession_direction.empty());
  for (std::size_t i = 0; i < truth.size(); ++i) EXPECT_NEAR(solver_result.x[i], truth[i], 1e-7);
}

TEST(Newton, SolvesRosenbrock) {
  Cost cost(rosenbrock);
  const SolverResult solver_result = maximise_by_newton(cost, {-1.2, 1}, {});
  expect_converged(solver_result, {1, 1});
  EXPECT_LT(solver_result.iteration_count, 30);
}

TEST(Newton, SolvesWood) {
  Cost cost([](const auto& x) {
    return rosenbrock(x) + 90 * sq(x[3] - sq(x[2])) + sq(1 - x[2]) + 10 * sq(x[1] + x[3] - 2) +
           0.1L * sq(x[1] - x[3]);
  });
  expect_converged(maximise_by_newton(cost, {-3, -1, -3, -1}, {}), {1, 1, 1, 1});
}

TEST(Newton, SolvesBeale) {
  Cost cost([](const auto& x) {
    return sq(1.5 - x[0] * (1 - x[1])) + sq(2.25 - x[0] * (1 - sq(x[1]))) +
           sq(2.625 - x[0] * (1 - x[1] * sq(x[1])));
  });
  expect_converged(maximise_by_newton(cost, {1, 1}, {.max_step = {1, 1}}), {3, 0.5});
}

TEST(Newton, ReportsActiveBound) {
  Cost cost(rosenbrock);
  const SolverResult solver_result =
      maximise_by_newton(cost, {-1.2, 1}, {.constraints = {{{{1, 1}}, 5}, {{{0, 1}}, 0.5}}});
  expect_converged(solver_result, {0.5, 0.25});
  EXPECT_EQ(solver_result.active_constraints, std::vector<std::size_t>{1});
}

TEST(Newton, FollowsActiveLinearConstraint) {  // Hock and Schittkowski's problem 35
  Cost cost([](const auto& x) {
    return 9 - 8 * x[0] - 6 * x[1] - 4 * x[2] + 2 * sq(x[0]) + 2 * sq(x[1]) + sq(x[2]) +
           2 * x[0] * (x[1] + x[2]);
  });
  const FeasibleRegion region{
      .constraints = {
          {{{0, 1}, {1, 1}, {2, 2}}, 3}, {{{0, -1}}, 0}, {{{1, -1}}, 0}, {{{2, -1}}, 0}}};
  expect_converged(maximise_by_newton(cost, {0, 0, 0}, region), {4.0 / 3, 7.0 / 9, 4.0 / 9});
}

TEST(Newton, KeepsFixedVariablesConstant) {
  Cost cost(rosenbrock);
  expect_converged(maximise_by_newton(cost, {2, 0}, {.fixed_indices = {0}}), {2, 4});
}

TEST(Newton, EscapesSaddlePoint) {
  Cost cost([](const auto& x) { return sq(x[0]) + sq(sq(x[1]) - 1); });
  const SolverResult solver_result = maximise_by_newton(cost, {0, 0}, {});
  expect_converged(solver_result, {0, std::copysign(1, solver_result.x[1])});
}

TEST(Newton, TreatsAnUndefinedPointAsAFailedStep) {
  Cost cost([](const auto& x) { return x[0] - std::log(x[0]); });
  expect_converged(maximise_by_newton(cost, {30}, {}), {1});
  EXPECT_EQ(maximise_by_newton(cost, {-1}, {}).termination, Termination::undefined);
}

TEST(Newton, ReportsRecessionDirection) {
  Cost cost([](const auto& x) { return sq(x[0]) + std::exp(-x[1]); });
  const SolverResult solver_result = maximise_by_newton(cost, {1, 0}, {.max_step = {3, 3}});
  ASSERT_EQ(solver_result.recession_direction.size(), 2);
  EXPECT_NEAR(solver_result.recession_direction[0], 0, 1e-6);
  EXPECT_EQ(solver_result.recession_direction[1], 1);
}

TEST(Newton, ReportsIterationLimit) {
  Cost cost(rosenbrock);
  EXPECT_EQ(maximise_by_newton(cost, {-1.2, 1}, {}, {.max_iterations = 3}).termination,
            Termination::iteration_limit);
}

TEST(BlockArrowhead, SolvesRandomSystemsThroughItsSchurComplement) {
  for (std::size_t trial = 0; trial < 50; ++trial) {
    RandomStream random({.seed = 1}, trial);
    const std::size_t head = 1 + random.draw_index(4);
    BlockArrowheadMatrix arrow(head, random.draw_index(30));
    Vector truth(arrow.size());
    for (double& x : truth) x = random.draw_uniform() - 0.5;
    for (double& d : arrow.diagonal) d = 1 + random.draw_uniform();
    Vector b(arrow.size());
    for (std::size_t i = 0; i < arrow.size(); ++i) {
      for (std::size_t j = 0; j < std::min(i, head); ++j) {
        const double entry = arrow.dense_columns(i, j) = random.draw_uniform() - 0.5;
        if (i < head) arrow.dense_columns(j, i) = entry;
        b[i] += entry * truth[j];
        b[j] += entry * truth[i];
      }
      b[i] += truth[i] * (i < head ? arrow.dense_columns(i, i) = 40 : arrow.diagonal[i - head]);
    }
    const SchurComplement schur(arrow, arrow.diagonal);
    const Vector x = schur.back_substitute(
        ModifiedCholeskySolver(schur.get_matrix()).solve(schur.reduce_right_side(b)), b);
    for (std::size_t i = 0; i < x.size(); ++i) EXPECT_NEAR(x[i], truth[i], 1e-13);
  }
}

TEST(Subspace, KeepsItsFunctionsUnchanged) {
  const std::vector<SparseVector> functions{{{0, 1}, {2, -2}}, {{0, 3}, {1, 1}, {3, 1}}};
  Subspace subspace(4);
  for (const SparseVector& function : functions) subspace.add_constraint(function);
  subspace.add_constraint(SparseVector{{0, 2}, {2, -4}});
  ASSERT_EQ(subspace.get_dimension(), 2);
  const Vector move = subspace.extend(Vector{0.3, -0.7});
  for (const SparseVector& function : functions) EXPECT_NEAR(evaluate(function, move), 0, 1e-15);
}

}  // namespace
}  // namespace skewfit
