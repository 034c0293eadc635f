// The subcommands that fit one model to a file.
#include <array>
#include <tuple>

#include "cli/console.hpp"
#include "cli/formula_argument.hpp"
#include "cli/result_output.hpp"
#include "skewfit/choice.hpp"
#include "skewfit/fit.hpp"
#include "skewfit/iv.hpp"
#include "skewfit/series.hpp"

namespace skewfit::cli {
namespace {

struct FormulaHelp {
  std::string_view name;
  std::string_view help;
  bool is_required = true;
};

struct CommandHelp {
  std::string_view summary;
  std::string_view example;
  std::vector<FormulaHelp> formulas{{"formula", formula_help, false}};
};

// `model` takes a table, its formulas and its settings.
template <auto model, class Settings, std::size_t formula_count = 1>
class ModelCommand : public Command {
 public:
  explicit ModelCommand(CommandHelp command_help) : command_help_(std::move(command_help)) {}

 private:
  Usage get_usage() override {
    Usage usage{.summary = command_help_.summary,
                .example = command_help_.example,
                .arguments = {data_.get_argument()},
                .required_count = 1,
                .options = join(without_keep_data(options_of(settings_)), output_.options(),
                                data_.options())};
    for (std::size_t i = 0; const FormulaHelp& formula : command_help_.formulas) {
      usage.arguments.push_back({formula.name, &formulas_.at(i++), formula.help});
      if (formula.is_required) ++usage.required_count;
    }
    return usage;
  }

  ExitCode run() override {
    output_.check(data_);
    settings_.execution.on_progress = show_progress;
    Table data = data_.read([&](const std::vector<std::string>& header) {
      resolve_formula(formulas_.front(), header);
      const auto list_model_columns = [&](const auto&... text) {
        return columns_for(text..., settings_, header);
      };
      return output_.get_post_estimation().list_columns(std::apply(list_model_columns, formulas_),
                                                        header);
    });
    bool needs_dates = settings_.se == "newey-west";
    if constexpr (requires { settings_.index; }) needs_dates = settings_.index.empty();
    if (needs_dates) data = data_.add_date_columns(std::move(data));
    const auto fit_to_data = [&](const auto&... text) { return model(data, text..., settings_); };
    return output_.show(std::apply(fit_to_data, formulas_), data, settings_);
  }

  CommandHelp command_help_;
  DataFile data_;
  std::array<std::string, formula_count> formulas_;
  Settings settings_;
  ResultOutput output_;
};

constexpr FormulaHelp outcome{"formula", "'y ~ x'"};
constexpr FormulaHelp choice{"selection_formula", "'choice ~ w'"};

}  // namespace

std::unique_ptr<Command> make_fit_command() {
  return std::make_unique<ModelCommand<fit, FitOptions>>(CommandHelp{
      "Fit a regression, or a distribution to one column",
      "skewfit fit policies.csv 'I(cost/years) ~ age + zone' --family tweedie --exposure years"});
}

std::unique_ptr<Command> make_garch_command() {
  return std::make_unique<ModelCommand<garch, GarchOptions>>(
      CommandHelp{"Fit a GARCH or GJR model of volatility",
                  "skewfit garch returns.csv ret --family gtl --gjr --save model.json"});
}

std::unique_ptr<Command> make_ar_regression_command() {
  return std::make_unique<ModelCommand<ar_regression, ArOptions>>(
      CommandHelp{"Fit a regression with autoregressive errors",
                  "skewfit ar-regression sales.csv 'log(sales) ~ price' --ar 2 --family t"});
}

std::unique_ptr<Command> make_partially_linear_ar_command() {
  return std::make_unique<ModelCommand<partially_linear_ar, PartiallyLinearOptions>>(CommandHelp{
      "Fit an autoregression with one linear and one nonlinear lag",
      "skewfit partially-linear-ar lynx.csv 'log(trapped)' --index year --innovations ar1"});
}

std::unique_ptr<Command> make_binary_command() {
  return std::make_unique<ModelCommand<binary, BinaryOptions>>(
      CommandHelp{"Fit a logit, a probit, or a link whose shape is estimated",
                  "skewfit binary women.csv 'works ~ age + kids' --family gtl",
                  {{"formula", "'choice ~ x'"}}});
}

std::unique_ptr<Command> make_selection_command() {
  return std::make_unique<ModelCommand<selection, SelectionOptions, 2>>(CommandHelp{
      "Fit a sample selection model, such as Heckman's",
      "skewfit selection women.csv 'log(wage) ~ educ' 'works ~ educ + kids' --family gtl",
      {outcome, choice}});
}

std::unique_ptr<Command> make_switching_command() {
  return std::make_unique<ModelCommand<switching, SwitchingOptions, 2>>(
      CommandHelp{"Fit an endogenous switching regression and its treatment effect",
                  "skewfit switching men.csv 'log(wage) ~ educ' 'union ~ educ + region'",
                  {outcome, choice}});
}

std::unique_ptr<Command> make_iv_command() {
  return std::make_unique<ModelCommand<iv, IvOptions, 2>>(CommandHelp{
      "Fit instrumental variables by control function",
      "skewfit iv women.csv 'log(wage) ~ educ + age' '~ mother_educ + age' --family gtl",
      {outcome, {"instruments", "'~ z + w': every instrument and exogenous term"}}});
}

}  // namespace skewfit::cli
