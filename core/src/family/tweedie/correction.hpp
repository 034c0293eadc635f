#pragma once

#include <optional>

#include "family/tweedie/contour.hpp"
#include "family/tweedie/expansion_table.hpp"
#include "family/tweedie/series.hpp"

namespace skewfit::tweedie {

/// h(z): the log of the Tweedie density over its saddle-point approximation. For a given power it
/// depends on z alone, so one table serves every mean and dispersion.
class SaddlePointCorrection {
 public:
  explicit SaddlePointCorrection(double power);

  double power() const { return contour_.power(); }
  const Contour& contour() const { return contour_; }
  const std::optional<Series>& series() const { return series_; }
  const ExpansionTable& table() const { return table_; }

  /// True where the series is the method, and false where the contour is.
  bool uses_series(double z) const { return z > lowest_series_z_; }

  /// The logarithms of the series' n* = exp(-z) / b, and of the contour's N = exp(-z) / (p - 1).
  double log_peak(double z) const { return -z - log_b_; }
  double log_n(double z) const { return -z - log_p_minus_1_; }

 private:
  Expansion at(double z, DerivativeOrder order) const;

  double lowest_series_z_;
  double log_b_;
  double log_p_minus_1_;
  std::optional<Series> series_;
  Contour contour_;
  ExpansionTable table_;
};

}  // namespace skewfit::tweedie
