// The copulas, and the derivatives of every form of the likelihood.

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "io/read.hpp"
#include "models/choice/chain_rule.hpp"
#include "models/choice/choice_model.hpp"
#include "models/choice/selected_means.hpp"
#include "numeric/special.hpp"
#include "support/distributions.hpp"

namespace skewfit::test {
namespace {

double coordinate_of(const Copula& copula, double theta) {
  return apply_link(Regime{.copula = &copula}.get_theta_link(), theta);
}

Tile log_tail(const Copula& copula, double s, double t, double coordinate, double is_upper) {
  Tile tile{};
  copula.compute_derivatives({&s, 1}, {&t, 1}, coordinate, tile);
  odds_to_log_tail({&is_upper, 1}, 3, tile);
  return tile;
}

TEST(Copula, MatchesDifferencesOfTheCopulaFarIntoBothTails) {
  const Table rows = io::read_table("tests/reference/copulas.csv");
  std::set<std::string> seen;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const auto at = [&](const char* column) { return rows[column].values()[i]; };
    const Copula& copula = find_copula(rows["copula"].levels()[rows["copula"].codes()[i]]);
    seen.insert(copula.name);
    for (const double is_upper : {0, 1}) {
      const double truth = at(is_upper == 1 ? "upper" : "lower");
      const double got =
          log_tail(copula, at("s"), at("t"), coordinate_of(copula, at("theta")), is_upper).value[0];
      // Relative even near 0, where a log tail is minus the other tail.
      const double size = std::abs(truth) * std::max(1.0, -std::log(std::abs(truth) + 1e-300));
      EXPECT_NEAR(got, truth, 1e-12 * size + 1e-300) << copula.name << " in row " << i + 1;
    }
  }
  EXPECT_EQ(seen.size(), list_copulas().size());
}

TEST(Copula, DerivativesMatchFiniteDifferences) {
  constexpr double step = 1e-6;
  for (const Copula& copula : list_copulas()) {
    for (const double theta : copula.family->starts) {
      for (const auto& [s, t] : {std::pair{0.0, 0.3}, {-40, 2}, {3, -25}, {30, 31}, {-9, -8}}) {
        const auto moved = [&, s = s, t = t](std::size_t j, double by) {
          std::array x{s, t, coordinate_of(copula, theta)};
          x[j] += by;
          return log_tail(copula, x[0], x[1], x[2], s > 1 ? 1 : 0);
        };
        for (std::size_t j = 0; j < 3; ++j) {
          const Tile here = moved(j, 0);
          const Tile up = moved(j, step);
          const Tile down = moved(j, -step);
          EXPECT_LT(compute_relative_error(here.gradient[j][0],
                                           (up.value[0] - down.value[0]) / (2 * step)),
                    1e-6)
              << copula.name << " at " << theta << ' ' << s << ' ' << t;
          for (std::size_t k = 0; k < 3; ++k) {
            const double difference = (up.gradient[k][0] - down.gradient[k][0]) / (2 * step);
            EXPECT_LT(compute_relative_error(here.hessian[packed_index(j, k)][0], difference), 1e-6)
                << copula.name << " at " << theta << ' ' << s << ' ' << t;
          }
        }
      }
    }
  }
}

// tau = 1 - 4 E[dC/du dC/dv], and dC/du is h with its arguments swapped. The trapezoid rule
// runs in the log odds.
double integrated_tau(const Copula& copula, double theta) {
  constexpr double step = 0.3;
  Vector nodes;
  for (int k = -64; k <= 64; ++k) nodes.push_back(step * k);
  const auto share = [](double odds) { return 1 / (1 + std::exp(-odds)); };
  Copula swapped = copula;
  std::swap(swapped.reflection.u, swapped.reflection.v);
  double sum = 0;
  Tile by_v;
  Tile by_u;
  for (const double t : nodes) {
    const Vector same(nodes.size(), t);
    copula.compute_derivatives(nodes, same, coordinate_of(copula, theta), by_v);
    swapped.compute_derivatives(same, nodes, coordinate_of(copula, theta), by_u);
    const double weight = square(step) * share(t) * share(-t);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const double u = share(nodes[i]);
      sum += weight * u * (1 - u) * share(by_v.value[i]) * share(by_u.value[i]);
    }
  }
  return 1 - 4 * sum;
}

