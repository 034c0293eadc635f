#include "skewfit/fit_each.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "api/column_notes.hpp"
#include "api/pipeline.hpp"
#include "base/input_error.hpp"
#include "formula/levels.hpp"
#include "models/regression/regression_formulas.hpp"
#include "skewfit/columns.hpp"
#include "study/batch_jobs.hpp"
#include "study/table_builder.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_fit_count = 10'000'000;

// The response columns, and the other columns that every fit reads.
class ResponseColumns {
 public:
  ResponseColumns(const std::string& formula, const EachOptions& options,
                  std::span<const std::string> available)
      : formula_(formula.empty() ? "~ 1" : formula) {
    // The `by` column is constant within each group, so it is excluded from the expansion of '.'.
    std::vector<std::string> others(available.begin(), available.end());
    std::erase(others, options.by);
    FitOptions within = static_cast<const FitOptions&>(options);
    within.subset.clear();
    if (Formula::parse(formula_, others).get_response()) {
      if (!options.columns.empty())
        throw_input_error("columns requires a one-sided formula, such as '~ x'");
      names_ = {formula_};
      has_response_ = true;
      shared_columns_ = columns_for(formula_, within, others);
    } else {
      const std::string placeholder = "each response";
      others.push_back(placeholder);
      shared_columns_ = columns_for(quote_column_name(placeholder) + formula_, within, others);
      std::erase(shared_columns_, placeholder);
      names_ = options.columns;
    }

    all_columns_ = list_all_columns(shared_columns_, {}, options, available);
    if (!options.by.empty())
      append_unique_names(Expression::parse(options.by, available).list_columns(), all_columns_);
    if (has_response_) return;
    std::set<std::string> seen;
    for (const std::string& name : names_) {
      if (!seen.insert(name).second) throw_input_error("columns names '{}' twice", name);
      require_name_index("column", name, available);
    }
    const std::vector<std::string> taken = all_columns_;
    const auto is_free = [&](const std::string& name) {
      return std::ranges::count(taken, name) == 0;
    };
    are_implicit_ = names_.empty();
    if (are_implicit_) std::ranges::copy_if(available, std::back_inserter(names_), is_free);
    if (names_.empty()) throw_input_error("no column is left to fit");
    std::ranges::copy_if(names_, std::back_inserter(all_columns_), is_free);
  }

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::string>& all() const { return all_columns_; }
  // Whether the responses are all the free columns, because none was named.
  bool are_implicit() const { return are_implicit_; }

  std::string formula(std::size_t i) const {
    return has_response_ ? formula_ : quote_column_name(names_[i]) + formula_;
  }
  std::vector<std::string> columns(std::size_t i) const {
    std::vector<std::string> own = shared_columns_;
    if (!has_response_) append_unique_names({names_[i]}, own);
    return own;
  }

 private:
  std::string formula_;
  bool has_response_ = false;
  bool are_implicit_ = false;
  std::vector<std::string> names_;
  std::vector<std::string> shared_columns_;
  std::vector<std::string> all_columns_;
};

struct Group {
  std::string name;
  std::vector<std::size_t> rows;
};

// In the order of a factor's levels, or of numbers. Rows without a value are the last group.
std::vector<Group> split_into_groups(const Table& rows, const std::string& by) {
  Column column = Expression::parse(by, rows.names()).evaluate(rows);
  if (column.is_date()) column = notation::as_factor(column, by);
  std::map<double, std::vector<std::size_t>> rows_by_key;
  Group missing{"(missing)"};
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const double key = column.is_factor() ? column.codes()[i] : column.values()[i];
    (column.is_missing(i) ? missing.rows : rows_by_key[key]).push_back(i);
  }
  const auto format_key = [&](double key) -> std::string {
    if (column.is_factor()) return column.levels()[static_cast<std::size_t>(key)];
    if (column.kind() == Column::Kind::logical) return key != 0 ? "true" : "false";
    return fmt::format("{}", key);
  };
  std::vector<Group> groups;
  groups.reserve(rows_by_key.size() + 1);
  for (auto& [key, members] : rows_by_key) groups.push_back({format_key(key), std::move(members)});
  if (!missing.rows.empty()) groups.push_back(std::move(missing));
  return groups;
}

Result add_warnings(Result result, const std::vector<std::string>& warnings) {
  if (warnings.empty()) return result;
  auto state = std::make_shared<Result::State>(result.state());
  state->fit.warnings.insert(state->fit.warnings.end(), warnings.begin(), warnings.end());
  return Result(std::move(state));
}

