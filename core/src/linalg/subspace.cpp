#include "linalg/subspace.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skewfit {

Subspace::Subspace(std::size_t size) : size_(size), free_(size) {
  std::iota(free_.begin(), free_.end(), 0);
}

void Subspace::add_constraint(std::size_t variable) { std::erase(free_, variable); }

void Subspace::add_constraint(const SparseVector& coefficients) {
  if (free_.empty()) return;
  Vector weights(size_);
  for (const auto& [variable, weight] : coefficients) weights[variable] += weight;
  apply_substitutions(weights);

  const std::size_t pivot =
      std::ranges::max(free_, {}, [&](std::size_t i) { return std::abs(weights[i]); });
  if (std::abs(weights[pivot]) < 1e-12) return;
  add_constraint(pivot);
  Substitution substitution{pivot, {}};
  for (const std::size_t i : free_) {
    if (weights[i] != 0) substitution.combination.emplace_back(i, -weights[i] / weights[pivot]);
  }
  if (!substitution.combination.empty()) substitutions_.push_back(std::move(substitution));
}

void Subspace::apply_substitutions(MutableSpan gradient) const {
  for (const Substitution& substitution : substitutions_) {
    for (const auto& [i, weight] : substitution.combination)
      gradient[i] += weight * gradient[substitution.variable];
  }
}

Vector Subspace::restrict(Vector gradient) const {
  apply_substitutions(gradient);
  for (std::size_t i = 0; i < free_.size(); ++i) gradient[i] = gradient[free_[i]];
  gradient.resize(free_.size());
  return gradient;
}

Matrix Subspace::restrict(Matrix hessian) const {
  if (free_.size() == size_) return hessian;
  for (int side = 0; side < 2 && !substitutions_.empty(); ++side) {
    for (std::size_t i = 0; i < size_; ++i) apply_substitutions(hessian.row(i));
    hessian = transpose(hessian);
  }
  Matrix restricted(free_.size(), free_.size());
  for (std::size_t i = 0; i < free_.size(); ++i) {
    for (std::size_t j = 0; j < free_.size(); ++j) restricted(i, j) = hessian(free_[i], free_[j]);
  }
  return restricted;
}

Vector Subspace::extend(ConstSpan direction) const {
  Vector extended(size_);
  for (std::size_t i = 0; i < free_.size(); ++i) extended[free_[i]] = direction[i];
  for (auto substitution = substitutions_.rbegin(); substitution != substitutions_.rend();
       ++substitution) {
    extended[substitution->variable] = evaluate(substitution->combination, extended);
  }
  return extended;
}

Matrix Subspace::extend(const Matrix& covariance) const {
  if (free_.size() == size_) return covariance;
  const auto extend_rows = [&](const Matrix& m) {
    Matrix extended_rows(m.rows(), size_);
    for (std::size_t i = 0; i < m.rows(); ++i) {
      std::ranges::copy(extend(m.row(i)), extended_rows.row(i).begin());
    }
    return extended_rows;
  };
  return extend_rows(transpose(extend_rows(covariance)));
}

}  // namespace skewfit
