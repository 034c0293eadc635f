#pragma once

#include <array>
#include <optional>

#include "fit/preliminary_fit.hpp"
#include "fit/regression_problem.hpp"
#include "model/regression.hpp"

namespace skewfit {

/// Maps the reported parameters of a regression to scaled variables, which are of order 1 for any
/// units of the data, and back.
class ParameterMap {
 public:
  using PreliminaryFitter = PreliminaryFit(const RegressionProblem&, const std::optional<Basis>&);

  explicit ParameterMap(const RegressionProblem& problem,
                        PreliminaryFitter& fitter = skewfit::compute_preliminary_fit);

  const RegressionProblem& get_problem() const { return problem_; }
  const FamilyInfo& info() const { return problem_.family->info(); }
  const Regression& get_model() const { return *model_; }
  const PreliminaryFit& get_preliminary_fit() const { return preliminary_fit_; }
  /// Set for a parameter with a design.
  const std::optional<Basis>& get_basis(std::size_t parameter) const { return bases_[parameter]; }

  /// The affine map from a parameter's working linear predictor to data units. That of a dispersion
  /// also changes by `get_dispersion_power_slope()` per unit of the power.
  Units get_units(std::size_t parameter) const { return units_[parameter]; }
  double get_dispersion_power_slope() const { return dispersion_power_slope_; }

  /// Settings whose mask has the parameters that the user fixed.
  EvaluationSettings get_settings() const { return settings_; }
  /// The fixed parameters at their values, and every other variable at 0.
  Vector make_initial_point() const;

  /// True if the primary predictor can interpolate a quarter of the rows, so that low peak powers
  /// and heavy tails give degenerate fits.
  bool can_fit_many_rows() const;

  /// The direction in the variables that adds 1 to a parameter's linear predictor. Empty if there
  /// is none.
  SparseVector get_intercept_direction(std::size_t parameter) const;
  /// Adds `amount` to a free parameter's index on every row, as nearly as its design allows.
  void shift_predictor(std::size_t parameter, double amount, Vector& x) const;

 private:
  Units choose_residual_units(PreliminaryFitter& fitter);
  Units choose_mean_units();

  RegressionProblem problem_;
  std::array<std::optional<Basis>, max_parameter_count> bases_;
  std::array<Units, max_parameter_count> units_;
  double dispersion_power_slope_ = 0;
  EvaluationSettings settings_;
  PreliminaryFit preliminary_fit_;
  std::optional<Regression> model_;
};

}  // namespace skewfit
