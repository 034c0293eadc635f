#include "criterion/power_integral.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "criterion/lq.hpp"
#include "family/density_power_formula.hpp"
#include "family/quadrature.hpp"
#include "family/shape_function.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The error of the double-exponential rule is about the square of its last change.
constexpr double quadrature_tolerance = 1e-6;
// The far tails dominate the cost, and are negligible unless the density is unbounded at 0.
constexpr double default_tail_depth = 36;

// Lagrange's interpolation in the log of the dispersion, good to about 1e-8.
constexpr int stencil = 8;
constexpr double knot_spacing = 0.25;
constexpr int last_knot = 120;
constexpr std::size_t total_node_count = 4000;  // roughly

// K or a part of it, with the arithmetic that it needs.
struct Expansion : ShapeFunction {
  double& get_hessian_entry(std::size_t j, std::size_t k) { return hessian[packed_index(j, k)]; }

  // Only the first three parameters: all that a distribution with an atom has.
  void add(double factor, const Expansion& other) {
    value += factor * other.value;
    for (std::size_t j = 0; j < 3; ++j) gradient[j] += factor * other.gradient[j];
    for (std::size_t j = 0; j < packed_size(3); ++j) hessian[j] += factor * other.hessian[j];
  }

  // Adds the derivatives in a parameter a that enters as a factor exp(-h a), at a = 0.
  void add_scale_derivatives(std::size_t a, double h) {
    for (std::size_t k = 0; k < max_parameter_count; ++k)
      get_hessian_entry(a, k) = -h * gradient[k];
    get_hessian_entry(a, a) = square(h) * value;
    gradient[a] = -h * value;
  }
};

// K / (1 + h) for one distribution of scale 1.
struct PowerIntegral {
  Expansion density;
  Expansion atom;
};

// The plan with the same shapes and scale 1, in which only the shapes are free. K does not depend
// on the skew of a two-piece distribution.
KernelPlan make_standard_plan(const FamilyInfo& info, const KernelPlan& plan) {
  KernelPlan standard{
      .shared = plan.shared, .needs_derivatives = true, .fixed_mask = plan.fixed_mask};
  for (std::size_t k = 0; k < info.size(); ++k) {
    const ParameterRole role = info.parameters[k].role;
    if (role == ParameterRole::dispersion && standard.shared[k] != 0) standard.shared[k] = 1;
    if (k != get_scale_parameter(info) && role != ParameterRole::location &&
        role != ParameterRole::skew)
      continue;
    standard.shared[k] = from_coordinate(info.parameters[k].coordinate, 0);
    standard.fixed_mask.set(k);
  }
  // The mean acts through the dispersion.
  if (info.equivariance == Equivariance::mean_dispersion) {
    standard.fixed_mask.reset(1);
    if (plan.is_varying(0) || plan.is_varying(1)) standard.row_count = total_node_count;
  }
  return standard;
}

// The density is raised to 1 + h.
struct Power {
  double h;
  bool in_logs;
  double tail_depth;
};

