#include "family/distribution_summaries.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/input_error.hpp"
#include "family/distribution_functions.hpp"
#include "family/tweedie/summary_table.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// How a summary of z turns into that of y = loc + scale z.
enum class SummaryScaling { none, position, distance, squared_distance, log_distance };

// The indices of the location and scale parameters of y, if the family has them.
struct LocationScaleIndices {
  explicit LocationScaleIndices(const FamilyInfo& info) {
    if (info.equivariance == Equivariance::location_scale) loc = 0;
    if (loc || info.equivariance == Equivariance::scale) scale = info.find(ParameterRole::scale);
    scale_is_log = info.equivariance == Equivariance::log_location_scale;
    if (scale_is_log) scale = 0;
  }

  ParameterVector standardise_parameters(ParameterVector point) const {
    if (loc) point[*loc] = 0;
    if (scale) point[*scale] = scale_is_log ? 0 : 1;
    return point;
  }

  std::optional<std::size_t> loc;
  std::optional<std::size_t> scale;
  bool scale_is_log = false;  // the location of log y
};

bool has_constant_shape(const RowDistributions& distributions) {
  return std::ranges::none_of(LocationScaleIndices(distributions.family().info())
                                  .standardise_parameters(distributions.shared()),
                              [](double value) { return std::isnan(value); });
}

// Turns summaries of the standard distributions, on the rows from `first` on, into those of the
// distributions.
void apply_location_scale(const RowDistributions& distributions, SummaryScaling unit,
                          std::size_t first, MutableSpan out) {
  const LocationScaleIndices placement(distributions.family().info());
  if (unit == SummaryScaling::none || !placement.scale) return;
  TileBuffer storage;
  const MutableSpan buffer = storage.first(out.size());
  ConstSpan scale = distributions.get_parameter_tile(*placement.scale, first, buffer);
  if (placement.scale_is_log) {
    arrays::exp(scale, buffer);
    scale = buffer;
  }
  if (unit == SummaryScaling::log_distance) {
    arrays::log(scale, buffer);
    return arrays::add_multiple(1, buffer, out);
  }
  arrays::multiply(out, scale, out);
  if (unit == SummaryScaling::squared_distance) arrays::multiply(out, scale, out);
  if (unit == SummaryScaling::position && placement.loc) {
    arrays::add_multiple(1, distributions.get_parameter_tile(*placement.loc, first, buffer), out);
  }
}

void broadcast_summary(const RowDistributions& distributions, SummaryScaling unit,
                       double standard_value, MutableSpan out) {
  distributions.for_each_tile(out.size(), [&](std::size_t first, std::size_t row_count) {
    std::ranges::fill(out.subspan(first, row_count), standard_value);
    apply_location_scale(distributions, unit, first, out.subspan(first, row_count));
  });
}

using Summary =
    std::function<double(const ParameterVector& standardise_parameters, double argument)>;

// The summary is recomputed only if a row's shapes or argument differ from the previous row's.
void compute_row_summaries(const RowDistributions& distributions, SummaryScaling unit,
                           ConstSpan arguments, const Summary& summary, MutableSpan out) {
  const LocationScaleIndices placement(distributions.family().info());
  if (arguments.size() == 1 && has_constant_shape(distributions)) {
    return broadcast_summary(
        distributions, unit,
        summary(placement.standardise_parameters(distributions.shared()), arguments[0]), out);
  }
  distributions.for_each_tile(out.size(), [&](std::size_t first, std::size_t row_count) {
    std::pair<ParameterVector, double> last{{}, not_a_number};
    for (std::size_t row = first; row < first + row_count; ++row) {
      const std::pair current{placement.standardise_parameters(distributions.at(row)),
                              arguments[arguments.size() == 1 ? 0 : row]};
      out[row] = current == last ? out[row - 1] : summary(current.first, current.second);
      last = current;
    }
    apply_location_scale(distributions, unit, first, out.subspan(first, row_count));
  });
}

template <SummaryScaling unit, double (*summary)(const Family&, const ParameterVector&)>
void compute_property(const RowDistributions& distributions, MutableSpan out) {
  compute_row_summaries(
      distributions, unit, std::array{0.0},
      [&](const ParameterVector& point, double /*unused*/) {
        return summary(distributions.family(), point);
      },
      out);
}

template <double Moments::*which>
double moment(const Family& family, const ParameterVector& point) {
  return family.moments(point).*which;
}

template <double Interval::*which>
double get_support_bound(const Family& family, const ParameterVector& point) {
  return family.support(point).*which;
}

double compute_mean(const Family& family, const ParameterVector& point) {
  return family.mean(point);
}

double sd(const Family& family, const ParameterVector& point) {
  return std::sqrt(family.moments(point).variance);
}

double entropy(const Family& family, const ParameterVector& point) { return family.entropy(point); }

