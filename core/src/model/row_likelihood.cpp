#include "model/row_likelihood.hpp"

#include <algorithm>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

bool needs_tails(double low, double high) {
  return low != high && !(low == -infinity && high == infinity);
}

// Estimates how many rows need tail probabilities, which decides whether to tabulate them.
std::size_t estimate_interval_row_count(const RowIntervals& intervals) {
  const std::size_t stride = intervals.low.size() / tile_rows + 1;
  std::size_t rows = 0;
  for (std::size_t i = 0; i < intervals.low.size(); i += stride) {
    if (needs_tails(intervals.low[i], intervals.high[i])) rows += stride;
  }
  return rows;
}

}  // namespace

// The rows of a tile that have an interval, packed together. A run of rows with the same interval
// and the same distribution, as under one deductible, shares an entry.
struct RowLikelihood::Batch {
  static constexpr std::size_t no_entry = tile_rows;

  Batch(const RowLikelihood& owner, const RowIntervals& intervals, RowRange rows,
        const ParameterPointers& from) {
    const bool has_constant_parameters =
        std::ranges::all_of(from, [](const double* s) { return s == nullptr; });
    const double factor = 1 / owner.units_.unit;
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double a = (intervals.low[rows.first + i] - owner.units_.origin) * factor;
      const double b = (intervals.high[rows.first + i] - owner.units_.origin) * factor;
      entry[i] = no_entry;
      if (!needs_tails(a, b)) continue;
      if (!has_constant_parameters || size == 0 || a != low[size - 1] || b != high[size - 1]) {
        low[size] = a;
        high[size] = b;
        for (std::size_t k = 0; k < from.size(); ++k) {
          if (from[k] != nullptr) parameters[k][size] = from[k][i];
        }
        ++size;
      }
      entry[i] = size - 1;
    }
    for (std::size_t k = 0; k < from.size(); ++k) {
      if (from[k] != nullptr) slots[k] = parameters[k].data();
    }
  }

  // A censored row's probability replaces its density, and a truncation's is taken from it.
  void merge(const TileBuffer& part, bool is_truncation, MutableSpan out) const {
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (entry[i] != no_entry) out[i] = is_truncation ? out[i] - part[entry[i]] : part[entry[i]];
    }
  }

  TileBuffer low;
  TileBuffer high;
  std::array<TileBuffer, max_parameter_count> parameters;
  ParameterPointers slots{};
  std::array<std::size_t, tile_rows> entry;
  std::size_t size = 0;
};

RowLikelihood::RowLikelihood(const Family& family, const KernelPlan& plan, const Response& response,
                             Units units, std::unique_ptr<RowCriterion> criterion)
    : response_(response),
      units_(units),
      plan_(plan),
      parameters_(family.info().size()),
      kernel_(family.make_kernel(plan)),
      criterion_(std::move(criterion)) {
  if (response.is_complete()) return;
  KernelPlan for_tails = plan;
  for_tails.row_count = estimate_interval_row_count(response.censoring) +
                        estimate_interval_row_count(response.truncation);
  intervals_.emplace(family, for_tails);
}

ConstSpan RowLikelihood::load_working_response(RowRange rows, TileBuffer& storage) const {
  if (units_.origin == 0 && units_.unit == 1) return rows.slice(response_.y);
  arrays::standardise(rows.slice(response_.y), units_.origin, 1 / units_.unit,
                      storage.first(rows.count));
  return storage.first(rows.count);
}

template <class Visit>
void RowLikelihood::for_each_interval_part(RowRange rows, const ParameterPointers& slots,
                                           const Visit& visit) const {
  for (const RowIntervals* part : {&response_.censoring, &response_.truncation}) {
    if (part->empty()) continue;
    const Batch batch(*this, *part, rows, slots);
    if (batch.size > 0) visit(*intervals_, batch, part == &response_.truncation);
  }
}

void RowLikelihood::compute_values(RowRange rows, const ParameterPointers& slots,
                                   MutableSpan out) const {
  TileBuffer storage;
  const ConstSpan y = load_working_response(rows, storage);
  kernel_->log_density(y, slots, out);
  if (criterion_) criterion_->transform_terms(y, slots, out, nullptr);
  for_each_interval_part(rows, slots, [&](const auto& kernel, const Batch& batch, bool truncates) {
    kernel.log_probability(batch.low.first(batch.size), batch.high.first(batch.size), batch.slots,
                           storage.first(batch.size));
    batch.merge(storage, truncates, out);
  });
}

void RowLikelihood::compute_derivatives(RowRange rows, const ParameterPointers& slots,
                                        Tile& out) const {
  TileBuffer storage;
  const ConstSpan y = load_working_response(rows, storage);
  kernel_->compute_derivatives(y, slots, out);
  if (criterion_) criterion_->transform_terms(y, slots, out.value.first(rows.count), &out);
  for_each_interval_part(rows, slots, [&](const auto& kernel, const Batch& batch, bool truncates) {
    Tile part;
    kernel.compute_derivatives(batch.low.first(batch.size), batch.high.first(batch.size),
                               batch.slots, part);
    batch.merge(part.value, truncates, out.value.first(rows.count));
    for (std::size_t j = 0; j < parameters_; ++j) {
      if (plan_.fixed_mask[j]) continue;
      batch.merge(part.gradient[j], truncates, out.gradient[j].first(rows.count));
      for (std::size_t k = 0; k <= j; ++k) {
        if (plan_.fixed_mask[k]) continue;
        const std::size_t pair = packed_index(j, k);
        batch.merge(part.hessian[pair], truncates, out.hessian[pair].first(rows.count));
      }
    }
  });
}

}  // namespace skewfit
