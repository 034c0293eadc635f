#include "study/cramer_rao.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "skewfit/error.hpp"
#include "study/candidate.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_estimate_count = 100;
constexpr std::size_t max_shape_count = 5000;

// The parameters of the distribution on each row.
class RowParameters {
 public:
  explicit RowParameters(const Distribution& distributions)
      : columns_(distributions.parameters()) {}

  double at(std::size_t row, std::size_t parameter) const {
    const Array<double>& column = columns_[parameter].second;
    return column[column.size() == 1 ? 0 : row];
  }

 private:
  std::vector<std::pair<std::string, Array<double>>> columns_;
};

// The distributions at the two points of a central difference in one estimate.
struct CentralDifference {
  RowParameters below;
  RowParameters above;
  double width;

  double compute_derivative(std::size_t row, std::size_t parameter) const {
    const double from = below.at(row, parameter);
    const double to = above.at(row, parameter);
    return from == to ? 0 : (to - from) / width;
  }
};

CentralDifference make_central_difference(
    std::size_t j, const ParameterEstimate& estimate, Vector values,
    const std::function<Distribution(ConstSpan)>& make_distributions) {
  const double size = std::max(std::abs(estimate.value), std::fmax(estimate.std_error, 1e-3));
  const double step = 1e-6 * (estimate.link == Link::log ? estimate.value : size);
  values[j] = estimate.value - step;
  const RowParameters below(make_distributions(values));
  values[j] = estimate.value + step;
  return {below, RowParameters(make_distributions(values)), 2 * step};
}

// Adds J' I J. Zeros of J are skipped, since a parameter that is held may have no information.
void add_row_information(const Matrix& jacobian, const Matrix& information, Matrix& total) {
  for (std::size_t a = 0; a < total.rows(); ++a) {
    for (std::size_t k = 0; k < information.rows(); ++k) {
      for (std::size_t b = 0; jacobian(a, k) != 0 && b < total.rows(); ++b) {
        for (std::size_t l = 0; l < information.rows(); ++l) {
          if (jacobian(b, l) == 0) continue;
          total(a, b) += jacobian(a, k) * information(k, l) * jacobian(b, l);
        }
      }
    }
  }
}

std::optional<Matrix> compute_total_information(const Distribution& distributions, std::size_t rows,
                                                std::span<const CentralDifference> differences) {
  ScalarDistribution distribution = ScalarDistribution::from_first_row(distributions);
  const FamilyInfo& info = distribution.family->info();
  const RowParameters points(distributions);
  std::map<ParameterVector, Matrix> known;
  Matrix total(differences.size(), differences.size());
  Matrix jacobian(differences.size(), info.size());
  for (std::size_t row = 0; row < distributions.size(); ++row) {
    for (std::size_t k = 0; k < info.size(); ++k) {
      distribution.point[k] = points.at(row, k);
      // Rows of a location-scale family share the information of the standard distribution.
      const bool is_standardised = info.equivariance == Equivariance::location_scale && k < 2;
      if (is_standardised) distribution.point[k] = static_cast<double>(k);
      for (std::size_t j = 0; j < differences.size(); ++j) {
        jacobian(j, k) =
            differences[j].compute_derivative(row, k) / (is_standardised ? points.at(row, 1) : 1);
      }
    }
    const auto [entry, is_new] = known.try_emplace(distribution.point);
    if (known.size() > max_shape_count) return std::nullopt;
    if (is_new) entry->second = distribution.to_distribution().information();
    add_row_information(jacobian, entry->second, total);
  }
  for (double& entry : total.entries()) {
    if (!std::isfinite(entry)) return std::nullopt;
    entry *= static_cast<double>(rows) / static_cast<double>(distributions.size());
  }
  return total;
}

}  // namespace

Vector compute_cramer_rao_bounds(std::span<const ParameterEstimate> truth, std::size_t rows,
                                 const std::function<Distribution(ConstSpan)>& make_distributions) {
  Vector bounds(truth.size(), not_a_number);
  Vector values;
  std::vector<std::size_t> free;
  for (const ParameterEstimate& estimate : truth) {
    if (estimate.kind == Estimate::Kind::free) free.push_back(values.size());
    values.push_back(estimate.value);
  }
  if (free.empty() || free.size() > max_estimate_count) return bounds;

  std::vector<CentralDifference> differences;
  try {
    for (const std::size_t j : free) {
      differences.push_back(make_central_difference(j, truth[j], values, make_distributions));
    }
  } catch (const InputError&) {
    return bounds;  // the truth is on a boundary, where the bound does not hold
  }
  const std::optional<Matrix> information =
      compute_total_information(make_distributions(values), rows, differences);
  if (!information) return bounds;
  const ModifiedCholeskySolver solver(*information);
  if (!solver.is_definite()) return bounds;
  const Matrix inverse = solver.compute_inverse();
  for (std::size_t j = 0; j < free.size(); ++j) bounds[free[j]] = inverse(j, j);
  return bounds;
}

}  // namespace skewfit
