#include "family/family.hpp"

#include "base/input_error.hpp"
#include "family/quadrature.hpp"

namespace skewfit {

#define SKEWFIT_FAMILY(name) const Family& name##_family();
#include "family/list.def"
#undef SKEWFIT_FAMILY

std::string format_domain(const Domain& domain) {
  const bool bounded_below = std::isfinite(domain.low);
  const bool bounded_above = std::isfinite(domain.high);
  if (!bounded_below && !bounded_above) {
    return domain.includes_low && domain.includes_high ? "any number" : "any finite number";
  }
  const auto from = fmt::format("{} {}", domain.includes_low ? "at least" : "above", domain.low);
  const auto to = fmt::format("{} {}", domain.includes_high ? "at most" : "below", domain.high);
  if (bounded_below && bounded_above) return from + " and " + to;
  if (bounded_below) return domain.includes_high ? from + ", or infinite" : "finite and " + from;
  return domain.includes_low ? to + ", or minus infinity" : "finite and " + to;
}

void Family::check_parameters(const ParameterVector& point) const {
  for (std::size_t k = 0; k < info().size(); ++k) {
    const ParameterInfo& parameter = info().parameters[k];
    if (!parameter.domain.contains(point[k])) {
      throw_input_error("{} parameter '{}' is {}, but must be {}", info().name, parameter.name,
                        point[k], format_domain(parameter.domain));
    }
  }
}

double Family::tail_mean(const ParameterVector& point, double p, Tail tail) const {
  return integrate_tail_mean(*this, point, p, tail);
}

Interval Family::support(const ParameterVector& /*point*/) const {
  return info().equivariance == Equivariance::location_scale ? Interval{} : Interval{.low = 0};
}

double Family::entropy(const ParameterVector& point) const {
  return integrate_entropy(*this, point);
}

Matrix Family::information(const ParameterVector& point) const {
  return integrate_information(*this, point);
}

std::vector<const Family*> list_families() {
  return {
#define SKEWFIT_FAMILY(name) &name##_family(),
#include "family/list.def"
#undef SKEWFIT_FAMILY
  };
}

const Family& find_family(std::string_view name) {
  const auto families = list_families();
  for (const Family* family : families) {
    if (family->info().name == name) return *family;
  }
  std::vector<std::string> names;
  names.reserve(families.size());
  for (const Family* family : families) names.emplace_back(family->info().name);
  throw InputError(format_unknown_name("family", name, names));
}

std::size_t find_parameter(const FamilyInfo& family, std::string_view name) {
  for (std::size_t k = 0; k < family.size(); ++k) {
    if (family.parameters[k].name == name) return k;
  }
  std::vector<std::string> names;
  for (const ParameterInfo& parameter : family.parameters) names.emplace_back(parameter.name);
  throw InputError(format_unknown_name(fmt::format("{} parameter", family.name), name, names));
}

}  // namespace skewfit
