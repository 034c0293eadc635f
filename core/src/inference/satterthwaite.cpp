#include "inference/satterthwaite.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/linear_algebra.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// With more groups than this, the bound differs from the exact sum only for contrasts whose degrees
// of freedom are too many to matter, or that rest on a rare level, where it is nearly attained.
constexpr double max_exact_group_count = 1000;
// The multiplications that the exact sum may take: about 50 ms.
constexpr double max_exact_work = 2e8;
// The work is counted for at least this many groups, which limits the memory to 25 MB.
constexpr double min_counted_groups = 64;

double get_multiplicity(ConstSpan multiplicities, std::size_t group) {
  return multiplicities.empty() ? 1 : multiplicities[group];
}

// tr(M^2) + tr(M)^2: the total variance of a Wishart(1, M) matrix's entries.
double compute_wishart_variance(ConstSpan entries, std::size_t size) {
  double trace = 0;
  for (std::size_t s = 0; s < size; ++s) trace += entries[s * size + s];
  return arrays::dot(entries, entries) + square(trace);
}

}  // namespace

SatterthwaiteSettings choose_satterthwaite_settings(std::size_t contrast_count, bool is_joint,
                                                    double group_count, std::size_t column_count) {
  SatterthwaiteSettings settings{contrast_count, is_joint};
  const double work = std::max(group_count, min_counted_groups) *
                      static_cast<double>(settings.get_set_count()) *
                      square(static_cast<double>(settings.get_set_size() * column_count));
  if (group_count <= max_exact_group_count && work <= max_exact_work) {
    settings.loading_count = column_count;
  }
  return settings;
}

GroupTerms::GroupTerms(const SatterthwaiteSettings& settings, std::size_t group_count)
    : variances(settings.contrast_count, group_count),
      estimable_variances(variances),
      squared_norms(variances),
      loadings(group_count, settings.contrast_count * settings.loading_count),
      inner_products(group_count, settings.is_exact() && settings.is_joint
                                      ? settings.contrast_count * settings.contrast_count
                                      : 0) {}

SatterthwaiteSums::SatterthwaiteSums(const SatterthwaiteSettings& settings)
    : settings_(settings),
      variances_(settings.contrast_count),
      squared_errors_(settings.get_set_count()),
      loading_products_(settings.contrast_count * settings.loading_count,
                        settings.get_set_size() * settings.loading_count) {}

void SatterthwaiteSums::add(const GroupTerms& terms, ConstSpan multiplicities) {
  for (std::size_t s = 0; s < variances_.size(); ++s) {
    const ConstSpan own = terms.variances.row(s);
    variances_[s] += multiplicities.empty() ? arrays::sum(own) : arrays::dot(own, multiplicities);
  }
  if (!settings_.is_exact()) return add_bound(terms, multiplicities);
  for (std::size_t set = 0; set < squared_errors_.size(); ++set) {
    add_exact(terms, multiplicities, set);
  }
}

void SatterthwaiteSums::add_bound(const GroupTerms& terms, ConstSpan multiplicities) {
  const std::size_t set_size = settings_.get_set_size();
  Vector estimable(terms.variances.columns());
  Vector norms(estimable.size());
  for (std::size_t set = 0; set < squared_errors_.size(); ++set) {
    std::ranges::fill(estimable, 0);
    std::ranges::fill(norms, 0);
    for (std::size_t s = set * set_size; s < (set + 1) * set_size; ++s) {
      arrays::add_multiple(1, terms.estimable_variances.row(s), estimable);
      arrays::add_multiple(1, terms.squared_norms.row(s), norms);
    }
    if (!multiplicities.empty()) arrays::multiply(norms, multiplicities, norms);
    squared_errors_[set] += 2 * arrays::dot(estimable, norms);
  }
}

// loading_products_ covers every pair of groups as if Omega(g, h) = -b_g' b_h. This adds the
// difference that the true Omega(g, g) makes.
void SatterthwaiteSums::add_exact(const GroupTerms& terms, ConstSpan multiplicities,
                                  std::size_t set) {
  const std::size_t size = settings_.get_set_size();
  const std::size_t length = settings_.loading_count;
  const std::size_t width = size * length;
  Matrix loadings(terms.loadings.rows(), width);
  Vector fitted(size * size);
  Vector omega(size * size);
  for (std::size_t g = 0; g < loadings.rows(); ++g) {
    const ConstSpan own = terms.loadings.row(g).subspan(set * width, width);
    for (std::size_t s = 0; s < size; ++s) {
      for (std::size_t t = 0; t < size; ++t) {
        const std::size_t entry = s * size + t;
        fitted[entry] =
            arrays::dot(own.subspan(s * length, length), own.subspan(t * length, length));
        omega[entry] =
            (settings_.is_joint ? terms.inner_products(g, entry) : terms.squared_norms(set, g)) -
            fitted[entry];
      }
    }
    const double multiplicity = get_multiplicity(multiplicities, g);
    squared_errors_[set] += multiplicity * (compute_wishart_variance(omega, size) -
                                            compute_wishart_variance(fitted, size));
    arrays::standardise(own, 0, std::sqrt(multiplicity), loadings.row(g));
  }
  arrays::add_multiple(1, cross_product(loadings, loadings).entries(),
                       loading_products_.entries().subspan(set * width * width, width * width));
}

// A mean of df Wishart(1, I) matrices of size q has the total variance q (q + 1) / df.
Vector SatterthwaiteSums::compute_df() const {
  const std::size_t size = settings_.get_set_size();
  const std::size_t length = settings_.loading_count;
  const std::size_t width = size * length;
  Vector df(squared_errors_.size());
  for (std::size_t set = 0; set < df.size(); ++set) {
    double squared_error = squared_errors_[set];
    for (std::size_t i = 0; i < width; ++i) {
      for (std::size_t j = 0; j < width; ++j) {
        // The mirror image of entry (i, j) within its block for one pair of contrasts.
        const std::size_t mirror_row = i / length * length + j % length;
        const std::size_t mirror_column = j / length * length + i % length;
        const double entry = loading_products_(set * width + i, j);
        squared_error +=
            entry * (entry + loading_products_(set * width + mirror_row, mirror_column));
      }
    }
    const auto q = static_cast<double>(size);
    const double mean_variance = arrays::sum(ConstSpan(variances_).subspan(set * size, size)) / q;
    df[set] = squared_error > 0 ? q * (q + 1) * square(mean_variance) / squared_error : infinity;
  }
  return df;
}

}  // namespace skewfit
