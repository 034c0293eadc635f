#include "criterion/lq.hpp"

#include <cmath>

#include "criterion/power_integral.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The ratio of a row's mean to the typical response beyond which one of the two is lost in the
// rounding error of the other. Only an extreme predictor value gives such a mean.
constexpr double max_mean_ratio = 1 / epsilon;

struct Constants {
  const FamilyInfo& info;
  double h;
  double log_unit;
};

void clear_derivatives(std::size_t row, Tile& tile) {
  for (TileBuffer& strip : tile.gradient) strip[row] = 0;
  for (TileBuffer& strip : tile.hessian) strip[row] = 0;
}

class LqRows final : public RowCriterion {
 public:
  LqRows(const KernelPlan& plan, const Constants& constants, std::unique_ptr<RowCriterion> centring)
      : plan_(plan), constants_(constants), centring_(std::move(centring)) {}

  void transform_terms(ConstSpan y, const ParameterPointers& slots, MutableSpan value,
                       Tile* tile) const override {
    const auto& [info, h, log_unit] = constants_;
    if (info.equivariance == Equivariance::mean_dispersion) {
      // The mass of an atom does not depend on the unit. At power >= 2 there is no atom: NaN
      // rejects the point instead of giving the zeros weight 0.
      const double shift = plan_.shared[2] < 2 ? log_unit : not_a_number;
      for (std::size_t i = 0; i < y.size(); ++i) value[i] -= y[i] == 0 ? shift : 0;
    }
    const bool in_logs =
        centring_ && uses_log_response(info, plan_.is_varying(get_scale_parameter(info)));
    if (in_logs) add_log_jacobian(y, value);
    arrays::standardise(value, in_logs ? 0 : -log_unit, h, value);
    arrays::exp(value, value);
    if (tile != nullptr) exponentiate_derivatives(plan_, info.size(), h, value, *tile);
    arrays::standardise(value, 1, 1 / h, value);
    if (!centring_) return;
    centring_->transform_terms(y, slots, value, tile);
    if (info.equivariance == Equivariance::mean_dispersion && plan_.is_varying(0)) {
      reject_leverage_points(y, {slots[0], y.size()}, value, tile);
    }
  }

 private:
  // The centring term depends on the mean but not on y, and diverges as the mean tends to 0 with a
  // power near or above 2. So a row with an extreme mean gets a constant term, as under a Mallows
  // weight of 0: that of a certain zero if it is one, and otherwise that of a density of 0.
  void reject_leverage_points(ConstSpan y, ConstSpan means, MutableSpan value, Tile* tile) const {
    const double min_mean = std::exp(constants_.log_unit) / max_mean_ratio;
    const double max_mean = std::exp(constants_.log_unit) * max_mean_ratio;
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (means[i] >= min_mean && means[i] <= max_mean) continue;
      const bool is_certain_zero = y[i] == 0 && means[i] < min_mean;
      value[i] = -1 / (is_certain_zero ? 1 + constants_.h : constants_.h);
      if (tile != nullptr) clear_derivatives(i, *tile);
    }
  }

  KernelPlan plan_;
  Constants constants_;
  std::unique_ptr<RowCriterion> centring_;
};

class Lq final : public Criterion {
 public:
  Lq(const Family& family, double q, bool centred, double log_unit)
      : constants_{family.info(), 1 - q, log_unit},
        centring_(centred ? make_centring(family, 1 - q, log_unit) : nullptr) {}

  std::unique_ptr<RowCriterion> make_row_criterion(const KernelPlan& plan) const override {
    auto centring = centring_ ? centring_->make_row_criterion(plan) : nullptr;
    if (centring_ && !centring) return nullptr;
    return std::make_unique<LqRows>(plan, constants_, std::move(centring));
  }

 private:
  Constants constants_;
  std::unique_ptr<Criterion> centring_;
};

}  // namespace

void add_log_jacobian(ConstSpan y, MutableSpan log_density) {
  TileBuffer logs;
  arrays::log(y, logs.first(y.size()));
  arrays::add_multiple(1, logs.first(y.size()), log_density);
}

void exponentiate_derivatives(const KernelPlan& plan, std::size_t parameters, double rate,
                              ConstSpan weight, Tile& tile) {
  const std::size_t rows = weight.size();
  for (std::size_t i = arrays::finite_range(weight).low > 0 ? rows : 0; i < rows; ++i) {
    if (weight[i] == 0) clear_derivatives(i, tile);
  }
  // Multiply by the weight first, since the square of an outlier's score may overflow.
  TileBuffer storage;
  const MutableSpan product = storage.first(rows);
  for_each_free_pair(plan, parameters, [&](std::size_t j, std::size_t k) {
    const MutableSpan entry = tile.hessian[packed_index(j, k)].first(rows);
    arrays::multiply(weight, tile.gradient[j].first(rows), product);
    arrays::multiply(product, tile.gradient[k].first(rows), product);
    arrays::multiply(weight, entry, entry);
    arrays::add_multiple(rate, product, entry);
  });
  for (std::size_t j = 0; j < parameters; ++j) {
    const MutableSpan slope = tile.gradient[j].first(rows);
    if (!plan.fixed_mask[j]) arrays::multiply(weight, slope, slope);
  }
}

std::shared_ptr<const Criterion> make_lq(const Family& family, double q, bool centred,
                                         double log_unit) {
  return std::make_shared<Lq>(family, q, centred, log_unit);
}

}  // namespace skewfit
