#include "criterion/lid.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "criterion/lq.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

struct Constants {
  std::size_t parameters;
  Contaminant contaminant;
  double q;
  double log_unit;
};

// The parameters are the same on every row.
class LidRows final : public RowCriterion {
 public:
  LidRows(const KernelPlan& plan, const Constants& constants, std::unique_ptr<Kernel> second)
      : plan_(plan), constants_(constants), contaminant_kernel_(std::move(second)) {}

  void transform_terms(ConstSpan y, const ParameterPointers& /*slots*/, MutableSpan value,
                       Tile* tile) const override {
    const std::size_t rows = y.size();
    const double h = 1 - constants_.q;
    Tile cross = {};  // log f1 - q log f0, and then its exponential
    evaluate_contaminant(y, tile != nullptr, cross);
    const MutableSpan cross_value = cross.value.first(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      if (cross_value[i] == -infinity) continue;
      cross_value[i] += h * constants_.log_unit - constants_.q * value[i];
    }
    arrays::exp(cross_value, cross_value);
    arrays::standardise(value, -constants_.log_unit, h, value);
    if (h == 0) std::ranges::fill(value, 0);
    arrays::exp(value, value);

    if (tile != nullptr) {
      for_each_derivative_buffer(*tile, cross, rows, [&](MutableSpan own, MutableSpan other) {
        arrays::add_multiple(-constants_.q, own, other);
      });
      exponentiate_derivatives(plan_, constants_.parameters, 1, cross_value, cross);
      exponentiate_derivatives(plan_, constants_.parameters, h, value, *tile);
      for_each_derivative_buffer(*tile, cross, rows, [&](MutableSpan own, MutableSpan other) {
        arrays::standardise(own, 0, h, own);
        arrays::add_multiple(-1, other, own);
      });
    }
    arrays::add_multiple(-1, cross_value, value);
  }

 private:
  template <class Visit>
  void for_each_derivative_buffer(Tile& own, Tile& other, std::size_t rows,
                                  const Visit& visit) const {
    for_each_free_pair(plan_, constants_.parameters, [&](std::size_t j, std::size_t k) {
      const std::size_t pair = packed_index(j, k);
      visit(own.hessian[pair].first(rows), other.hessian[pair].first(rows));
      if (j == k) visit(own.gradient[j].first(rows), other.gradient[j].first(rows));
    });
  }

  // log f1, with its derivatives indexed by the main family's parameters.
  void evaluate_contaminant(ConstSpan y, bool derivatives, Tile& out) const {
    if (!derivatives) return contaminant_kernel_->log_density(y, {}, out.value.first(y.size()));
    Tile own;
    contaminant_kernel_->compute_derivatives(y, {}, own);
    out.value = own.value;
    const auto& shares = constants_.contaminant.shared_indices;
    for (std::size_t j = 0; j < max_parameter_count; ++j) {
      for (std::size_t k = 0; k <= j; ++k) {
        const std::optional<std::size_t> row = shares[j];
        const std::optional<std::size_t> column = shares[k];
        if (!row || !column) continue;
        out.hessian[packed_index(*row, *column)] = own.hessian[packed_index(j, k)];
        if (j == k) out.gradient[*row] = own.gradient[j];
      }
    }
  }

  KernelPlan plan_;
  Constants constants_;
  std::unique_ptr<Kernel> contaminant_kernel_;
};

class Lid final : public Criterion {
 public:
  explicit Lid(const Constants& constants) : constants_(constants) {}

  std::unique_ptr<RowCriterion> make_row_criterion(const KernelPlan& plan) const override {
    const Contaminant& contaminant = constants_.contaminant;
    const FamilyInfo& info = contaminant.family->info();
    KernelPlan second{.shared = contaminant.factor,
                      .row_count = plan.row_count,
                      .needs_derivatives = plan.needs_derivatives,
                      .smoothing = plan.smoothing};
    for (std::size_t k = 0; k < info.size(); ++k) {
      const std::optional<std::size_t> shared = contaminant.shared_indices[k];
      if (shared) second.shared[k] *= plan.shared[*shared];
      second.fixed_mask[k] = !shared || plan.fixed_mask[*shared];
      if (!info.parameters[k].domain.contains(second.shared[k])) return nullptr;
    }
    return std::make_unique<LidRows>(plan, constants_, contaminant.family->make_kernel(second));
  }

