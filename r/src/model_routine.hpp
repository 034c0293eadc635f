#pragma once

#include "routine.hpp"

namespace skewfit::r {

template <class Options>
std::vector<std::string> with_other_formulas(std::vector<std::string> texts,
                                             const Options& options) {
  if constexpr (requires { options.formulas; }) {
    for (const auto& [parameter, text] : options.formulas) texts.push_back(text);
  }
  if constexpr (requires { options.unselected_formula; })
    texts.push_back(options.unselected_formula);
  return texts;
}

/// Adds the routine (data, formulas, options, columns_only) for anything that is fitted to data.
/// `Call` takes a table, the formulas and the options. With `columns_only` the routine fits
/// nothing, and names the columns that it would read.
template <class Options, int formula_count = 1, class Call>
void add_model(Routines& routines, const char* name, Call /*call*/) {
  routines.add(name, [](const Data& data, const std::vector<std::string>& formulas,
                        const Options& options, bool columns_only) {
    const auto run = [&](const auto&... formula) {
      const std::vector<std::string> columns = columns_for(formula..., options, data.names());
      if (columns_only) return to_r(columns);
      Table table = data.load(columns);
      if constexpr (requires { options.index; }) {
        if (options.index.empty()) data.add_date_columns(table);
      } else if constexpr (requires { options.se; }) {
        if (options.se == "newey-west") data.add_date_columns(table);
      }
      data.warn_about_numeric_text(table, with_other_formulas(formulas, options));
      return to_r(Call()(table, formula..., options));
    };
    if constexpr (formula_count == 1) {
      return run(formulas.at(0));
    } else {
      return run(formulas.at(0), formulas.at(1));
    }
  });
}

}  // namespace skewfit::r