PowerIntegral integrate_power(const Family& family, const KernelPlan& plan, const Kernel& kernel,
                              const Power& power) {
  const std::size_t size = family.info().size();
  const double h = power.h;
  if (const auto* formula = dynamic_cast<const DensityPowerFormula*>(&family)) {
    Expansion integral{formula->integrate_density_power(plan.shared, h)};
    integral.value /= 1 + h;
    arrays::standardise(integral.gradient, 0, 1 / (1 + h), integral.gradient);
    arrays::standardise(integral.hessian, 0, 1 / (1 + h), integral.hessian);
    return {.density = integral};
  }
  Tile tile;
  // Pairs of a source buffer in the tile and the destination of its integral.
  Expansion sums;
  std::vector<std::pair<const TileBuffer*, double*>> routes{{&tile.value, &sums.value}};
  for_each_free_pair(plan, size, [&](std::size_t j, std::size_t k) {
    routes.emplace_back(&tile.hessian[packed_index(j, k)], &sums.get_hessian_entry(j, k));
    if (j == k) routes.emplace_back(&tile.gradient[j], &sums.gradient[j]);
  });
  // f^(1 + h) / (1 + h) and its derivatives, over f.
  const auto load = [&](ConstSpan y) {
    kernel.compute_derivatives(y, {}, tile);
    const MutableSpan weight = tile.value.first(y.size());
    if (power.in_logs) add_log_jacobian(y, weight);
    arrays::standardise(weight, 0, h, weight);
    arrays::exp(weight, weight);
    exponentiate_derivatives(plan, size, 1 + h, weight, tile);
    arrays::standardise(weight, 0, 1 / (1 + h), weight);
  };

  PowerIntegral parts;
  const bool has_atom = family.atoms(plan.shared).kind == Atoms::Kind::zero;
  if (has_atom) {
    load(std::array{0.0});
    for (const auto& [from, to] : routes) *to = from->front();
    parts.atom.add(std::pow((1 + h) * sums.value, 1 / h), sums);
  }
  const auto integrand = [&](ConstSpan y, std::span<TileBuffer> out) {
    load(y);
    for (std::size_t r = 0; r < routes.size(); ++r) {
      std::copy_n(routes[r].first->begin(), y.size(), out[r].begin());
      for (std::size_t i = 0; has_atom && i < y.size(); ++i) out[r][i] *= y[i] == 0 ? 0 : 1;
    }
  };
  const Vector integrals = compute_expectations(
      family, plan.shared, routes.size(), integrand,
      {.tolerance = quadrature_tolerance, .tail_depth = power.tail_depth, .previous = &kernel});
  for (std::size_t r = 0; r < routes.size(); ++r) *routes[r].second = integrals[r];
  parts.density = sums;
  return parts;
}

// The integrals for one set of shapes, computed on demand and cached.
class PowerIntegralCache {
 public:
  PowerIntegralCache(const Family& family, const KernelPlan& standard, const Power& power)
      : family_(family), plan_(standard), power_(power) {}

  bool matches_plan(const KernelPlan& standard) const {
    return standard.shared == plan_.shared && standard.fixed_mask == plan_.fixed_mask;
  }

  // A family without a dispersion has only the entry at 0.
  const PowerIntegral& at(double log_dispersion) const {
    const std::scoped_lock lock(mutex_);
    if (const auto known = cache_.find(log_dispersion); known != cache_.end()) return known->second;
    KernelPlan plan = plan_;
    plan.shared[1] *= std::exp(log_dispersion);
    plan.previous_kernel = kernel_.get();
    kernel_ = family_.make_kernel(plan);
    return cache_[log_dispersion] = integrate_power(family_, plan, *kernel_, power_);
  }

 private:
  const Family& family_;
  KernelPlan plan_;
  Power power_;
  mutable std::mutex mutex_;
  mutable std::map<double, PowerIntegral> cache_;
  mutable std::unique_ptr<Kernel> kernel_;  // the last, whose tables serve every dispersion
};

struct Constants {
  const FamilyInfo& info;
  double h;
  double log_unit;
};

// Every row's K is one expansion times a factor.
class ScaledRows final : public RowCriterion {
 public:
  ScaledRows(const KernelPlan& plan, const Constants& constants, const Expansion& at_size_one)
      : plan_(plan), constants_(constants), expansion_(at_size_one) {}

  void transform_terms(ConstSpan y, const ParameterPointers& slots, MutableSpan value,
                       Tile* tile) const override {
    const auto& [info, h, log_unit] = constants_;
    const std::size_t a = get_scale_parameter(info);
    const Coordinate coordinate = info.parameters[a].coordinate;
    TileBuffer storage;
    const MutableSpan factor = storage.first(y.size());
    if (plan_.is_varying(a)) {
      std::copy_n(slots[a], y.size(), factor.begin());
      if (coordinate == Coordinate::log) arrays::log(factor, factor);
      arrays::standardise(factor, log_unit, -h, factor);
      arrays::exp(factor, factor);
    } else {
      storage.fill(std::exp(h * (log_unit - to_coordinate(coordinate, plan_.shared[a]))));
    }

    const auto subtract = [&](double amount, MutableSpan from) {
      if (amount != 0) arrays::add_multiple(-amount, factor, from.first(y.size()));
    };
    subtract(expansion_.value, value);
    if (tile == nullptr) return;
    for_each_free_pair(plan_, info.size(), [&](std::size_t j, std::size_t k) {
      subtract(expansion_.hessian[packed_index(j, k)], tile->hessian[packed_index(j, k)]);
      if (j == k) subtract(expansion_.gradient[j], tile->gradient[j]);
    });
  }

