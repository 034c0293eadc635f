#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "copula/copula.hpp"
#include "model/link.hpp"
#include "models/choice/choice_link.hpp"

namespace skewfit {

/// An outcome that is seen on one side of a choice: y = loc + scale * error.
struct Regime {
  const Family* family = nullptr;
  /// Joins the error of the choice, as u, to that of the outcome, as v.
  const Copula* copula = nullptr;
  /// The outcome is seen where the choice has this value.
  double side = 1;

  /// The number of its parameters: the family's, and then theta if the copula has it.
  std::size_t size() const { return family->info().size() + (copula->has_parameter() ? 1 : 0); }
  Link get_theta_link() const {
    return copula->family->kind == CopulaKind::gaussian ? Link::atanh : Link::identity;
  }
};

/// The distributions in a model of choice. With no regime it is a binary model, with one a
/// selection model, and with two a switching regression.
///
/// Its parameters are ordered: the index of the choice, the link's shapes, and then those of
/// each regime.
struct ChoiceForm {
  const Family* link = nullptr;
  std::vector<Regime> regimes;
  /// Normalises a link with shapes. See ChoiceLink.
  double anchor_probability = not_a_number;

  /// The position of a regime's location. With the number of regimes, the number of parameters.
  std::size_t get_regime_offset(std::size_t regime) const {
    std::size_t position = ChoiceLink::get_variable_count(*link);
    for (std::size_t r = 0; r < regime; ++r) position += regimes[r].size();
    return position;
  }
  std::size_t size() const { return get_regime_offset(regimes.size()); }

  std::optional<std::size_t> get_theta_index(std::size_t regime) const {
    if (!regimes[regime].copula->has_parameter()) return std::nullopt;
    return get_regime_offset(regime + 1) - 1;
  }

  /// The scale on which each parameter is searched.
  std::vector<Link> list_links() const {
    std::vector<Link> all(get_regime_offset(0), Link::identity);
    for (const Regime& regime : regimes) {
      for (const ParameterInfo& parameter : regime.family->info().parameters) {
        all.push_back(get_constant_link(parameter));
      }
      if (regime.copula->has_parameter()) all.push_back(regime.get_theta_link());
    }
    return all;
  }
};

}  // namespace skewfit
