#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "criterion/criterion.hpp"
#include "skewfit/criterion.hpp"

namespace skewfit {

/// The second density of a least informative distribution, and where its parameters come from.
struct Contaminant {
  const Family* family = nullptr;
  /// For each of its parameters, the main family's that it shares. Unset for a fixed one.
  std::array<std::optional<std::size_t>, max_parameter_count> shared_indices;
  /// The value of a fixed parameter, and the factor on a shared one.
  ParameterVector factor{};
};

/// An estimation criterion with its options, validated against the family.
struct EstimationMethod {
  enum class Kind { ml, lq, lid, huber };

  /// Throws InputError for options that conflict with each other or with the family. `fixed` is NaN
  /// for free parameters.
  static EstimationMethod parse(const CriterionOptions& options, const Family& family,
                                const ParameterVector& fixed);

  bool is_q_estimated() const { return kind == Kind::lq && std::isnan(q); }
  bool is_centred() const { return kind == Kind::lq && !raw; }
  /// True if the maximum of the criterion tends to something other than the true parameters.
  bool has_biased_maximum() const { return kind == Kind::lid || (raw && q < 1); }
  /// "centred Lq-likelihood"
  std::string get_title() const;

  Kind kind = Kind::ml;
  double q = not_a_number;
  bool raw = false;
  double tuning = not_a_number;
  Contaminant contaminant;
};

/// Constants of a criterion that depend on the whole sample.
struct Calibration {
  /// Densities are taken per exp(log_unit) of the response. That keeps the terms of order 1, and
  /// weighs a density against the mass of an atom.
  double log_unit = 0;
  /// 1 - coefficients / rows.
  double residual_df_fraction = 1;
};

/// Null for maximum likelihood. The method's q must be known.
std::shared_ptr<const Criterion> make_criterion(const Family& family,
                                                const EstimationMethod& method,
                                                const Calibration& calibration);

}  // namespace skewfit