 private:
  KernelPlan plan_;
  Constants constants_;
  Expansion expansion_;
};

// With a = log mean, b = log dispersion and p the power, the distribution of mean 1 has the log
// dispersion u = b + (p - 2) a.
class PowerVarianceRows final : public RowCriterion {
 public:
  PowerVarianceRows(const KernelPlan& plan, const Constants& constants,
                    std::shared_ptr<const PowerIntegralCache> integrals)
      : plan_(plan), constants_(constants), integrals_(std::move(integrals)) {}

  void transform_terms(ConstSpan y, const ParameterPointers& slots, MutableSpan value,
                       Tile* tile) const override {
    if (!plan_.is_varying(0) && !plan_.is_varying(1)) {
      const double a = std::log(plan_.shared[0]);
      const PowerIntegral& parts =
          integrals_->at(compute_standard_dispersion(a, std::log(plan_.shared[1])));
      subtract(convert_to_parameters(parts, a), {0, y.size()}, value, tile);
      return;
    }
    std::array<TileBuffer, 2> logs;
    for (std::size_t k = 0; k < logs.size(); ++k) {
      if (plan_.is_varying(k)) {
        arrays::log({slots[k], y.size()}, logs[k].first(y.size()));
      } else {
        logs[k].fill(std::log(plan_.shared[k]));
      }
    }
    Knots knots{};
    for (std::size_t i = 0; i < y.size(); ++i) {
      const double u = compute_standard_dispersion(logs[0][i], logs[1][i]);
      PowerIntegral parts = interpolate(u, knots);
      // Above the table a positive value is one jump, whose rate is exp(-u) and size exp(u).
      if (const double excess = logs[1][i] + (plan_.shared[2] - 2) * logs[0][i] - u; excess > 0) {
        const Expansion at_limit = std::exchange(parts.density, {});
        parts.density.add(std::exp(-(1 + 2 * constants_.h) * excess), at_limit);
      }
      subtract(convert_to_parameters(parts, logs[0][i]), {i, i + 1}, value, tile);
    }
  }

 private:
  // Per-tile cache of knots, so that the mutex is locked once per knot.
  using Knots = std::array<const PowerIntegral*, 2 * last_knot + 1>;

  double compute_standard_dispersion(double a, double b) const {
    constexpr double max_log_dispersion = knot_spacing * (last_knot - stencil);
    return std::clamp(b + (plan_.shared[2] - 2) * a, -max_log_dispersion, max_log_dispersion);
  }

  static void subtract(const Expansion& term, std::pair<std::size_t, std::size_t> rows,
                       MutableSpan value, Tile* tile) {
    const auto from = [&](double* out, double amount) {
      for (std::size_t i = rows.first; i < rows.second; ++i) out[i] -= amount;
    };
    from(value.data(), term.value);
    if (tile == nullptr) return;
    for (std::size_t j = 0; j < 3; ++j) from(tile->gradient[j].data(), term.gradient[j]);
    for (std::size_t j = 0; j < packed_size(3); ++j) from(tile->hessian[j].data(), term.hessian[j]);
  }

  PowerIntegral interpolate(double u, Knots& knots) const {
    // 1 / (the product of j - k over the other knots k)
    constexpr std::array<double, stencil> scales{-1 / 5040.0, 1 / 720.0, -1 / 240.0, 1 / 144.0,
                                                 -1 / 144.0,  1 / 240.0, -1 / 720.0, 1 / 5040.0};
    const int first = static_cast<int>(std::floor(u / knot_spacing)) - (stencil / 2 - 1);
    const double t = u / knot_spacing - first;
    std::array<double, stencil> after{};
    after.back() = 1;
    for (int j = stencil - 1; j > 0; --j) after[j - 1] = after[j] * (t - j);

    PowerIntegral sum;
    double before = 1;
    for (int j = 0; j < stencil; before *= t - j, ++j) {
      const PowerIntegral*& knot = knots[first + j + last_knot];
      if (knot == nullptr) knot = &integrals_->at((first + j) * knot_spacing);
      sum.density.add(before * after[j] * scales[j], knot->density);
      sum.atom.add(before * after[j] * scales[j], knot->atom);
    }
    return sum;
  }

