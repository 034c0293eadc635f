#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

#include "family/family.hpp"
#include "numeric/lazy_array.hpp"
#include "skewfit/array.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// Up to `tile_rows` consecutive rows, and a kernel that serves them.
struct RowRun {
  std::size_t first;
  std::size_t row_count;
  const Kernel& kernel;
  ParameterPointers row_parameters;
};

/// A family with a valid distribution on each row. A parameter has one value, or one for each row.
class RowDistributions {
 public:
  using Columns = std::array<Array<double>, max_parameter_count>;

  /// Throws InputError if the column lengths do not broadcast or a row has invalid parameters.
  RowDistributions(const Family& family, Columns columns, Execution execution);

  const Family& family() const { return *family_; }
  const Execution& execution() const { return execution_; }
  const Array<double>& column(std::size_t parameter) const { return columns_[parameter]; }
  std::size_t size() const { return size_; }

  /// NaN marks a parameter that varies. One whose values are all equal does not.
  const ParameterVector& shared() const { return shared_; }
  bool is_varying(std::size_t parameter) const { return std::isnan(shared_[parameter]); }
  ParameterVector at(std::size_t row) const;
  /// The values of a parameter on buffer.size() rows. A shared value is broadcast into `buffer`.
  ConstSpan get_parameter_tile(std::size_t parameter, std::size_t first, MutableSpan buffer) const;

  /// Splits `row_count` rows into runs and calls `action` on each, in parallel if the work is large
  /// enough. The runs do not depend on the thread count. If `allow_tables` is false, no result
  /// depends on `row_count`.
  void for_each_run(std::size_t row_count, bool allow_tables,
                    const std::function<void(const RowRun&)>& action) const;

  /// The same for work that needs no kernel: calls action(first, count) for each tile.
  void for_each_tile(std::size_t row_count,
                     const std::function<void(std::size_t, std::size_t)>& action) const;

 private:
  void check_rows(const ParameterVector& low, const ParameterVector& high) const;
  ParameterPointers get_row_parameters(std::size_t row) const;
  const Kernel& get_scalar_kernel() const;
  void for_each_run_by_group(std::size_t first, std::size_t row_count, bool allow_tables,
                             const std::function<void(const RowRun&)>& action) const;

  const Family* family_;
  Columns columns_;
  Execution execution_;
  std::size_t size_ = 1;
  ParameterVector shared_{};
  bool is_grouped_ = false;  // a must-be-shared parameter varies

  // Cached, so that repeated scalar calls construct it once.
  LazyArray<std::unique_ptr<Kernel>, 1> scalar_kernel_;
};

}  // namespace skewfit
