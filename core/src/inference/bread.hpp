#pragma once

#include <vector>

#include "inference/covariance.hpp"
#include "inference/information_inverse.hpp"
#include "inference/meat.hpp"

namespace skewfit {

/// A factorised bread A, which turns a meat B into the covariance A^-1 B A^-1.
///
/// Results are `Meat`s in absorbed coordinates: the dense-block variables and, for each level of
/// the diagonal block, its own part u = level + multipliers . dense. They are linear in B, so they
/// can be added.
class Bread {
 public:
  /// `pinned` are functions of the dense block that have no variance.
  Bread(const BlockArrowheadMatrix& bread, const std::vector<SparseVector>& pinned);

  const SchurComplement& get_schur_complement() const { return schur_; }

  /// A^-1.
  Meat get_inverse() const;
  /// A^-1 B A^-1 for B = `score_products`.
  Meat compute_sandwich(const BlockArrowheadMatrix& score_products) const;
  /// The same for dependent rows. `all_pairs` asks for the covariances between levels too.
  Meat compute_sandwich(RowScores scores, const std::vector<Dependence>& dependence,
                        bool all_pairs) const;
  /// Row i is A^-1 slopes[i]. Its product with a score is that score's influence on the estimate.
  Matrix compute_directions(std::span<const SparseVector> slopes) const;

  /// The covariance of the estimates that have the given derivatives in the variables.
  Covariance to_covariance(Meat absorbed, const std::vector<SparseVector>& slopes) const;

 private:
  SchurComplement schur_;
  InformationInverse inverse_;
};

}  // namespace skewfit
