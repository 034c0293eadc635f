// How often 95% intervals cover the truth, for a regression of each family on 500 simulated rows.
//
//   coverage [samples [method [family ...]]]

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "skewfit/fit.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/predict.hpp"

namespace {

using namespace skewfit;
using Numbers = std::vector<double>;

constexpr std::size_t rows = 500;
constexpr std::size_t new_rows = 8;
constexpr double intercept = 1;
constexpr double slope = 0.5;

struct Case {
  std::string family;
  std::string lead;
  bool has_log_link;
  NamedNumbers others;
};

const std::vector<Case> cases{
    {"normal", "loc", false, {{"scale", 2}}},
    {"logistic", "loc", false, {{"scale", 2}}},
    {"laplace", "loc", false, {{"scale", 2}}},
    {"t", "loc", false, {{"scale", 2}, {"df", 5}}},
    {"ep", "loc", false, {{"scale", 2}, {"power", 1.5}}},
    {"gt", "loc", false, {{"scale", 2}, {"power", 2}, {"tail", 1.5}}},
    {"esn", "loc", false, {{"scale", 2}, {"skew", 0.3}}},
    {"esl", "loc", false, {{"scale", 2}, {"skew", 0.3}}},
    {"esep", "loc", false, {{"scale", 2}, {"skew", 0.3}, {"power", 1.5}}},
    {"est", "loc", false, {{"scale", 2}, {"skew", 0.3}, {"df", 5}}},
    {"esgt", "loc", false, {{"scale", 2}, {"skew", 0.3}, {"power", 2}, {"tail", 1.5}}},
    {"skewnormal", "loc", false, {{"scale", 2}, {"slant", 3}}},
    {"gtl", "loc", false, {{"scale", 2}, {"alpha", -0.1}, {"delta", 0.05}}},
    {"johnsonsu", "loc", false, {{"scale", 2}, {"a", 0.5}, {"b", 1.2}}},
    {"lognormal", "meanlog", false, {{"sdlog", 0.8}}},
    {"gamma", "scale", true, {{"shape", 2}}},
    {"weibull", "scale", true, {{"shape", 1.5}}},
    {"burr3", "scale", true, {{"a", 4}, {"b", 2}}},
    {"tweedie", "mean", true, {{"dispersion", 1.5}, {"power", 1.5}}},
    {"geotweedie", "mean", true, {{"dispersion", 1}, {"power", 1.5}}}};

Distribution true_laws(const Case& one, const Numbers& x) {
  Numbers lead;
  for (const double value : x) {
    const double index = intercept + slope * value;
    lead.push_back(one.has_log_link ? std::exp(index) : index);
  }
  Distribution::Parameters parameters{{one.lead, lead}};
  for (const auto& [name, value] : one.others) parameters[name] = {value};
  return {one.family, parameters};
}

// A missing interval counts as a miss.
double covers(const Table& table, std::size_t row, double truth) {
  return table["lower"].values()[row] <= truth && truth <= table["upper"].values()[row] ? 1 : 0;
}

// The true probability of each new row's interval, which is far less noisy than a count of hits.
double chance_within(const Distribution& distributions, const Table& forecast) {
  Numbers below(new_rows);
  Numbers atom(new_rows);
  Numbers above(new_rows);
  distributions.probability(forecast["lower"].values(), Tail::lower, Scale::plain, below);
  distributions.mass(forecast["lower"].values(), atom);
  distributions.probability(forecast["upper"].values(), Tail::upper, Scale::plain, above);
  double sum = 0;
  for (std::size_t i = 0; i < new_rows; ++i) sum += 1 - below[i] + atom[i] - above[i];
  return sum / new_rows;
}

void report(const Case& one, int samples, const std::string& method) {
  Numbers x(rows);
  Distribution("normal", {}).sample(0, x);
  const Numbers new_x(x.begin(), x.begin() + new_rows);
  const Distribution distributions = true_laws(one, x);
  const Distribution new_laws = true_laws(one, new_x);
  const double first_mean = new_laws.property("mean")[0];
  NamedNumbers truth = one.others;
  truth.insert({{"(Intercept)", intercept}, {"x", slope}});

  FitOptions options;
  options.family = one.family;
  NamedNumbers hits;
  for (int sample = 0; sample < samples; ++sample) {
    Numbers y(rows);
    distributions.sample(1, y, sample);
    const Result result = fit(Table().add("x", x).add("y", y), "y ~ x", options);
    if (result.error_method() == "none") continue;
    const Table table = intervals(result, {.method = method});
    const std::vector<Estimate> estimates = result.estimates();
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      hits[estimates[i].name] += covers(table, i, truth.at(estimates[i].name));
    }
    const Table fresh = Table().add("x", new_x);
    hits["the mean"] += covers(predict(result, fresh, {.interval = "confidence"}), 0, first_mean);
    hits["a new value"] +=
        chance_within(new_laws, predict(result, fresh, {.interval = "prediction"}));
  }

  const auto percent = [&](const std::string& name) { return 100 * hits[name] / samples; };
  std::vector<std::string> others;
  for (const auto& [name, value] : one.others)
    others.push_back(fmt::format("{} = {}: {:.1f}", name, value, percent(name)));
  fmt::print("| `{}` | {:.1f} | {:.1f} | {} | {:.1f} | {:.1f} |\n", one.family,
             percent("(Intercept)"), percent("x"), fmt::join(others, "; "), percent("the mean"),
             percent("a new value"));
  std::fflush(stdout);
}

}  // namespace

int main(int count, char** arguments) {
  const int samples = count > 1 ? std::stoi(arguments[1]) : 1000;
  const std::string method = count > 2 ? arguments[2] : "wald";
  const std::vector<std::string> chosen(arguments + std::min(count, 3), arguments + count);
  fmt::print(
      "| Family | Intercept | Slope | Other parameters | Mean | New value "
      "|\n|---|---|---|---|---|---|\n");
  for (const Case& one : cases) {
    if (chosen.empty() || std::ranges::count(chosen, one.family) > 0) report(one, samples, method);
  }
}