void compute_means(const RowDistributions& distributions, MutableSpan out) {
  const auto parameter = distributions.family().info().find(ParameterRole::mean);
  if (!parameter)
    return compute_property<SummaryScaling::position, compute_mean>(distributions, out);
  const Array<double>& column = distributions.column(*parameter);
  if (column.size() == 1) {
    std::ranges::fill(out, column[0]);
  } else {
    std::ranges::copy(column, out.begin());
  }
}

void compute_medians(const RowDistributions& distributions, MutableSpan out) {
  summarise_quantile(distributions, std::array{0.5}, Tail::lower, Scale::plain, out);
}

void compute_zero_masses(const RowDistributions& distributions, MutableSpan out) {
  evaluate_mass(distributions, std::array{0.0}, out);
}

void compute_variation_indices(const RowDistributions& distributions, MutableSpan out) {
  Vector mean(out.size());
  compute_means(distributions, mean);
  compute_property<SummaryScaling::distance, sd>(distributions, out);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = square(out[i] / mean[i]);
}

struct NamedSummary {
  std::string_view name;
  void (*fill)(const RowDistributions&, MutableSpan);
};

constexpr std::array<NamedSummary, 11> summaries{{
    {"mean", compute_means},
    {"variance", compute_property<SummaryScaling::squared_distance, moment<&Moments::variance>>},
    {"sd", compute_property<SummaryScaling::distance, sd>},
    {"skewness", compute_property<SummaryScaling::none, moment<&Moments::skewness>>},
    {"excess_kurtosis", compute_property<SummaryScaling::none, moment<&Moments::excess_kurtosis>>},
    {"median", compute_medians},
    {"support_low", compute_property<SummaryScaling::position, get_support_bound<&Interval::low>>},
    {"support_high",
     compute_property<SummaryScaling::position, get_support_bound<&Interval::high>>},
    {"entropy", compute_property<SummaryScaling::log_distance, entropy>},
    {"zero_mass", compute_zero_masses},
    {"variation_index", compute_variation_indices},
}};

double tail_mean(const Family& family, const ParameterVector& point, double mean, double p,
                 Tail tail) {
  if (!(p >= 0 && p <= 1)) return not_a_number;
  const Interval support = family.support(point);
  const double end = tail == Tail::lower ? support.low : support.high;
  if (p == 0) return end;
  if (p == 1) return mean;
  // A mean is NaN when both tails diverge.
  if (std::isinf(end) && (mean == end || std::isnan(mean))) return end;
  return family.tail_mean(point, p, tail);
}

bool should_use_table(const RowDistributions& distributions, ConstSpan p) {
  return p.size() == 1 && p[0] > 0 && p[0] < 1 && tweedie::should_use_summary_table(distributions);
}

}  // namespace

void summarise_quantile(const RowDistributions& distributions, ConstSpan p, Tail tail, Scale scale,
                        MutableSpan out) {
  if (scale == Scale::plain && should_use_table(distributions, p)) {
    return tweedie::interpolate_quantiles(distributions, p[0], tail, out);
  }
  if (p.size() != 1 || out.size() <= 1 || !has_constant_shape(distributions)) {
    return evaluate_quantile(distributions, p, tail, scale, out);
  }
  const ParameterVector point = LocationScaleIndices(distributions.family().info())
                                    .standardise_parameters(distributions.shared());
  RowDistributions::Columns columns;
  for (std::size_t k = 0; k < max_parameter_count; ++k)
    columns[k] = Array<double>::borrow({&point[k], 1});
  double z = 0;
  evaluate_quantile(RowDistributions(distributions.family(), columns, {}), p, tail, scale, {&z, 1});
  broadcast_summary(distributions, SummaryScaling::position, z, out);
}

void summarise_tail_mean(const RowDistributions& distributions, ConstSpan p, Tail tail,
                         MutableSpan out) {
  if (should_use_table(distributions, p))
    return tweedie::interpolate_tail_means(distributions, p[0], tail, out);
  const Family& family = distributions.family();
  std::optional<double> shared_mean;
  if (has_constant_shape(distributions)) {
    shared_mean = family.mean(
        LocationScaleIndices(family.info()).standardise_parameters(distributions.shared()));
  }
  const auto summary = [&](const ParameterVector& point, double probability) {
    const double mean = shared_mean ? *shared_mean : family.mean(point);
    return tail_mean(family, point, mean, probability, tail);
  };
  compute_row_summaries(distributions, SummaryScaling::position, p, summary, out);
}

std::vector<std::string> list_property_names() {
  std::vector<std::string> names;
  names.reserve(summaries.size());
  for (const NamedSummary& summary : summaries) names.emplace_back(summary.name);
  return names;
}

void summarise_property(const RowDistributions& distributions, std::string_view name,
                        MutableSpan out) {
  const auto* const summary = std::ranges::find(summaries, name, &NamedSummary::name);
  if (summary == summaries.end())
    throw InputError(format_unknown_name("property", name, list_property_names()));
  summary->fill(distributions, out);
}

}  // namespace skewfit
