#pragma once

#include <span>
#include <string>
#include <vector>

#include "skewfit/fit.hpp"
#include "skewfit/study.hpp"

namespace skewfit {

struct EachOptions : FitOptions {
  /// The responses, if the formula has none. Empty: every column that neither the formula nor an
  /// option uses.
  std::vector<std::string> columns;
  /// A column or an expression. Each of its values gets a fit of its own.
  std::string by;
};

Options options_of(EachOptions& options);

/// The table has a row for each fit: name, status, n, loglik, aic, bic, each estimate followed by
/// its standard error ("df", "df_se"), and a message. The values count the fits, and the usable.
struct Fits : Study {
  /// Named by column, by group or, if there are several of both, as "column[group]".
  std::vector<NamedFit> fits;
};

std::vector<std::string> columns_for(const std::string& formula, const EachOptions& options,
                                     std::span<const std::string> available);

/// Fits one model to every column, to every group, or to both. The formula is empty for plain
/// samples, one-sided ("~ x") to regress each column, or whole ("y ~ x").
///
/// A fit that throws InputError keeps its position, with the message. This throws only if all fits
/// do.
Fits fit_each(const Table& data, const std::string& formula, const EachOptions& options = {});

/// The same in two steps: make some of the fits, then gather them all.
std::vector<NamedFit> fit_each_part(const Table& data, const std::string& formula,
                                    const EachOptions& options, Part part);
Fits fit_each(std::vector<NamedFit> fits);

}  // namespace skewfit
