#include "simulated.hpp"

#include <algorithm>
#include <cmath>

#include "skewfit/distribution.hpp"

namespace skewfit::bench {

std::vector<Example> examples() {
  std::vector<Example> all{
      {"normal", "normal", {1, 2}},
      {"logistic", "logistic", {1, 2}},
      {"laplace", "laplace", {1, 2}},
      {"t", "t", {1, 2, 4.5}},
      {"ep", "ep", {1, 2, 1.5}},
      {"ep_cusp", "ep", {1, 2, 0.8}},
      {"gt", "gt", {1, 2, 1.7, 3}},
      {"esn", "esn", {1, 2, 0.3}},
      {"esl", "esl", {1, 2, 0.3}},
      {"esep", "esep", {1, 2, 0.3, 1.5}},
      {"est", "est", {1, 2, 0.3, 4.5}},
      {"esgt", "esgt", {1, 2, 0.3, 1.7, 3}},
      {"skewnormal", "skewnormal", {1, 2, 3}},
      {"gtl", "gtl", {1, 2, -0.1, 0.05}},
      {"gtl_bounded", "gtl", {1, 2, 0.25, 0.05}},
      {"lognormal", "lognormal", {1, 0.8}},
      {"gamma", "gamma", {2.5, 2}},
      {"gamma_steep", "gamma", {0.4, 2}},
      {"weibull", "weibull", {1.7, 2}},
      {"burr3", "burr3", {3, 0.7, 2}},
      {"tweedie", "tweedie", {2, 1, 1.5}},
      {"tweedie_1.02", "tweedie", {2, 1, 1.02}},
      {"tweedie_1.8", "tweedie", {2, 1, 1.8}},
      {"tweedie_2.5", "tweedie", {2, 1, 2.5}},
      {"tweedie_zeros", "tweedie", {2, 50, 1.5}},
      {"geotweedie", "geotweedie", {2, 1, 1.3}},
      {"geotweedie_2", "geotweedie", {2, 1, 2}},
      {"geotweedie_2.5", "geotweedie", {2, 1, 2.5}},
  };
  for (const Family* family : list_families()) {
    const std::string name(family->info().name);
    if (std::ranges::find(all, name, &Example::family) != all.end()) continue;
    ParameterVector point = family->get_starting_values({}).front();
    for (std::size_t k = 0; k < family->info().size(); ++k) {
      if (!family->info().parameters[k].domain.contains(point[k])) point[k] = 1;
    }
    all.push_back({name, name, point});
  }
  return all;
}

Vector noise(std::size_t rows, std::uint64_t seed) {
  Vector values(rows);
  RandomStream stream({.seed = seed, .purpose = 1}, 0);
  for (double& value : values) value = 2 * stream.draw_uniform() - 1;
  return values;
}

Table simulate(const Example& example, const Shape& shape) {
  Table table;
  Vector effect(shape.rows);
  for (std::size_t j = 1; j <= shape.predictors; ++j) {
    Vector x = noise(shape.rows, j);
    for (std::size_t i = 0; i < shape.rows; ++i) effect[i] += 0.2 * x[i];
    table.add("x" + std::to_string(j), std::move(x));
  }
  if (shape.levels > 0) {
    const Vector level_effect = noise(shape.levels, 0);
    std::vector<std::string> cells(shape.rows);
    RandomStream stream({.purpose = 2}, 0);
    for (std::size_t i = 0; i < shape.rows; ++i) {
      const std::size_t level = stream.draw_index(shape.levels);
      cells[i] = "level" + std::to_string(level);
      effect[i] += 0.5 * level_effect[level];
    }
    table.add("g", Column::text(cells));
  }

  const FamilyInfo& info = find_family(example.family).info();
  Distribution::Parameters parameters;
  for (std::size_t k = 0; k < info.size(); ++k) {
    parameters[std::string(info.parameters[k].name)] = {example.point[k]};
  }
  const ParameterInfo& lead = info.parameters[info.primary_parameter()];
  const double centre = example.point[info.primary_parameter()];
  for (double& x : effect)
    x = lead.role == ParameterRole::location ? centre + x : centre * std::exp(x);
  parameters[std::string(lead.name)] = std::move(effect);
  Vector y(shape.rows);
  Distribution(example.family, parameters, {.threads = 1}).sample(1, y);
  return table.add("y", std::move(y));
}

}  // namespace skewfit::bench