 private:
  Constants constants_;
};

const Family& select_contaminant_family(const FamilyInfo& main, const CriterionOptions& options) {
  if (!options.contaminant.empty()) return find_family(options.contaminant);
  if (main.name == "normal" || main.name == "ep") {
    return find_family(options.contaminant_fixed.empty() ? "laplace" : "ep");
  }
  if (main.name == "gamma") return find_family("weibull");
  if (main.name == "weibull") return find_family("gamma");
  throw_input_error(
      "criterion 'lid' needs a second family for {}: name it in the option contaminant", main.name);
}

Contaminant make_fixed_contaminant(const Family& family, const NamedNumbers& fixed) {
  Contaminant contaminant{.family = &family};
  contaminant.factor.fill(not_a_number);
  for (const auto& [name, value] : fixed) {
    const std::size_t k = find_parameter(family.info(), name);
    const ParameterInfo& parameter = family.info().parameters[k];
    if (family.info().equivariance == Equivariance::location_scale && k < 2) {
      throw_input_error(
          "the contaminant shares {} with the main family, so it cannot be fixed there", name);
    }
    if (!parameter.domain.contains(value)) {
      throw_input_error("the contaminant's {} is {}, but must be {}", name, value,
                        format_domain(parameter.domain));
    }
    contaminant.factor[k] = value;
  }
  return contaminant;
}

// Matches parameters by name, then the remaining shapes by position.
void share_parameters(const FamilyInfo& main, const ParameterVector& fixed,
                      Contaminant& contaminant) {
  const FamilyInfo& info = contaminant.family->info();
  std::bitset<max_parameter_count> taken;
  for (const bool by_name : {true, false}) {
    for (std::size_t k = 0; k < info.size(); ++k) {
      for (std::size_t j = 0; j < main.size() && std::isnan(contaminant.factor[k]); ++j) {
        const ParameterInfo& own = info.parameters[k];
        const ParameterInfo& other = main.parameters[j];
        const bool is_free = std::isnan(fixed[j]);
        const bool matches =
            by_name ? own.name == other.name : is_free && own.role == ParameterRole::shape;
        if (taken[j] || !matches || (is_free && own.coordinate != other.coordinate)) continue;
        taken.set(j);
        contaminant.shared_indices[k] = j;
        contaminant.factor[k] = 1;
      }
      if (by_name || !std::isnan(contaminant.factor[k])) continue;
      throw_input_error(
          "the contaminant {} cannot share its {} with {}; give it in contaminant_fixed", info.name,
          info.parameters[k].name, main.name);
    }
  }
}

}  // namespace

bool is_exponential_power(const FamilyInfo& info) {
  return info.name == "normal" || info.name == "laplace" || info.name == "ep";
}

Contaminant make_contaminant(const Family& family, const ParameterVector& fixed,
                             const CriterionOptions& options) {
  const FamilyInfo& main = family.info();
  if (main.equivariance == Equivariance::mean_dispersion) {
    throw_input_error(
        "criterion 'lid' compares two densities, and the {} distribution may have an atom at 0; "
        "use criterion = 'lq'",
        main.name);
  }
  const Family& second = select_contaminant_family(main, options);
  const FamilyInfo& info = second.info();
  if (info.equivariance != main.equivariance) {
    throw_input_error("the contaminant {} does not share its parameters with {}", info.name,
                      main.name);
  }
  Contaminant contaminant = make_fixed_contaminant(second, options.contaminant_fixed);
  share_parameters(main, fixed, contaminant);

  bool is_same = &second == &family && options.contaminant_fixed.empty();
  if (is_exponential_power(main) && is_exponential_power(info) && !is_same) {
    const double own = main.size() > 2 ? fixed[2] : main.peak_power;
    const double other = info.size() > 2 ? contaminant.factor[2] : info.peak_power;
    if (std::isnan(own)) throw_input_error("criterion 'lid' needs the power of ep to be fixed");
    contaminant.factor[1] = std::pow(own / other, 1 / other);
    is_same = own == other;
  }
  if (is_same) throw_input_error("the contaminant must differ from the main family");
  return contaminant;
}

std::shared_ptr<const Criterion> make_lid(const Family& family, const Contaminant& contaminant,
                                          double q, double log_unit) {
  return std::make_shared<Lid>(Constants{family.info().size(), contaminant, q, log_unit});
}

}  // namespace skewfit
