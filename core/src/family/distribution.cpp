#include "skewfit/distribution.hpp"

#include "base/input_error.hpp"
#include "family/distribution_functions.hpp"
#include "family/distribution_summaries.hpp"
#include "family/row_distributions.hpp"

namespace skewfit {
namespace {

RowDistributions::Columns make_parameter_columns(const FamilyInfo& info,
                                                 const Distribution::Parameters& parameters) {
  RowDistributions::Columns columns;
  for (const auto& [name, values] : parameters) {
    columns[find_parameter(info, name)] = values.owned();
  }
  for (std::size_t k = 0; k < info.size(); ++k) {
    const ParameterInfo& parameter = info.parameters[k];
    if (parameters.contains(parameter.name)) continue;
    if (std::isnan(parameter.default_value)) {
      throw_input_error("{} needs a value for '{}' ({})", info.name, parameter.name,
                        parameter.description);
    }
    columns[k] = Array<double>{parameter.default_value};
  }
  return columns;
}

void check_lengths(const RowDistributions& distributions, std::size_t output_count) {
  if (distributions.size() != 1 && distributions.size() != output_count) {
    throw_input_error(
        "the parameters have {} values, but must have one or as many as the {} results",
        distributions.size(), output_count);
  }
}

void check_lengths(const RowDistributions& distributions, std::string_view name, ConstSpan argument,
                   MutableSpan out) {
  if (argument.size() != 1 && distributions.size() != 1 &&
      argument.size() != distributions.size()) {
    throw_input_error(
        "{} has {} values and the parameters have {}, but each must have one value or as many "
        "as the other",
        name, argument.size(), distributions.size());
  }
  if (argument.size() != 1 && argument.size() != out.size()) {
    throw_input_error("{} has {} values, but must have one or as many as the {} results", name,
                      argument.size(), out.size());
  }
  check_lengths(distributions, out.size());
}

// The derivative of a coordinate with respect to its natural parameter.
double compute_coordinate_derivative(Coordinate coordinate, double value) {
  if (coordinate == Coordinate::log) return 1 / value;
  return coordinate == Coordinate::reciprocal ? -1 / square(value) : 1;
}

}  // namespace

struct Distribution::State : RowDistributions {
  using RowDistributions::RowDistributions;
};

Distribution::Distribution(std::string_view family, const Parameters& parameters,
                           Execution execution) {
  const Family& found = find_family(family);
  state_ = std::make_shared<const State>(found, make_parameter_columns(found.info(), parameters),
                                         std::move(execution));
}

std::string_view Distribution::family() const { return state_->family().info().name; }

std::vector<std::pair<std::string, Array<double>>> Distribution::parameters() const {
  const FamilyInfo& info = state_->family().info();
  std::vector<std::pair<std::string, Array<double>>> named;
  named.reserve(info.size());
  for (std::size_t k = 0; k < info.size(); ++k) {
    named.emplace_back(info.parameters[k].name, state_->column(k));
  }
  return named;
}

std::size_t Distribution::size() const { return state_->size(); }

void Distribution::density(In x, Scale scale, Out out) const {
  check_lengths(*state_, "x", x, out);
  evaluate_density(*state_, x, scale, out);
}

void Distribution::probability(In x, Tail tail, Scale scale, Out out) const {
  check_lengths(*state_, "x", x, out);
  evaluate_probability(*state_, x, tail, scale, out);
}

void Distribution::mass(In x, Out out) const {
  check_lengths(*state_, "x", x, out);
  evaluate_mass(*state_, x, out);
}

void Distribution::quantile(In p, Tail tail, Scale scale, Out out) const {
  check_lengths(*state_, "p", p, out);
  summarise_quantile(*state_, p, tail, scale, out);
}

void Distribution::tail_mean(In p, Tail tail, Out out) const {
  check_lengths(*state_, "p", p, out);
  summarise_tail_mean(*state_, p, tail, out);
}

void Distribution::sample(std::uint64_t seed, Out out, std::uint64_t replicate) const {
  check_lengths(*state_, out.size());
  const RandomKey key{.seed = seed, .replicate = replicate};
  state_->for_each_run(out.size(), false, [&](const RowRun& run) {
    run.kernel.sample(key, run.first, run.row_parameters, out.subspan(run.first, run.row_count));
  });
}

std::vector<double> Distribution::property(std::string_view name) const {
  Vector values(size());
  summarise_property(*state_, name, values);
  return values;
}

std::vector<std::string> Distribution::property_names() { return list_property_names(); }

Matrix Distribution::information() const {
  if (size() != 1)
    throw_input_error("information() requires scalar parameters, but they have {} rows", size());
  const auto parameters = state_->family().info().parameters;
  const ParameterVector& point = state_->shared();
  Matrix matrix = state_->family().information(point);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const double slope = compute_coordinate_derivative(parameters[i].coordinate, point[i]);
    for (std::size_t j = 0; j < parameters.size(); ++j) {
      matrix(i, j) *= slope;
      matrix(j, i) *= slope;
    }
  }
  return matrix;
}

}  // namespace skewfit
