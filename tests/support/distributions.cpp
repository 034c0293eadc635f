#include "support/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace skewfit::test {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

double number(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

// A line holds family, params, x, logpdf, logcdf and logsf.
ReferenceRow parse(const FamilyInfo& family, const std::string& line) {
  const auto cells = split(line, ',');
  ReferenceRow row{.line = line,
                   .x = number(cells[2]),
                   .log_density = number(cells[3]),
                   .log_tails = {number(cells[4]), number(cells[5])}};
  for (const std::string& pair : split(cells[1], ';')) {
    const auto name_and_value = split(pair, '=');
    row.point[find_parameter(family, name_and_value[0])] = number(name_and_value[1]);
  }
  return row;
}

}  // namespace

double compute_relative_error(double got, double truth) {
  if (got == truth || (std::isnan(got) && std::isnan(truth))) return 0;
  return std::abs(got - truth) / std::max(1.0, std::abs(truth));
}

std::vector<ReferenceRow> load_reference_rows(const Family& family) {
  const std::set<std::filesystem::path> paths(
      std::filesystem::directory_iterator("tests/reference"), {});
  const std::string prefix = std::string(family.info().name) + ",";
  std::vector<ReferenceRow> rows;
  for (const auto& path : paths) {
    if (path.extension() != ".csv") continue;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with(prefix)) rows.push_back(parse(family.info(), line));
    }
  }
  return rows;
}

double density(const Distribution& distribution, double x, Scale scale) {
  distribution.density({&x, 1}, scale, {&x, 1});
  return x;
}

double probability(const Distribution& distribution, double x, Tail tail, Scale scale) {
  distribution.probability({&x, 1}, tail, scale, {&x, 1});
  return x;
}

double mass(const Distribution& distribution, double x) {
  distribution.mass({&x, 1}, {&x, 1});
  return x;
}

double quantile(const Distribution& distribution, double p, Tail tail, Scale scale) {
  distribution.quantile({&p, 1}, tail, scale, {&p, 1});
  return p;
}

double tail_mean(const Distribution& distribution, double p, Tail tail) {
  distribution.tail_mean({&p, 1}, tail, {&p, 1});
  return p;
}

}  // namespace skewfit::test
