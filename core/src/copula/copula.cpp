#include "copula/copula.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/input_error.hpp"
#include "numeric/gauss_legendre.hpp"
#include "numeric/special.hpp"

namespace skewfit {
namespace {

double frank_tau(double theta) {
  const double size = std::abs(theta);
  if (size < 0.03) return theta * (1.0 / 9 - square(theta) * (1.0 / 900 - square(theta) / 52920));
  // Debye's integrand is negligible beyond this.
  const double end = std::min(size, 40.0);
  double integral = 0;
  for (const auto& [node, weight] : get_gauss_legendre_rule()) {
    integral += weight * end * (end * node) / std::expm1(end * node);
  }
  return std::copysign(1 - 4 / size + 4 * integral / square(size), theta);
}

double joe_tau(double theta) {
  const double gap = 2 / theta - 1;
  const double slope =
      std::abs(gap) < 1e-5 ? trigamma(2 + gap / 2) : (digamma(2 + gap) - digamma(2)) / gap;
  return 1 - 2 * slope / theta;
}

double amh_tau(double theta) {
  if (std::abs(theta) > 0.1) {
    return 1 - 2 * (theta + square(1 - theta) * std::log1p(-theta)) / (3 * square(theta));
  }
  double sum = 0;
  for (int k = 14; k > 0; --k) sum = theta * (sum + 1.0 / (k * (k + 1) * (k + 2)));
  return 4 * sum / 3;
}

// Each search_range extends to a Kendall's tau of at least 0.96, if the family attains it.
const std::vector<CopulaFamily>& list_copula_families() {
  static const std::vector<CopulaFamily> families{
      {.name = "independence", .kendall_tau = [](double) { return 0.0; }, .is_symmetric = true},
      {.name = "gaussian",
       .kind = CopulaKind::gaussian,
       .domain = {-1, 1},
       .search_range = {-0.9999, 0.9999},
       .starts = {0, 0.7, -0.7},
       .kendall_tau = [](double theta) { return 2 * std::asin(theta) / std::numbers::pi; },
       .is_symmetric = true},
      {.name = "frank",
       .kind = CopulaKind::frank,
       .search_range = {-100, 100},
       .starts = {0, 5.7, -5.7},
       .max_step = 5,
       .kendall_tau = frank_tau,
       .is_symmetric = true},
      {.name = "fgm",
       .kind = CopulaKind::fgm,
       .domain = {-1, 1, true, true},
       .search_range = {-1, 1},
       .starts = {0, 0.9, -0.9},
       .kendall_tau = [](double theta) { return 2 * theta / 9; },
       .is_symmetric = true},
      {.name = "amh",
       .kind = CopulaKind::amh,
       .domain = {-1, 1, true, false},
       .search_range = {-1, 0.9999},
       .starts = {0, 0.9, -0.9},
       .kendall_tau = amh_tau},
      {.name = "clayton",
       .kind = CopulaKind::clayton,
       .domain = {.low = 0, .includes_low = true},
       .search_range = {0, 50},
       .starts = {0.05, 2},
       .max_step = 2,
       .kendall_tau = [](double theta) { return theta / (theta + 2); }},
      {.name = "gumbel",
       .kind = CopulaKind::gumbel,
       .domain = {.low = 1, .includes_low = true},
       .search_range = {1, 25},
       .independence = 1,
       .starts = {1.05, 2},
       .max_step = 1,
       .kendall_tau = [](double theta) { return 1 - 1 / theta; }},
      {.name = "joe",
       .kind = CopulaKind::joe,
       .domain = {.low = 1, .includes_low = true},
       .search_range = {1, 50},
       .independence = 1,
       .starts = {1.05, 2.9},
       .max_step = 2,
       .kendall_tau = joe_tau}};
  return families;
}

}  // namespace

double Copula::kendall_tau(double theta) const {
  return (reflection.u == reflection.v ? 1 : -1) * family->kendall_tau(theta);
}

std::span<const Copula> list_copulas() {
  static const std::vector<Copula> copulas = [] {
    std::vector<Copula> all;
    for (const CopulaFamily& family : list_copula_families()) {
      const std::string name(family.name);
      all.push_back({name, &family, {}});
      if (family.is_symmetric) continue;
      all.push_back({name + "90", &family, {.u = true}});
      all.push_back({name + "180", &family, {.u = true, .v = true}});
      all.push_back({name + "270", &family, {.v = true}});
    }
    return all;
  }();
  return copulas;
}

const Copula& find_copula(std::string_view name) {
  std::vector<std::string> names;
  for (const Copula& copula : list_copulas()) names.push_back(copula.name);
  return list_copulas()[require_name_index("copula", name, names)];
}

}  // namespace skewfit
