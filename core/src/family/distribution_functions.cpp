#include "family/distribution_functions.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <numbers>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

bool all_finite(ConstSpan x) {
  if (x.size() == 1) return std::isfinite(x[0]);
  return !std::isnan(arrays::finite_range(x).low);
}

// The arguments of one run. A single value is repeated into `buffer`.
ConstSpan get_run_arguments(const RowRun& run, ConstSpan x, TileBuffer& buffer) {
  if (x.size() != 1) return x.subspan(run.first, run.row_count);
  std::ranges::fill(buffer.first(run.row_count), x[0]);
  return buffer.first(run.row_count);
}

// A function of y that is known on the log scale, with its limits there.
template <class LogFunction>
void evaluate(const RowDistributions& distributions, ConstSpan x, Scale scale, MutableSpan out,
              double at_minus_infinity, double at_infinity, const LogFunction& log_function) {
  const auto action = [&](const RowRun& run) {
    TileBuffer repeated;
    TileBuffer results;
    const ConstSpan y = get_run_arguments(run, x, repeated);
    const MutableSpan logs = results.first(run.row_count);
    if (all_finite(y)) {
      log_function(run, y, logs);
    } else {
      TileBuffer finite_arguments;
      std::ranges::replace_copy_if(
          y, finite_arguments.begin(), [](double v) { return !std::isfinite(v); }, 1.0);
      log_function(run, finite_arguments.first(run.row_count), logs);
      for (std::size_t i = 0; i < run.row_count; ++i) {
        if (std::isnan(y[i])) logs[i] = y[i];
        if (std::isinf(y[i])) logs[i] = y[i] < 0 ? at_minus_infinity : at_infinity;
      }
    }
    if (scale == Scale::log) {
      std::ranges::copy(logs, out.data() + run.first);
    } else {
      arrays::exp(logs, out.subspan(run.first, run.row_count));
    }
  };
  distributions.for_each_run(out.size(), true, std::cref(action));
}

// Handles rows of `at` whose tail probability is 0 or invalid.
void evaluate_boundary_quantiles(const RowDistributions& distributions, const RowRun& run,
                                 LogTails<ConstSpan> at, MutableSpan out) {
  const auto is_inside = [&](std::size_t i) { return std::isfinite(at.lower[i] + at.upper[i]); };
  TileBuffer lower;
  TileBuffer upper;
  for (std::size_t i = 0; i < run.row_count; ++i) {
    lower[i] = is_inside(i) ? at.lower[i] : -std::numbers::ln2;
    upper[i] = is_inside(i) ? at.upper[i] : -std::numbers::ln2;
  }
  run.kernel.quantile({lower.first(run.row_count), upper.first(run.row_count)}, run.row_parameters,
                      out);
  for (std::size_t i = 0; i < run.row_count; ++i) {
    if (is_inside(i)) continue;
    const Interval support = distributions.family().support(distributions.at(run.first + i));
    out[i] = not_a_number;
    if (at.lower[i] == -infinity && at.upper[i] == 0) out[i] = support.low;
    if (at.upper[i] == -infinity && at.lower[i] == 0) out[i] = support.high;
  }
}

}  // namespace

void evaluate_density(const RowDistributions& distributions, ConstSpan x, Scale scale,
                      MutableSpan out) {
  evaluate(distributions, x, scale, out, -infinity, -infinity,
           [](const RowRun& run, ConstSpan y, MutableSpan logs) {
             run.kernel.log_density(y, run.row_parameters, logs);
           });
}

void evaluate_probability(const RowDistributions& distributions, ConstSpan x, Tail tail,
                          Scale scale, MutableSpan out) {
  const bool lower = tail == Tail::lower;
  evaluate(distributions, x, scale, out, lower ? -infinity : 0, lower ? 0 : -infinity,
           [lower](const RowRun& run, ConstSpan y, MutableSpan logs) {
             TileBuffer unused;
             const MutableSpan complement = unused.first(run.row_count);
             run.kernel.log_tails(y, run.row_parameters,
                                  {lower ? logs : complement, lower ? complement : logs});
           });
}

void evaluate_mass(const RowDistributions& distributions, ConstSpan x, MutableSpan out) {
  evaluate(distributions, x, Scale::plain, out, -infinity, -infinity,
           [&](const RowRun& run, ConstSpan y, MutableSpan logs) {
             std::bitset<tile_rows> may_be_atom;
             for (std::size_t i = 0; i < run.row_count; ++i) {
               const Atoms::Kind kind =
                   distributions.family().atoms(distributions.at(run.first + i)).kind;
               may_be_atom[i] =
                   kind == Atoms::Kind::lattice || (kind == Atoms::Kind::zero && y[i] == 0);
             }
             if (may_be_atom.any()) run.kernel.log_density(y, run.row_parameters, logs);
             for (std::size_t i = 0; i < run.row_count; ++i) {
               if (!may_be_atom[i]) logs[i] = -infinity;
             }
           });
}

void evaluate_quantile(const RowDistributions& distributions, ConstSpan p, Tail tail, Scale scale,
                       MutableSpan out) {
  const auto action = [&](const RowRun& run) {
    TileBuffer requested_buffer;
    TileBuffer complement_buffer;
    const ConstSpan given = get_run_arguments(run, p, requested_buffer);
    const MutableSpan requested_tail = requested_buffer.first(run.row_count);
    const MutableSpan complement = complement_buffer.first(run.row_count);
    if (scale == Scale::log) {
      arrays::log1m_exp(given, complement);
      if (given.data() != requested_tail.data()) std::ranges::copy(given, requested_tail.begin());
    } else {
      arrays::standardise(given, 0, -1, complement);
      arrays::log1p(complement, complement);
      arrays::log(given, requested_tail);
    }
    const auto at = tail == Tail::lower ? LogTails<ConstSpan>{requested_tail, complement}
                                        : LogTails<ConstSpan>{complement, requested_tail};
    const MutableSpan y = out.subspan(run.first, run.row_count);
    if (all_finite(requested_tail) && all_finite(complement)) {
      run.kernel.quantile(at, run.row_parameters, y);
    } else {
      evaluate_boundary_quantiles(distributions, run, at, y);
    }
  };
  distributions.for_each_run(out.size(), true, std::cref(action));
}

}  // namespace skewfit
