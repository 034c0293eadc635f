#include "family/tweedie/summary_table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "family/tweedie/parameters.hpp"
#include "numeric/chebyshev_table.hpp"
#include "simd/arrays.hpp"

namespace skewfit::tweedie {
namespace {

// The log psi from which the atom at zero reaches the tail's edge, if there is an atom.
std::optional<double> find_atom_threshold(const Family& family, double power, double p, Tail tail) {
  if (family.atoms({1, 1, power}).kind == Atoms::Kind::none) return std::nullopt;
  const auto kernel = family.make_kernel({.shared = {1, not_a_number, power}});
  const double zero = 0;
  Interval bracket{-700, 700};
  for (int step = 0; step < 64; ++step) {
    const double middle = (bracket.low + bracket.high) / 2;
    const double psi = std::exp(middle);
    LogTails<double> at{};
    kernel->log_tails({&zero, 1}, {nullptr, &psi}, {{&at.lower, 1}, {&at.upper, 1}});
    const bool reached = tail == Tail::lower ? at.lower >= std::log(p) : at.upper <= std::log(p);
    (reached ? bracket.high : bracket.low) = middle;
  }
  return bracket.high;
}

// A summary of the distribution with mean 1.
struct Summary {
  std::function<void(ConstSpan psi, MutableSpan out)> at;
  double past_threshold;
  double tolerance;
};

void interpolate_summary(const RowDistributions& distributions, double p, Tail tail,
                         const Summary& summary, MutableSpan out) {
  const double power = distributions.shared()[power_index];

  // The curve has a kink at the threshold, and is constant past it. The table's variable is then
  // the log of the distance to the threshold, in which the rest is smooth.
  const std::optional<double> threshold =
      find_atom_threshold(distributions.family(), power, p, tail);
  const ChebyshevTable log_summary(
      [&](ConstSpan x, std::span<TileBuffer> columns) {
        TileBuffer psi;
        for (std::size_t i = 0; i < x.size(); ++i) {
          psi[i] = std::exp(threshold ? *threshold - std::exp(x[i]) : x[i]);
        }
        const MutableSpan values = columns[0].first(x.size());
        summary.at(psi.first(x.size()), values);
        arrays::log(values, values);
      },
      {.tolerance = summary.tolerance, .cell_width = 1, .max_piece_count = 32});

  distributions.for_each_tile(out.size(), [&](std::size_t first, std::size_t row_count) {
    std::array<TileBuffer, 3> buffers;
    const ConstSpan mean =
        distributions.get_parameter_tile(mean_index, first, buffers[0].first(row_count));
    const MutableSpan x = buffers[1].first(row_count);
    const MutableSpan result = buffers[2].first(row_count);
    arrays::log(distributions.get_parameter_tile(dispersion_index, first, x), x);
    arrays::log(mean, result);
    arrays::add_multiple(power - 2, result, x);
    if (threshold) {
      for (double& v : x) v = v < *threshold ? *threshold - v : not_a_number;
      arrays::log(x, x);
    }
    log_summary.evaluate(x, {&buffers[2], 1});
    arrays::exp(result, result);
    for (std::size_t i = 0; i < row_count; ++i) {
      out[first + i] = mean[i] * (std::isnan(x[i]) ? summary.past_threshold : result[i]);
    }
  });
}

}  // namespace

bool should_use_summary_table(const RowDistributions& distributions) {
  constexpr std::size_t min_row_count = 500;
  return distributions.family().info().equivariance == Equivariance::mean_dispersion &&
         distributions.size() >= min_row_count && distributions.shared()[power_index] > 1 &&
         (distributions.is_varying(mean_index) || distributions.is_varying(dispersion_index));
}

void interpolate_quantiles(const RowDistributions& distributions, double p, Tail tail,
                           MutableSpan out) {
  const double power = distributions.shared()[power_index];
  const auto kernel = distributions.family().make_kernel({.shared = {1, not_a_number, power}});
  TileBuffer requested_tail;
  TileBuffer complement;
  requested_tail.fill(std::log(p));
  complement.fill(std::log1p(-p));
  const auto at = [&](ConstSpan psi, MutableSpan quantiles) {
    const ConstSpan lower = (tail == Tail::lower ? requested_tail : complement).first(psi.size());
    const ConstSpan upper = (tail == Tail::lower ? complement : requested_tail).first(psi.size());
    kernel->quantile({lower, upper}, {nullptr, psi.data()}, quantiles);
  };
  interpolate_summary(distributions, p, tail, {.at = at, .past_threshold = 0, .tolerance = 1e-13},
                      out);
}

void interpolate_tail_means(const RowDistributions& distributions, double p, Tail tail,
                            MutableSpan out) {
  const auto at = [&](ConstSpan psi, MutableSpan means) {
    for (std::size_t i = 0; i < psi.size(); ++i) {
      means[i] = distributions.family().tail_mean({1, psi[i], distributions.shared()[power_index]},
                                                  p, tail);
    }
  };
  interpolate_summary(
      distributions, p, tail,
      {.at = at, .past_threshold = tail == Tail::lower ? 0 : 1 / p, .tolerance = 1e-11}, out);
}

}  // namespace skewfit::tweedie
