#pragma once

#include <cstddef>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

// Degrees of freedom of a bias-reduced sandwich, by matching its variance under the working model:
// Bell and McCaffrey (2002) for one contrast, and the HTZ test of Tipton and Pustejovsky (2015) for
// several. A group is a cluster or an independent row.
//
// The variance of contrast s is estimated by the sum over groups g of (a_gs' r_g)^2, where r are
// the standardised residuals and a the adjusted influences. With b_gs the loadings of a_gs on the
// columns of the design, those terms have the covariances
//
//   Omega(gs, ht) = [g = h] a_gs' a_gt - b_gs' b_ht.
//
// The exact sum of their squares needs the products of the loadings. Where that is too costly, the
// bound tr(Omega^2) <= sum_g Omega(g, g) |a_g|^2 replaces it. The bound is attained in balanced
// designs, and otherwise errs towards fewer degrees of freedom by about the groups' leverage.

namespace skewfit {

struct SatterthwaiteSettings {
  std::size_t contrast_count = 0;
  /// If true there is one result, for contrasts that are orthonormal under the working model.
  bool is_joint = false;
  /// The number of loadings of one contrast. 0 selects the bound.
  std::size_t loading_count = 0;

  bool is_exact() const { return loading_count > 0; }
  std::size_t get_set_size() const { return is_joint ? contrast_count : 1; }
  std::size_t get_set_count() const { return is_joint ? 1 : contrast_count; }
};

/// Chooses the exact sum if it is cheap for `group_count` groups and `column_count` columns.
SatterthwaiteSettings choose_satterthwaite_settings(std::size_t contrast_count, bool is_joint,
                                                    double group_count, std::size_t column_count);

/// What some groups contribute, summed over the predictors.
struct GroupTerms {
  GroupTerms(const SatterthwaiteSettings& settings, std::size_t group_count);

  /// Entry (s, g): the working variance of contrast s that comes from group g; the part of it that
  /// the residuals can estimate, Omega(gs, gs); and |a_gs|^2.
  Matrix variances;
  Matrix estimable_variances;
  Matrix squared_norms;
  /// If exact, entry (g, s * loading_count + j) is loading j of b_gs.
  Matrix loadings;
  /// If exact and joint, entry (g, s * contrast_count + t) is a_gs' a_gt.
  Matrix inner_products;
};

/// Sums over groups. They add over threads and partitions.
class SatterthwaiteSums {
 public:
  explicit SatterthwaiteSums(const SatterthwaiteSettings& settings);

  /// `multiplicities` says how many identical groups each one stands for. Empty: 1.
  void add(const GroupTerms& terms, ConstSpan multiplicities);

  /// For each contrast, or for all jointly. Variance that the residuals cannot estimate counts as
  /// known, so the result may be infinite.
  Vector compute_df() const;

  /// Every sum, for addition and serialisation.
  std::vector<MutableSpan> list_fields() {
    return {variances_, squared_errors_, loading_products_.entries()};
  }

 private:
  void add_bound(const GroupTerms& terms, ConstSpan multiplicities);
  void add_exact(const GroupTerms& terms, ConstSpan multiplicities, std::size_t set);

  SatterthwaiteSettings settings_;
  Vector variances_;         // for each contrast
  Vector squared_errors_;    // for each set: the total variance of its covariance's entries
  Matrix loading_products_;  // for each set in turn, the sum of b b' over groups
};

}  // namespace skewfit
