#pragma once

#include <cstddef>
#include <span>

#include "model/linear_predictor_model.hpp"

// The chain rule on tiles. A selection model has too many variables for one jet, so its margins and
// its copula are differentiated separately and composed here.

namespace skewfit {

/// One argument of a function, which is in turn a function of some consecutive variables.
struct Argument {
  std::size_t position = 0;  ///< Among the outer function's arguments.
  std::size_t first = 0;     ///< Its first variable.
  std::size_t size = 1;
  const Tile* tile = nullptr;  ///< Null if the argument is the variable `first` itself.
};

/// Adds `outer`, as a function of the variables, to `sum`. Arguments may share variables.
void add_composition(const Tile& outer, std::span<const Argument> arguments, std::size_t rows,
                     const TermDerivatives& sum);

/// Turns the log odds of p, a function of `variables`, into log(1 - p) on the rows where
/// `is_upper` is 1 and log(p) where it is 0.
void odds_to_log_tail(ConstSpan is_upper, std::size_t variables, Tile& tile);

}  // namespace skewfit