// Qualifies an estimate's name if it conflicts with a table column, such as "n" or "x_se".
std::string make_estimate_column_name(const Estimate& estimate) {
  static constexpr std::array taken{"name", "status", "n", "loglik", "aic", "bic", "message"};
  const bool has_name_conflict =
      std::ranges::count(taken, estimate.name) > 0 || estimate.name.ends_with("_se");
  return has_name_conflict ? estimate.parameter + ':' + estimate.name + ":estimate" : estimate.name;
}

}  // namespace

Options options_of(EachOptions& options) {
  Options all{{"columns", &options.columns, "The columns to fit; by default, all"},
              {"by", &options.by, "Fit each group of rows that share a value of this"}};
  for (const Option& option : options_of(static_cast<FitOptions&>(options))) all.push_back(option);
  return all;
}

std::vector<std::string> columns_for(const std::string& formula, const EachOptions& options,
                                     std::span<const std::string> available) {
  return ResponseColumns(formula, options, available).all();
}

std::vector<NamedFit> fit_each_part(const Table& data, const std::string& formula,
                                    const EachOptions& options, Part part) {
  const ResponseColumns responses(formula, options, data.names());
  // Only the subset applies here: each fit drops the rows that are missing in its own columns.
  ModelOptions subset_options;
  subset_options.subset = options.subset;
  const Table rows = options.subset.empty()
                         ? data
                         : build_model_frame(data, responses.all(), {}, subset_options).rows;
  const bool is_grouped = !options.by.empty();
  const std::vector<Group> groups =
      is_grouped ? split_into_groups(rows, options.by) : std::vector<Group>(1);
  const std::size_t total = responses.names().size() * groups.size();
  if (total == 0) throw_input_error("the data have no rows");
  if (total > max_fit_count)
    throw_input_error("{} fits exceed the limit of {}", total, max_fit_count);

  // The columns that select and group the rows are read here, and not by the fits.
  std::vector<std::string> expressions{options.subset, options.by};
  std::erase(expressions, "");
  const std::vector<std::string> warnings =
      list_case_variant_warnings(data.select(columns_in(expressions, data.names())));

  const auto fit_response = [&](NamedFit& named, const Execution& inner) {
    const std::size_t i = named.position / groups.size();
    const Group& group = groups[named.position % groups.size()];
    named.name = responses.names()[i];
    if (is_grouped) {
      named.name = total == groups.size() ? group.name : named.name + '[' + group.name + ']';
    }
    FitOptions own = static_cast<const FitOptions&>(options);
    own.subset.clear();
    own.execution = inner;
    const Table columns = rows.select(responses.columns(i));
    if (responses.are_implicit() && columns[responses.names()[i]].is_date()) {
      throw_input_error("'{}' holds dates; list it in columns to fit it as a number",
                        responses.names()[i]);
    }
    named.fit = add_warnings(
        fit(is_grouped ? columns.take(group.rows) : columns, responses.formula(i), own), warnings);
  };
  return make_fits(total, part, options.execution, true, fit_response);
}

Fits fit_each(std::vector<NamedFit> fits) {
  sort_and_check_fits(fits);
  Fits all;
  TableBuilder rows;
  std::vector<std::string> messages;
  double usable = 0;
  for (const NamedFit& named : fits) {
    rows.add_row().set("name", named.name).set("status", name_of(get_fit_status(named)));
    messages.push_back(get_failure_reason(named));
    if (!named.fit) continue;
    const Result& result = *named.fit;
    if (all.title.empty()) all.title = fmt::format("Fits of the {} family", result.family());
    rows.set("n", result.n());
    if (!is_usable(result.status())) continue;
    ++usable;
    rows.set("loglik", result.loglik()).set("aic", result.aic()).set("bic", result.bic());
    for (const Estimate& estimate : result.estimates()) {
      const std::string name = make_estimate_column_name(estimate);
      rows.set(name, estimate.value).set(name + "_se", estimate.std_error);
    }
  }
  all.values = {{"fits", fits.size()}, {"usable", usable}};
  all.table = rows.build_table();
  all.table.add("message", Column::text(messages));
  all.fits = std::move(fits);
  return all;
}

Fits fit_each(const Table& data, const std::string& formula, const EachOptions& options) {
  return fit_each(fit_each_part(data, formula, options, {}));
}

}  // namespace skewfit
