#pragma once

#include <memory>
#include <vector>

#include "model/row_scores.hpp"
#include "models/ar_garch/recursion.hpp"
#include "models/series/innovation.hpp"
#include "optimize/objective.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// Where each kind of variable starts: the columns' coefficients, then phi, omega, arch, gjr,
/// garch, and the shapes in their coordinates.
struct GarchOffsets {
  GarchOffsets(std::size_t columns, const Lags& lags, const FamilyInfo& family);

  std::size_t phi;
  std::size_t omega;
  std::size_t arch;
  std::size_t gjr;
  std::size_t garch;
  std::size_t shapes;
  std::size_t size;

  std::size_t get_shape_index(std::size_t parameter) const {
    return shapes + parameter - first_shape;
  }
};

/// The log-likelihood of the model in recursion.hpp, given its first `lags.ar` rows.
///
/// Derivatives take three passes. The first carries those of e and h forward. The second joins them
/// to those of the density, a tile at a time. The third runs the variance's recursion backward,
/// which gives the sum of dl/dh times the Hessian of h without that Hessian on any row.
class GarchLikelihood final : public Objective {
 public:
  GarchLikelihood(const Family& family, const Lags& lags, Vector y, std::vector<Vector> columns,
                  std::bitset<max_parameter_count> free_shapes, Execution execution);

  const Family& family() const { return *family_; }
  const GarchOffsets& get_offsets() const { return offsets_; }
  std::size_t get_row_count() const { return errors_.size(); }
  ParameterVector get_shapes(ConstSpan x) const;

  /// See KernelPlan::smoothing.
  void set_smoothing(double smoothing) { smoothing_ = smoothing; }

  double compute_value(ConstSpan x) override;
  void compute_derivatives(ConstSpan x, Derivatives& local) override;
  RowScores compute_row_scores(ConstSpan x);

  /// These describe the last point that was evaluated.
  ConstSpan get_innovations() const { return errors_; }
  ConstSpan get_variances() const { return drivers_.variances.get_lagged(0); }
  double get_min_log_density() const { return min_log_density_; }

 private:
  struct Standardised;
  struct Chain;

  VarianceRule make_variance_rule(ConstSpan x) const { return {lags_, x.subspan(offsets_.omega)}; }
  bool prepare(ConstSpan x, bool derivatives);
  void load(std::size_t first, Standardised& tile) const;
  void run_forward_pass(ConstSpan x);
  void accumulate_rows(Derivatives& local, RowScores* scores);
  void apply_chain_rule(const Standardised& at, Tile& density, Chain& chain,
                        Derivatives& local) const;
  void add_tile(std::size_t first, std::size_t count, const Chain& chain, Derivatives& local) const;
  void run_adjoint_pass(ConstSpan x, Matrix& curvature);
  void add_mean_curvature(const VarianceRule& at, Matrix& curvature);
  ConstSpan get_variance_derivative(std::size_t variable, std::size_t lag = 0) const;
  ConstSpan get_lagged_regressor(const VarianceDrivers& of, std::size_t coefficient) const;

  const Family* family_;
  Lags lags_;
  GarchOffsets offsets_;
  Vector y_;
  std::vector<Vector> columns_;
  std::bitset<max_parameter_count> free_shapes_;
  Execution execution_;
  double smoothing_ = 0;

  std::unique_ptr<Kernel> kernel_;
  Standardisation standard_;
  Vector residuals_;  // u
  Vector errors_;     // e
  VarianceDrivers drivers_;
  double min_log_density_ = 0;

  std::vector<Vector> error_slopes_;           // de / d(each variable of the mean)
  std::vector<VarianceDrivers> mean_slopes_;   // the same for the drivers
  std::vector<PaddedSeries> variance_slopes_;  // dh / d(each coefficient of the variance)
  Vector error_weights_;                       // dl / de
  PaddedSeries adjoint_;                       // dl / dh, and then the total effect of each h
};

}  // namespace skewfit