TEST(Copula, KendallTauMatchesConditionalDistributions) {
  for (const Copula& copula : list_copulas()) {
    Vector thetas = copula.family->starts;
    thetas.push_back(copula.family->independence + 0.02);
    if (copula.family->name == "joe") thetas.push_back(2);
    for (const double theta : thetas) {
      EXPECT_NEAR(copula.kendall_tau(theta), integrated_tau(copula, theta), 1e-7)
          << copula.name << " at " << theta;
    }
  }
}

TEST(SelectedMeans, AreInverseMillsRatiosInHeckmansModel) {
  const SelectedMeans means({&find_family("normal"), &find_copula("gaussian")}, Vector{2, 0.8});
  for (const double index : {-3.0, 0.2, 2.0}) {
    const double odds = std::log(normal_cdf(-index) / normal_cdf(index));
    const double density = std::exp(-index * index / 2) / std::sqrt(2 * std::acos(-1));
    EXPECT_NEAR(means.compute_conditional_mean(1, odds), 1.6 * density / normal_cdf(index), 1e-9);
    EXPECT_NEAR(means.compute_conditional_mean(0, odds), -1.6 * density / normal_cdf(-index), 1e-9);
  }
}

ChoiceModel random_model(const ChoiceForm& form) {
  constexpr std::size_t n = 300;
  const auto column = [](std::uint64_t seed) {
    Vector values(n);
    for (std::size_t i = 0; i < n; ++i) values[i] = 2 * RandomStream({seed}, i).draw_uniform() - 1;
    return values;
  };
  std::vector<Predictor> predictors(form.size(), Predictor::constant());
  predictors[0].dense.push_back({.values = column(1)});
  for (std::size_t r = 0; r < form.regimes.size(); ++r) {
    predictors[form.get_regime_offset(r)].dense.push_back({.values = column(2 + r)});
  }
  Vector chosen = column(4);
  for (double& x : chosen) x = x > 0 ? 1 : 0;
  return {form, LinearPredictorModel(predictors, n, {}, {}), chosen, column(5)};
}

TEST(ChoiceLikelihood, DerivativesMatchFiniteDifferences) {
  const Family* gtl = &find_family("gtl");
  const Family* normal = &find_family("normal");
  const Family* logistic = &find_family("logistic");
  const std::vector<ChoiceForm> forms{
      {logistic},
      {normal},
      {gtl},
      {normal, {{gtl, &find_copula("gaussian")}}},
      {gtl, {{logistic, &find_copula("independence")}}},
      {gtl, {{gtl, &find_copula("clayton90"), 1}, {normal, &find_copula("frank"), 0}}}};
  constexpr double step = 1e-6;
  for (const ChoiceForm& form : forms) {
    const ChoiceModel model = random_model(form);
    const auto moved = [&](std::size_t j, double by) {
      Vector x(model.indices.size());
      for (std::size_t k = 0; k < x.size(); ++k)
        x[k] = 0.05 + 0.2 * RandomStream({6}, k).draw_uniform();
      x[j] += by;
      Derivatives local;
      model.indices.compute_derivatives(x, ChoiceTerms(model, x), 0, local);
      return local;
    };
    const Derivatives here = moved(0, 0);
    ASSERT_TRUE(std::isfinite(here.value));
    for (std::size_t j = 0; j < model.indices.size(); ++j) {
      const Derivatives up = moved(j, step);
      const Derivatives down = moved(j, -step);
      EXPECT_LT(compute_relative_error(here.gradient[j], (up.value - down.value) / (2 * step)),
                1e-6)
          << j;
      for (std::size_t k = 0; k < model.indices.size(); ++k) {
        EXPECT_LT(compute_relative_error(here.negative_hessian.dense_columns(j, k),
                                         (down.gradient[k] - up.gradient[k]) / (2 * step)),
                  1e-6)
            << j << ' ' << k;
      }
    }
  }
}

}  // namespace
}  // namespace skewfit::test
