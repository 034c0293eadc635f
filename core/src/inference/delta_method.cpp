#include "inference/delta_method.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "inference/small_sample_correction.hpp"
#include "numeric/working_unit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t chunk_rows = 2048;
// Above this, the 97.5% quantile of Student's t is within 0.13% of the normal one.
constexpr double min_asymptotic_df = 1000;
// A level is rare if its df is below this fraction of the intercept's. Its variance can be near 0
// by chance, so that its estimated correlation with a prediction understates its contribution.
constexpr double rare_level_df_fraction = 0.25;

// One block's entry in the gradient of each row of a chunk, per unit of the covariance.
struct GradientEntry {
  std::vector<std::size_t> estimate;  // one for each row, or one for all
  Vector weight;
  double rare_level_df = 0;  // a level with a lower df is rare; 0 unless the block is a factor

  std::size_t at(std::size_t row) const { return estimate[estimate.size() == 1 ? 0 : row]; }
};

bool has_unknown_variance(const ParameterEstimate& estimate) {
  const bool is_treated_as_known =
      estimate.kind == Estimate::Kind::fixed || estimate.kind == Estimate::Kind::aliased ||
      (estimate.kind == Estimate::Kind::boundary && estimate.term.empty());
  return !is_treated_as_known && std::isnan(estimate.std_error);
}

GradientEntry make_gradient_entry(const DesignBlock& block, const Sensitivity& index,
                                  std::size_t first, std::size_t rows, const Fit& fit,
                                  const Covariance& covariance) {
  GradientEntry entry{std::vector<std::size_t>(block.codes.empty() ? 1 : rows), Vector(rows)};
  if (!block.codes.empty())
    entry.rare_level_df = rare_level_df_fraction * fit.estimates[index.first].df;
  for (std::size_t i = 0; i < rows; ++i) {
    const std::int32_t code = block.get_code(first + i);
    const std::size_t estimate = index.first + block.columns[std::max(code, 0)];
    if (i < entry.estimate.size()) entry.estimate[i] = estimate;
    const double scaled_value = block.get_value(first + i) * covariance.get_unit(estimate);
    const double weight = code < 0 ? 0 : index.slope[first + i] * scaled_value;
    entry.weight[i] =
        weight != 0 && has_unknown_variance(fit.estimates[estimate]) ? not_a_number : weight;
  }
  return entry;
}

std::vector<GradientEntry> collect_entries(const std::vector<Sensitivity>& sensitivities,
                                           std::size_t first_row, std::size_t row_count,
                                           const Fit& fit, const Covariance& covariance) {
  std::vector<GradientEntry> entries;
  for (const Sensitivity& index : sensitivities) {
    for (const DesignBlock& block : index.blocks) {
      if (block.columns.empty()) continue;
      entries.push_back(make_gradient_entry(block, index, first_row, row_count, fit, covariance));
    }
  }
  return entries;
}

// Divides the weights by a unit in which their squares are in range, and returns that unit.
double normalize_weights(std::vector<GradientEntry>& entries) {
  double magnitude = 0;
  for (const GradientEntry& entry : entries) {
    for (const double weight : entry.weight) magnitude = std::fmax(magnitude, std::abs(weight));
  }
  const double unit = choose_unit(magnitude);
  for (GradientEntry& entry : entries) arrays::standardise(entry.weight, 0, 1 / unit, entry.weight);
  return unit;
}

// sum += factor * covariance(a, b) * b.weight
void add_covariance_term(const GradientEntry& a, const GradientEntry& b, double factor,
                         const Covariance& covariance, MutableSpan sum) {
  if (a.estimate.size() == 1 && b.estimate.size() == 1) {
    return arrays::add_multiple(factor * covariance.get_scaled(a.at(0), b.at(0)), b.weight, sum);
  }
  for (std::size_t i = 0; i < sum.size(); ++i) {
    if (a.weight[i] == 0 || b.weight[i] == 0) continue;
    sum[i] += factor * covariance.get_scaled(a.at(i), b.at(i)) * b.weight[i];
  }
}

}  // namespace

Vector compute_delta_std_errors(const std::vector<Sensitivity>& sensitivities, std::size_t rows,
                                const Fit& fit, const Covariance& covariance,
                                const Execution& execution) {
  Vector errors(rows);
  parallel_for((rows + chunk_rows - 1) / chunk_rows, execution, [&](std::size_t chunk) {
    const std::size_t first = chunk * chunk_rows;
    const MutableSpan out = MutableSpan(errors).subspan(first, std::min(chunk_rows, rows - first));
    std::vector<GradientEntry> entries =
        collect_entries(sensitivities, first, out.size(), fit, covariance);
    const double unit = covariance.units.empty() ? 1 : normalize_weights(entries);
    for (std::size_t a = 0; a < entries.size(); ++a) {
      Vector sum(out.size());
      for (std::size_t b = 0; b <= a; ++b) {
        add_covariance_term(entries[a], entries[b], a == b ? 1 : 2, covariance, sum);
      }
      for (std::size_t i = 0; i < out.size(); ++i) out[i] += entries[a].weight[i] * sum[i];
    }
    for (double& variance : out) variance = std::sqrt(variance) * unit;
  });
  return errors;
}

Vector compute_delta_df(const std::vector<Sensitivity>& sensitivities, ConstSpan std_errors,
                        const Fit& fit, const Covariance& covariance, const Execution& execution) {
  const double median_df = compute_median_correction(fit).df;
  const auto has_low_df = [&](const ParameterEstimate& estimate) {
    return estimate.df < std::min(median_df, min_asymptotic_df);
  };
  Vector df(std_errors.size(), median_df);
  if (fit.corrections.empty() || std::ranges::none_of(fit.estimates, has_low_df)) return df;
  parallel_for((df.size() + chunk_rows - 1) / chunk_rows, execution, [&](std::size_t chunk) {
    const std::size_t first_row = chunk * chunk_rows;
    const std::size_t row_count = std::min(chunk_rows, df.size() - first_row);
    const std::vector<GradientEntry> entries =
        collect_entries(sensitivities, first_row, row_count, fit, covariance);
    for (const GradientEntry& entry : entries) {
      if (entry.estimate.size() == 1 && !has_low_df(fit.estimates[entry.at(0)])) continue;
      Vector covariances(row_count);
      for (const GradientEntry& other : entries)
        add_covariance_term(entry, other, 1, covariance, covariances);
      for (std::size_t i = 0; i < row_count; ++i) {
        const std::size_t index = entry.at(i);
        const double correlation = covariances[i] / std_errors[first_row + i] /
                                   std::sqrt(covariance.get_scaled(index, index));
        const bool is_rare_level =
            entry.weight[i] != 0 && fit.estimates[index].df < entry.rare_level_df;
        const double variance_fraction = is_rare_level ? 1 : std::min(square(correlation), 1.0);
        df[first_row + i] =
            std::fmin(df[first_row + i], fit.estimates[index].df / square(variance_fraction));
      }
    }
  });
  return df;
}

Vector compute_critical_values(ConstSpan df, double p, double se_multiplier) {
  Vector critical_values(df.size(), not_a_number);
  for (std::size_t i = 0; i < df.size(); ++i) {
    if (std::isnan(df[i])) continue;
    critical_values[i] =
        i > 0 && df[i] == df[i - 1]
            ? critical_values[i - 1]
            : SmallSampleCorrection{se_multiplier, df[i]}.compute_critical_value(p);
  }
  return critical_values;
}

}  // namespace skewfit
