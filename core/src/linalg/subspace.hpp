#pragma once

#include <cstddef>
#include <vector>

#include "linalg/linear_algebra.hpp"

namespace skewfit {

/// The null space of a set of linear constraints, spanned by the columns of a matrix Z.
///
/// Each constraint eliminates one variable by substitution, and the others remain as coordinates.
/// So Z is never formed, and fixing a single variable only deletes its row and column.
class Subspace {
 public:
  explicit Subspace(std::size_t size);

  void add_constraint(std::size_t variable);
  /// Does nothing if the constraint is linearly dependent on the earlier ones.
  void add_constraint(const SparseVector& coefficients);

  std::size_t get_dimension() const { return free_.size(); }

  /// Z'g
  Vector restrict(Vector gradient) const;
  /// Z'HZ
  Matrix restrict(Matrix hessian) const;
  /// Z d
  Vector extend(ConstSpan direction) const;
  /// Z V Z'
  Matrix extend(const Matrix& covariance) const;

 private:
  struct Substitution {
    std::size_t variable;
    SparseVector combination;
  };

  void apply_substitutions(MutableSpan gradient) const;

  std::size_t size_;
  std::vector<std::size_t> free_;
  std::vector<Substitution> substitutions_;  // in creation order; each uses variables then free
};

}  // namespace skewfit
