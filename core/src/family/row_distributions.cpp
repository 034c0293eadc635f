#include "family/row_distributions.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_rows_without_tables = 16;  // tables cost more than they save
constexpr std::size_t grouping_block_size = 16 * tile_rows;

// Both ends are NaN if any value is.
Interval compute_range(ConstSpan x) {
  if (x.size() == 1) return {x[0], x[0]};
  const Interval finite = arrays::finite_range(x);
  if (!std::isnan(finite.low) || std::ranges::any_of(x, [](double v) { return std::isnan(v); })) {
    return finite;
  }
  const auto [low, high] = std::ranges::minmax(x);
  return {low, high};
}

// A row takes 1 ns to 1 ms, so the first block is timed and the others are grouped into tasks of
// about `task_time`. Block boundaries do not depend on the timing.
template <class Action>
void for_each_block(std::size_t row_count, std::size_t block_rows, const Execution& execution,
                    const Action& action) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds task_time{200};
  const auto run = [&](std::size_t block) {
    action(block * block_rows, std::min(block_rows, row_count - block * block_rows));
  };
  if (row_count <= block_rows) {
    if (row_count > 0) run(0);
    return;
  }
  const auto start = Clock::now();
  run(0);
  const std::size_t blocks_per_task =
      1 + task_time / std::max(Clock::now() - start, Clock::duration(1));
  const std::size_t remaining_block_count = (row_count - 1) / block_rows;
  parallel_for((remaining_block_count + blocks_per_task - 1) / blocks_per_task, execution,
               [&](std::size_t task) {
                 const std::size_t end =
                     std::min(remaining_block_count, (task + 1) * blocks_per_task);
                 for (std::size_t block = task * blocks_per_task; block < end; ++block)
                   run(1 + block);
               });
}

}  // namespace

RowDistributions::RowDistributions(const Family& family, Columns columns, Execution execution)
    : family_(&family), columns_(std::move(columns)), execution_(std::move(execution)) {
  if (execution_.threads != 0) get_thread_count(execution_);  // validates the thread count
  const FamilyInfo& info = family.info();
  std::string_view longest;
  for (std::size_t k = 0; k < info.size(); ++k) {
    if (columns_[k].size() == 1) continue;
    if (size_ != 1 && columns_[k].size() != size_) {
      throw_input_error(
          "'{}' has {} values and '{}' has {}, but each parameter must have one value or as "
          "many as the others",
          longest, size_, info.parameters[k].name, columns_[k].size());
    }
    size_ = columns_[k].size();
    longest = info.parameters[k].name;
  }
  if (size_ == 0) {
    shared_.fill(not_a_number);
    return;
  }

  ParameterVector low{};
  ParameterVector high{};
  for (std::size_t k = 0; k < info.size(); ++k) {
    const Interval range = compute_range(columns_[k]);
    low[k] = range.low;
    high[k] = range.high;
    shared_[k] = range.low == range.high ? range.low : not_a_number;
    is_grouped_ |= is_varying(k) && info.parameters[k].must_be_shared;
  }
  check_rows(low, high);
}

void RowDistributions::check_rows(const ParameterVector& low, const ParameterVector& high) const {
  if (size_ == 1) return family_->check_parameters(low);
  if (!is_grouped_) {
    try {
      family_->check_parameters(low);
      return family_->check_parameters(high);
    } catch (const InputError&) {
      // The loop below finds the first invalid row.
    }
  }
  for (std::size_t row = 0; row < size_; ++row) {
    try {
      family_->check_parameters(at(row));
    } catch (const InputError& error) {
      throw_input_error("{} (row {} of {})", error.what(), row + 1, size_);
    }
  }
}

ParameterVector RowDistributions::at(std::size_t row) const {
  ParameterVector point = shared_;
  for (std::size_t k = 0; k < max_parameter_count; ++k) {
    if (is_varying(k) && columns_[k].size() > 1) point[k] = columns_[k][row];
  }
  return point;
}

ConstSpan RowDistributions::get_parameter_tile(std::size_t parameter, std::size_t first,
                                               MutableSpan buffer) const {
  if (is_varying(parameter)) return ConstSpan(columns_[parameter]).subspan(first, buffer.size());
  std::ranges::fill(buffer, shared_[parameter]);
  return buffer;
}

ParameterPointers RowDistributions::get_row_parameters(std::size_t row) const {
  ParameterPointers row_parameters{};
  for (std::size_t k = 0; k < max_parameter_count; ++k) {
    if (is_varying(k)) row_parameters[k] = columns_[k].data() + row;
  }
  return row_parameters;
}

const Kernel& RowDistributions::get_scalar_kernel() const {
  return *scalar_kernel_.get(0, [this] { return family_->make_kernel({.shared = shared_}); });
}

void RowDistributions::for_each_tile(
    std::size_t row_count, const std::function<void(std::size_t, std::size_t)>& action) const {
  for_each_block(row_count, tile_rows, execution_, action);
}

void RowDistributions::for_each_run(std::size_t row_count, bool allow_tables,
                                    const std::function<void(const RowRun&)>& action) const {
  if (row_count == 0) return;
  if (is_grouped_) {
    return for_each_block(row_count, grouping_block_size, execution_,
                          [&](std::size_t first, std::size_t count) {
                            for_each_run_by_group(first, count, allow_tables, action);
                          });
  }
  const auto table_kernel = allow_tables && row_count > max_rows_without_tables
                                ? family_->make_kernel({.shared = shared_, .row_count = row_count})
                                : nullptr;
  const Kernel& kernel = table_kernel ? *table_kernel : get_scalar_kernel();
  for_each_block(row_count, tile_rows, execution_, [&](std::size_t first, std::size_t count) {
    action({first, count, kernel, get_row_parameters(first)});
  });
}

// Rows with equal must_be_shared parameters share a kernel, even if they are not adjacent.
void RowDistributions::for_each_run_by_group(
    std::size_t first, std::size_t row_count, bool allow_tables,
    const std::function<void(const RowRun&)>& action) const {
  const auto parameters = family_->info().parameters;
  const auto compare = [&](std::size_t a, std::size_t b) {
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      if (!parameters[k].must_be_shared || !is_varying(k)) continue;
      if (columns_[k][a] != columns_[k][b]) return columns_[k][a] < columns_[k][b];
    }
    return false;
  };
  std::vector<std::size_t> order(row_count);
  std::iota(order.begin(), order.end(), first);
  std::ranges::stable_sort(order, compare);

  for (auto row = order.begin(); row != order.end();) {
    const auto group_end = std::upper_bound(row, order.end(), *row, compare);
    KernelPlan plan{.shared = shared_,
                    .row_count = allow_tables ? static_cast<std::size_t>(group_end - row) : 1};
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      if (parameters[k].must_be_shared) plan.shared[k] = at(*row)[k];
    }
    const auto kernel = family_->make_kernel(plan);
    while (row != group_end) {
      const std::size_t start = *row;
      std::size_t count = 0;
      for (; row != group_end && *row == start + count && count < tile_rows; ++row) ++count;
      action({start, count, *kernel, get_row_parameters(start)});
    }
  }
}

}  // namespace skewfit
