#include "inference/confidence_curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "base/input_error.hpp"
#include "base/interrupt.hpp"
#include "numeric/special.hpp"

namespace skewfit {
namespace {

using Node = ConfidenceCurve::Node;
using TangentGrid = ConfidenceCurve::TangentGrid;

// Each of the two initial grids divides the angles into this many segments.
constexpr int initial_segment_count = 16;
// The outermost nodes are this many grid scales from the center, where the curve is at its limit.
constexpr double max_grid_distance = 1e6;
// A segment is split while interpolation misses the deviate at its midpoint by more than this. The
// midpoint is kept, so the error that remains is about a quarter of it: 0.1% of a p-value of 0.05.
constexpr double deviate_tolerance = 2e-3;
// Beyond this deviate, whose p-value is 6e-5, the tolerance grows with its square.
constexpr double max_accurate_deviate = 4;
constexpr int max_split_depth = 30;
// With this many steps in a quarter circle, a profiled limit falls short by at most 0.1%.
constexpr int profile_step_count = 18;

double interpolate_deviate(const Node& left, const Node& right, double null_value) {
  return std::lerp(left.deviate, right.deviate,
                   (null_value - left.null_value) / (right.null_value - left.null_value));
}

double interpolate_null_value(const Node& left, const Node& right, double deviate) {
  return std::lerp(left.null_value, right.null_value,
                   (deviate - left.deviate) / (right.deviate - left.deviate));
}

double find_midpoint(TangentGrid grid, double low, double high) {
  const auto to_angle = [&](double x) { return std::atan((x - grid.center) / grid.scale); };
  return grid.center + grid.scale * std::tan(std::midpoint(to_angle(low), to_angle(high)));
}

// Appends the nodes that are needed after nodes.back(), up to and including `right`.
void append_segment(const std::function<double(double)>& run_test, TangentGrid grid, Node right,
                    int depth, std::vector<Node>& nodes) {
  poll_interrupt();
  const Node left = nodes.back();
  const double midpoint = find_midpoint(grid, left.null_value, right.null_value);
  if (depth < max_split_depth && left.null_value < midpoint && midpoint < right.null_value) {
    const Node middle{midpoint, run_test(midpoint)};
    const double min_deviate = std::min({left.deviate, middle.deviate, right.deviate});
    const double tolerance =
        deviate_tolerance * std::max(1.0, square(min_deviate / max_accurate_deviate));
    if (std::abs(middle.deviate - interpolate_deviate(left, right, midpoint)) > tolerance) {
      append_segment(run_test, grid, middle, depth + 1, nodes);
      append_segment(run_test, grid, right, depth + 1, nodes);
      return;
    }
    nodes.push_back(middle);
  }
  nodes.push_back(right);
}

// The quantile of Student's t with the same tail as a normal deviate (Wallace 1959).
double to_student_deviate(double deviate, double df) {
  if (std::isinf(df)) return deviate;
  constexpr double max_exponent = 100;  // keeps the result finite where the p-value is negligible
  return std::sqrt(df * std::expm1(std::min(square(deviate) / (df - 0.5), max_exponent)));
}

// The outermost null value on one side whose deviate is at most `deviate`.
struct LinearConstraint {
  double deviate;
  double value;
  double std_error;
};

// From the minimum of the curve outwards, in the `direction` -1 or 1. The deviates never decrease.
std::vector<LinearConstraint> list_limits(const std::vector<Node>& nodes, ConstSpan std_errors,
                                          int direction) {
  const auto minimum = std::ranges::min_element(nodes, {}, &Node::deviate) - nodes.begin();
  std::vector<LinearConstraint> limits;
  double deviate = infinity;
  for (auto i = direction < 0 ? 0 : std::ssize(nodes) - 1; i != minimum; i -= direction) {
    deviate = std::min(deviate, nodes[i].deviate);
    limits.push_back({deviate, nodes[i].null_value, std_errors[i]});
  }
  limits.push_back({0, nodes[minimum].null_value, std_errors[minimum]});
  std::ranges::reverse(limits);
  return limits;
}

LinearConstraint interpolate_limit(const std::vector<LinearConstraint>& limits, double deviate) {
  const auto outer = std::ranges::upper_bound(limits, deviate, {}, &LinearConstraint::deviate);
  if (outer == limits.end()) return limits.back();
  const LinearConstraint& inner = *(outer - 1);
  const double fraction = (deviate - inner.deviate) / (outer->deviate - inner.deviate);
  return {deviate, std::lerp(inner.value, outer->value, fraction),
          std::lerp(inner.std_error, outer->std_error, fraction)};
}

}  // namespace

ConfidenceCurve::ConfidenceCurve(std::vector<Node> nodes) : nodes_(std::move(nodes)) {
  const auto is_valid = [](const Node& node) {
    return std::isfinite(node.null_value) && std::isfinite(node.deviate) && node.deviate >= 0;
  };
  if (nodes_.empty() || !std::ranges::all_of(nodes_, is_valid) ||
      !std::ranges::is_sorted(nodes_, {}, &Node::null_value)) {
    throw_input_error(
        "a confidence curve needs finite, sorted null values and finite, nonnegative deviates");
  }
}

ConfidenceCurve ConfidenceCurve::tabulate(const std::function<double(double)>& run_test,
                                          TangentGrid grid, double exact_null_value) {
  Vector null_values{exact_null_value, grid.center - max_grid_distance * grid.scale,
                     grid.center + max_grid_distance * grid.scale};
  for (int i = 1; i < initial_segment_count; ++i) {
    const double tangent = std::tan(std::numbers::pi * (i / double{initial_segment_count} - 0.5));
    null_values.insert(null_values.end(), {tangent, grid.center + grid.scale * tangent});
  }
  std::ranges::sort(null_values);

  std::vector<Node> nodes{{null_values[0], run_test(null_values[0])}};
  for (const double null_value : ConstSpan(null_values).subspan(1)) {
    append_segment(run_test, grid, {null_value, run_test(null_value)}, 0, nodes);
  }
  return ConfidenceCurve(std::move(nodes));
}

ConfidenceCurve ConfidenceCurve::rescale(double origin, double unit) const {
  constexpr double max_value = std::numeric_limits<double>::max();
  std::vector<Node> nodes = nodes_;
  for (Node& node : nodes) {
    node.null_value = std::clamp(origin + unit * node.null_value, -max_value, max_value);
  }
  return ConfidenceCurve(std::move(nodes));
}

// The limits at a deviate z are the extremes over the ways to split z^2 between the two terms.
ConfidenceCurve ConfidenceCurve::add_independent_error(double slope, ConstSpan std_errors,
                                                       double df) const {
  const std::array sides{list_limits(nodes_, std_errors, -1), list_limits(nodes_, std_errors, 1)};
  const auto find_extremes = [&](double deviate) {
    Interval extremes{infinity, -infinity};
    for (int i = 0; i <= profile_step_count; ++i) {
      const double angle = std::numbers::pi / 2 * i / profile_step_count;
      const double error = to_student_deviate(deviate * std::cos(angle), df);
      for (const std::vector<LinearConstraint>& side : sides) {
        const LinearConstraint limit = interpolate_limit(side, deviate * std::sin(angle));
        extremes.low = std::min(extremes.low, slope * limit.value - error * limit.std_error);
        extremes.high = std::max(extremes.high, slope * limit.value + error * limit.std_error);
      }
    }
    return extremes;
  };

  poll_interrupt();
  std::vector<Node> nodes;
  for (const std::vector<LinearConstraint>& side : sides) {
    for (const LinearConstraint& limit : side) {
      const auto [low, high] = find_extremes(limit.deviate);
      nodes.insert(nodes.end(), {{low, limit.deviate}, {high, limit.deviate}});
    }
  }
  std::ranges::stable_sort(nodes, {}, &Node::null_value);
  return ConfidenceCurve(std::move(nodes));
}

double ConfidenceCurve::compute_deviate(double null_value) const {
  const auto right = std::ranges::upper_bound(nodes_, null_value, {}, &Node::null_value);
  if (right == nodes_.begin()) return nodes_.front().deviate;
  if (right == nodes_.end()) return nodes_.back().deviate;
  return interpolate_deviate(*(right - 1), *right, null_value);
}

double ConfidenceCurve::compute_p_value(double null_value) const {
  return 2 * normal_cdf(-compute_deviate(null_value));
}

std::vector<Interval> ConfidenceCurve::compute_confidence_set(double level) const {
  const double critical_value = -normal_quantile((1 - level) / 2);
  const auto is_accepted = [&](const Node& node) { return node.deviate <= critical_value; };
  std::vector<Interval> intervals;
  if (is_accepted(nodes_.front())) intervals.push_back({-infinity, infinity});
  for (std::size_t i = 1; i < nodes_.size(); ++i) {
    if (is_accepted(nodes_[i - 1]) == is_accepted(nodes_[i])) continue;
    const double limit = interpolate_null_value(nodes_[i - 1], nodes_[i], critical_value);
    if (is_accepted(nodes_[i])) {
      intervals.push_back({limit, infinity});
    } else {
      intervals.back().high = limit;
    }
  }
  return intervals;
}

Interval ConfidenceCurve::compute_interval(double level) const {
  const std::vector<Interval> intervals = compute_confidence_set(level);
  if (intervals.empty()) return {not_a_number, not_a_number};
  return {intervals.front().low, intervals.back().high};
}

}  // namespace skewfit
