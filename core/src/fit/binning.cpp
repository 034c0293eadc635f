#include "fit/binning.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr unsigned bits_per_octave = 6;
constexpr std::size_t bins_per_side = std::size_t{16} << bits_per_octave;

// The leading bits of a double are a piecewise linear logarithm.
std::size_t get_bin_index(double distance) {
  const auto bits = std::bit_cast<std::uint64_t>(1 + distance) - std::bit_cast<std::uint64_t>(1.0);
  return bits >> (52U - bits_per_octave);
}

struct Bin {
  double count = 0;
  double sum = 0;
};

}  // namespace

CountedValues bin_sample(const Regression& sample, const Binning& binning) {
  const ConstSpan y = sample.get_response().y;
  const ConstSpan counts = sample.get_predictor_model().get_counts();
  const Interval range = arrays::finite_range(y);
  const std::size_t first_binned = binning.keeps_core ? get_bin_index(1) : 0;

  CountedValues kept;
  std::vector<Bin> bins(2 * bins_per_side);
  Bin lowest;
  Bin highest;
  for (std::size_t first = 0; first < y.size(); first += tile_rows) {
    const RowRange rows{first, std::min(tile_rows, y.size() - first)};
    TileBuffer strip;
    const MutableSpan z = strip.first(rows.count);
    arrays::standardise(rows.slice(y), sample.get_units().origin, 1 / sample.get_units().unit, z);
    if (binning.in_logs) arrays::log(z, z);
    arrays::standardise(z, binning.centre, 1 / binning.core, z);

    for (std::size_t i = 0; i < rows.count; ++i) {
      const double value = y[first + i];
      const double count = counts.empty() ? 1 : counts[first + i];
      const std::size_t bin = get_bin_index(std::abs(z[i]));
      if (value == range.low || value == range.high) [[unlikely]] {
        (value == range.low ? lowest : highest).count += count;
      } else if (bin - first_binned >= bins_per_side - first_binned) [[unlikely]] {
        kept.values.push_back(sample.to_working_units(value));
        kept.counts.push_back(count);
      } else {
        Bin& sums = bins[2 * bin + static_cast<std::size_t>(std::signbit(z[i]))];
        sums.count += count;
        sums.sum += count * z[i];
      }
    }
  }

  const Interval ends{sample.to_working_units(range.low), sample.to_working_units(range.high)};
  const auto append_bin = [&](double value, double count) {
    if (count == 0) return;
    kept.values.push_back(std::clamp(value, ends.low, ends.high));
    kept.counts.push_back(count);
  };
  for (const Bin& bin : bins) {
    if (bin.count == 0) continue;
    const double mean = binning.centre + binning.core * bin.sum / bin.count;
    append_bin(binning.in_logs ? std::exp(mean) : mean, bin.count);
  }
  append_bin(ends.low, lowest.count);
  append_bin(ends.high, highest.count);
  return kept;
}

CountedValues merge_duplicates(const CountedValues& sample) {
  std::vector<std::pair<double, double>> rows(sample.values.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {sample.values[i], sample.counts.empty() ? 1 : sample.counts[i]};
  }
  std::ranges::sort(rows, {}, &std::pair<double, double>::first);
  CountedValues merged;
  for (const auto& [value, count] : rows) {
    if (merged.values.empty() || merged.values.back() != value) {
      merged.values.push_back(value);
      merged.counts.push_back(0);
    }
    merged.counts.back() += count;
  }
  return merged;
}

std::optional<OptimizationProblem> make_binned_problem(const OptimizationProblem& optimization) {
  const Regression& model = optimization.get_model();
  const Equivariance frame = optimization.info().equivariance;
  Binning binning{.core = 0.1, .in_logs = frame != Equivariance::location_scale};
  if (frame == Equivariance::mean_dispersion) {
    if (optimization.get_parameter_map().get_problem().fixed[2] <= 1) return std::nullopt;
  } else {
    const PreliminaryFit::LinearFit& line =
        optimization.get_parameter_map().get_preliminary_fit().linear_fits.front();
    if (line.scale_estimate == 0) return std::nullopt;
    binning.centre = line.median;
    binning.core = line.scale_estimate / 2;
  }
  CountedValues bins = bin_sample(model, binning);
  if (bins.values.size() >= model.get_predictor_model().get_row_count()) return std::nullopt;
  return optimization.with_model(model.with_sample(std::move(bins.values), std::move(bins.counts)));
}

}  // namespace skewfit