  // From (a, u, p) to (a, b, p).
  Expansion convert_to_parameters(PowerIntegral parts, double a) const {
    parts.density.add_scale_derivatives(0, constants_.h);
    Expansion& in = parts.atom;
    in.add(std::exp(constants_.h * (constants_.log_unit - a)), parts.density);

    const std::array<double, 3> u_gradient{plan_.shared[2] - 2, 0, a};  // of u, besides b itself
    Expansion out = in;
    for (std::size_t j = 0; j < 3; ++j) {
      out.gradient[j] += u_gradient[j] * in.gradient[1];
      for (std::size_t k = 0; k <= j; ++k) {
        out.get_hessian_entry(j, k) += u_gradient[j] * in.get_hessian_entry(1, k) +
                                       u_gradient[k] * in.get_hessian_entry(1, j) +
                                       u_gradient[j] * u_gradient[k] * in.get_hessian_entry(1, 1);
      }
    }
    out.get_hessian_entry(2, 0) += in.gradient[1];
    return out;
  }

  KernelPlan plan_;
  Constants constants_;
  std::shared_ptr<const PowerIntegralCache> integrals_;
};

class Centring final : public Criterion {
 public:
  Centring(const Family& family, double h, double log_unit)
      : family_(family), constants_{family.info(), h, log_unit} {}

  std::unique_ptr<RowCriterion> make_row_criterion(const KernelPlan& plan) const override {
    const FamilyInfo& info = family_.info();
    const bool in_logs = uses_log_response(info, plan.is_varying(get_scale_parameter(info)));
    std::shared_ptr<const PowerIntegralCache> integrals =
        get_integrals(make_standard_plan(info, plan), in_logs);
    if (!integrals) return nullptr;
    if (info.equivariance == Equivariance::mean_dispersion) {
      return std::make_unique<PowerVarianceRows>(plan, constants_, std::move(integrals));
    }
    Expansion expansion = integrals->at(0).density;
    const double decay = in_logs ? 0 : constants_.h;
    expansion.add_scale_derivatives(get_scale_parameter(info), decay);
    return std::make_unique<ScaledRows>(plan, Constants{info, decay, constants_.log_unit},
                                        expansion);
  }

 private:
  // Caches the last integrals, since fixed shapes need the same ones at every iteration.
  std::shared_ptr<const PowerIntegralCache> get_integrals(const KernelPlan& standard,
                                                          bool in_logs) const {
    const std::scoped_lock lock(mutex_);
    if (last_ && last_->matches_plan(standard)) return last_;
    const double integrability_margin =
        in_logs ? 1 : 1 - constants_.h / compute_max_tilt(family_, standard.shared);
    if (integrability_margin <= 0) return nullptr;
    const Power power{
        constants_.h, in_logs,
        std::min(default_tail_depth / integrability_margin, QuadratureGrid::tail_depth)};
    return last_ = std::make_shared<PowerIntegralCache>(family_, standard, power);
  }

  const Family& family_;
  Constants constants_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const PowerIntegralCache> last_;
};

}  // namespace

std::unique_ptr<Criterion> make_centring(const Family& family, double h, double log_unit) {
  return std::make_unique<Centring>(family, h, log_unit);
}

// Near 0 the density is a power y^-c, and its own power 1 + h has an integral while c (1 + h) < 1.
double compute_max_tilt(const Family& family, const ParameterVector& point) {
  if (family.info().equivariance == Equivariance::location_scale) return infinity;
  const std::array<double, 2> y{1e-250, 1e-200};
  std::array<double, 2> log_density{};
  const ParameterVector standard = make_standard_plan(family.info(), {.shared = point}).shared;
  family.make_kernel({.shared = standard, .row_count = 2})->log_density(y, {}, log_density);
  const double c = (log_density[0] - log_density[1]) / std::log(y[1] / y[0]);
  return c > 0 ? 1 / c - 1 : infinity;
}

bool uses_log_response(const FamilyInfo& info, bool size_varies) {
  return size_varies && (info.equivariance == Equivariance::scale ||
                         info.equivariance == Equivariance::log_location_scale);
}

std::size_t get_scale_parameter(const FamilyInfo& info) {
  return info.equivariance == Equivariance::location_scale ? 1 : info.primary_parameter();
}

}  // namespace skewfit
