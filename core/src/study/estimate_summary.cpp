#include "study/estimate_summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/wald.hpp"
#include "study/table_builder.hpp"

namespace skewfit {
namespace {

constexpr std::array cell_kinds{"estimate:", "std_error:", "covered:", "boundary:"};

Vector drop_missing_values(const Column& column) {
  Vector known;
  std::ranges::copy_if(column.values(), std::back_inserter(known),
                       [](double x) { return !std::isnan(x); });
  return known;
}

double compute_sample_mean(const Vector& x) {
  return std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
}

double compute_mean_square(double centre, Vector x) {
  for (double& value : x) value = square(value - centre);
  return compute_sample_mean(x);
}

double compute_sample_median(Vector x) {
  if (x.empty()) return not_a_number;
  std::ranges::sort(x);
  return (x[(x.size() - 1) / 2] + x[x.size() / 2]) / 2;
}

}  // namespace

std::vector<std::string> list_record_columns(std::span<const Target> targets) {
  std::vector<std::string> columns{"usable", "boundary"};
  for (const Target& target : targets) {
    for (const char* kind : cell_kinds) columns.push_back(kind + target.name);
  }
  return columns;
}

void record_fit(const Fit* fit, std::span<const Target> targets, double level, MutableSpan row) {
  row[0] = fit != nullptr ? 1 : 0;
  row[1] = fit != nullptr && fit->status == Status::boundary ? 1 : 0;
  if (fit == nullptr) return;
  // The targets are among the estimates, in the same order.
  auto estimate = fit->estimates.begin();
  for (std::size_t j = 0; j < targets.size(); ++j) {
    while (estimate->name != targets[j].name) ++estimate;
    const MutableSpan cells = row.subspan(2 + j * cell_kinds.size());
    const Interval interval = compute_wald_interval(*estimate, level);
    cells[0] = estimate->value;
    cells[1] = estimate->std_error;
    if (!std::isnan(interval.low) && !std::isnan(targets[j].truth)) {
      cells[2] = interval.contains(targets[j].truth) ? 1 : 0;
    }
    cells[3] = estimate->kind == Estimate::Kind::boundary ? 1 : 0;
  }
}

void summarise_records(std::span<const Target> targets, Study& study) {
  const auto known = [&](const std::string& name) {
    return drop_missing_values(study.replicates[name]);
  };
  TableBuilder rows;
  for (const Target& target : targets) {
    const Vector estimates = known("estimate:" + target.name);
    const auto count = static_cast<double>(estimates.size());
    const double mean = compute_sample_mean(estimates);
    const double variance =
        std::isinf(mean) ? infinity : compute_mean_square(mean, estimates) * count / (count - 1);
    rows.add_row()
        .set("name", target.name)
        .set("truth", target.truth)
        .set("mean", mean)
        .set("median", compute_sample_median(estimates))
        .set("bias", mean - target.truth)
        .set("bias_std_error", std::sqrt(variance / count))
        .set("variance", variance)
        .set("mse", compute_mean_square(target.truth, estimates))
        .set("cramer_rao", target.cramer_rao)
        .set("coverage", compute_sample_mean(known("covered:" + target.name)))
        .set("intervals", static_cast<double>(known("std_error:" + target.name).size()) / count)
        .set("boundary", compute_sample_mean(known("boundary:" + target.name)));
  }
  study.table = rows.build_table();
  study.values.emplace_back("boundary_share", compute_sample_mean(known("boundary")));
  study.values.emplace_back("unusable_share", 1 - compute_sample_mean(known("usable")));
}

}  // namespace skewfit
