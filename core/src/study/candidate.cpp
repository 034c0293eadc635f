#include "study/candidate.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "base/string_utils.hpp"

namespace skewfit {
namespace {

// Blank `text` gives no pieces.
std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; !trim_whitespace(text).empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

[[noreturn]] void throw_syntax_error(std::string_view text) {
  throw_input_error("cannot read '{}'; write a family like 'gamma' or 'tweedie(power=1.5)'", text);
}

std::string format_call(std::string_view family, const std::vector<std::string>& arguments) {
  std::string text(family);
  for (std::size_t i = 0; i < arguments.size(); ++i) text += (i == 0 ? "(" : ", ") + arguments[i];
  return arguments.empty() ? text : text + ')';
}

}  // namespace

Candidate Candidate::parse(std::string_view text) {
  text = trim_whitespace(text);
  const std::size_t open = text.find('(');
  Candidate candidate{&find_family(trim_whitespace(text.substr(0, open)))};
  if (open == std::string_view::npos) return candidate;
  if (text.back() != ')') throw_syntax_error(text);

  const FamilyInfo& info = candidate.family->info();
  for (const std::string_view piece :
       split_at_commas(text.substr(open + 1, text.size() - open - 2))) {
    const std::size_t equals = piece.find('=');
    if (equals == std::string_view::npos) throw_syntax_error(text);
    const ParameterInfo& parameter =
        info.parameters[find_parameter(info, trim_whitespace(piece.substr(0, equals)))];
    const std::optional<double> value = parse_double(trim_whitespace(piece.substr(equals + 1)));
    if (!value) throw_syntax_error(text);
    if (!parameter.domain.contains(*value)) {
      throw_input_error("in '{}', {} must be {}", text, parameter.name,
                        format_domain(parameter.domain));
    }
    if (!candidate.fixed.emplace(parameter.name, *value).second) {
      throw_input_error("'{}' gives {} twice", text, parameter.name);
    }
    // The valid variance powers are not an interval, so the domain check is insufficient.
    if (parameter.role == ParameterRole::variance_power)
      candidate.family->check_parameters({1, 1, *value});
  }
  return candidate;
}

std::vector<Candidate> Candidate::parse_list(std::span<const std::string> texts) {
  if (texts.size() > max_count)
    throw_input_error("{} candidates exceed the limit of {}", texts.size(), max_count);
  std::vector<Candidate> candidates;
  for (const std::string& text : texts) {
    const Candidate candidate = parse(text);
    if (std::ranges::count(candidates, candidate.text(), &Candidate::text) > 0) {
      throw_input_error("the candidate '{}' is given twice", text);
    }
    candidates.push_back(candidate);
  }
  return candidates;
}

std::string Candidate::text() const {
  std::vector<std::string> arguments;
  for (const ParameterInfo& parameter : family->info().parameters) {
    const auto entry = fixed.find(std::string(parameter.name));
    if (entry == fixed.end()) continue;
    arguments.push_back(fmt::format("{}={}", parameter.name, entry->second));
  }
  return format_call(family->info().name, arguments);
}

Distribution Candidate::make_distribution() const {
  Distribution::Parameters parameters;
  for (const auto& [name, value] : fixed) parameters.emplace(name, Array<double>{value});
  return {family->info().name, parameters};
}

ScalarDistribution ScalarDistribution::from_first_row(const Distribution& distributions) {
  ScalarDistribution distribution{&find_family(distributions.family())};
  std::ranges::transform(distributions.parameters(), distribution.point.begin(),
                         [](const auto& parameter) { return parameter.second[0]; });
  return distribution;
}

ScalarDistribution ScalarDistribution::from_distribution(const Distribution& distribution) {
  if (distribution.size() != 1)
    throw_input_error("this needs one distribution, but the parameters give {}",
                      distribution.size());
  return from_first_row(distribution);
}

std::string ScalarDistribution::text() const {
  const FamilyInfo& info = family->info();
  std::vector<std::string> arguments;
  arguments.reserve(info.size());
  for (std::size_t k = 0; k < info.size(); ++k) {
    arguments.push_back(fmt::format("{}={:.6g}", info.parameters[k].name, point[k]));
  }
  return format_call(info.name, arguments);
}

Distribution ScalarDistribution::to_distribution() const {
  Candidate whole{family};
  for (std::size_t k = 0; k < family->info().size(); ++k) {
    whole.fixed.emplace(family->info().parameters[k].name, point[k]);
  }
  return whole.make_distribution();
}

}  // namespace skewfit
