// The driver's side of a fit over partitions.

#include <algorithm>
#include <cmath>

#include "api/partitions/optimum_search.hpp"
#include "api/partitions/pilot.hpp"
#include "api/partitions/protocol.hpp"
#include "api/partitions/shared_basis.hpp"
#include "api/pipeline.hpp"
#include "base/input_error.hpp"
#include "fit/regression_fit.hpp"
#include "fit/regression_objective.hpp"
#include "formula/column_types.hpp"
#include "inference/bootstrap.hpp"
#include "inference/standard_errors.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace partitions {
namespace {

constexpr std::size_t pilot_row_count = 10000;

void check_options(const FitOptions& options) {
  const auto reject_option = [](bool is_requested, std::string_view subject,
                                std::string_view reason) {
    if (is_requested)
      throw_input_error("{} cannot be used over partitions, because {}", subject, reason);
  };
  reject_option(options.criterion != "ml", "a criterion other than 'ml'",
                "its search ranks and trims all the rows");
  reject_option(options.algorithm != "newton", "an algorithm other than 'newton'",
                "it keeps a weight for every row");
  reject_option(options.penalty == "always", "penalty = 'always'",
                "the penalised search tries every start on all the rows");
  reject_option(is_bootstrap(options), "the bootstrap",
                "each replicate needs all the rows; use se = 'sandwich'");
  reject_option(!options.sampling_weights.empty(), "sampling_weights",
                "the weights are scaled by their mean over all the rows");
  reject_option(!options.cluster.empty(), "cluster", "a cluster may span partitions");
  reject_option(options.se == "newey-west", "se = 'newey-west'", "its lags span partitions");
}

Vector sum_replies(std::span<const Message> answers) {
  Vector sums;
  for (const Message& answer : answers) {
    const std::size_t size = answer.numbers.size();
    sums.resize(std::max(sums.size(), size));
    arrays::add_multiple(1, answer.numbers, MutableSpan(sums).first(size));
  }
  return sums;
}

std::vector<Table> collect_tables(std::span<const Message> answers) {
  std::vector<Table> tables;
  for (const Message& answer : answers) {
    if (answer.rows.rows() > 0) tables.push_back(answer.rows);
  }
  return tables;
}

BlockArrowheadMatrix unpack_matrix(ConstSpan numbers, const LinearPredictorModel& indices) {
  BlockArrowheadMatrix arrow(indices.get_dense_size(), indices.size() - indices.get_dense_size());
  const MutableSpan left = arrow.dense_columns.entries();
  if (numbers.size() != left.size() + arrow.diagonal.size()) {
    throw_input_error(
        "the partitions disagree on the model's columns; drop terms that are nearly aliased");
  }
  std::ranges::copy(numbers.first(left.size()), left.begin());
  std::ranges::copy(numbers.subspan(left.size()), arrow.diagonal.begin());
  return arrow;
}

using SumFunction = std::function<Vector(RequestType, ConstSpan x)>;

// The log-likelihood summed over all partitions. Communication dominates the cost of a pass, so
// each pass also returns the derivatives, which are cached in case the point is accepted.
class SummedObjective final : public Objective {
 public:
  SummedObjective(const ParameterMap& layout, SumFunction sum)
      : indices_(layout.get_model().get_predictor_model()),
        pilot_(layout, layout.get_model(), layout.get_settings(), false),
        sum_(std::move(sum)) {}

  double compute_value(ConstSpan x) override { return evaluate_cached(x).value; }
  void compute_derivatives(ConstSpan x, Derivatives& local) override { local = evaluate_cached(x); }

 private:
  const Derivatives& evaluate_cached(ConstSpan x) {
    if (std::ranges::equal(x, x_)) return local_;
    x_.assign(x.begin(), x.end());
    // The pilot sample supplies the variable scales, and rejects most infeasible points without a
    // pass.
    pilot_.compute_derivatives(x, local_);
    if (!std::isfinite(local_.value)) return local_;
    const Vector sums = sum_(RequestType::sums, x);
    local_.value = sums.at(0);
    if (!std::isfinite(local_.value)) return local_;
    local_.negative_hessian = unpack_matrix(ConstSpan(sums).subspan(1 + x.size()), indices_);
    std::ranges::copy(ConstSpan(sums).subspan(1, x.size()), local_.gradient.begin());
    return local_;
  }

  const LinearPredictorModel& indices_;
  RegressionObjective pilot_;
  SumFunction sum_;
  Vector x_;
  Derivatives local_;
};

class Driver {
 public:
  Driver(const Partitions& data, RegressionFormulas formulas, FitOptions options)
      : data_(data), formulas_(std::move(formulas)), options_(std::move(options)) {
    options_.keep_data = false;
  }

  Result run() && {
    const RowSelection selection = summarise_partitions();
    auto estimator = std::make_shared<const RegressionEstimator>(formulas_, options_, pilot_);
    check_error_options(options_, *estimator, pilot_);
    const std::unique_ptr<SharedBasis> frame = make_full_rank_basis(*estimator);
    Fit fit = estimator->assign_names(fit_all_rows(frame->get_parameter_map()), {});
    return build_result(std::move(estimator), std::move(fit), {pilot_, selection}, options_);
  }

 private:
  std::vector<Message> send_request(RequestType request_type, ConstSpan x = {}) const {
    return data_.ask(Request{request_type, observations_, pilot_, {x.begin(), x.end()}}.message());
  }

  RowSelection summarise_partitions() {
    const std::size_t rows_per_partition =
        pilot_row_count / std::max<std::size_t>(data_.count, 1) + 1;
    const std::vector<Message> answers =
        data_.ask(Request{RequestType::summary, static_cast<double>(rows_per_partition)}.message());
    const Vector row_counts = sum_replies(answers);
    if (row_counts.empty()) throw_input_error("the data have no rows");
    const auto count = [&](RowCounts subject) {
      return static_cast<std::size_t>(row_counts.at(subject));
    };
    RowSelection selection{.columns = formulas_.list_columns(),
                           .subset = options_.subset,
                           .optional_columns = formulas_.list_columns(),
                           .rows = count(RowCounts::used),
                           .outside_subset = count(RowCounts::outside_subset),
                           .missing = count(RowCounts::missing),
                           .unusable = count(RowCounts::unusable)};
    if (selection.rows == 0) {
      throw_input_error(
          "no row is left: {} are outside the subset, {} have a missing value, and {} have a count "
          "or an exposure of 0",
          selection.outside_subset, selection.missing, selection.unusable);
    }
    selection.fingerprint = merge_fingerprints(answers, selection.columns);
    observations_ = row_counts[RowCounts::observations];
    pilot_ = merge_pilots(formulas_, collect_tables(answers));
    selection.column_types = extract_column_types(pilot_.select(selection.columns));
    return selection;
  }

  std::unique_ptr<SharedBasis> make_pilot_basis(const RegressionEstimator& estimator) const try {
    return std::make_unique<SharedBasis>(estimator, pilot_, observations_, options_.execution);
  } catch (const InputError&) {
    send_request(RequestType::check);  // lets a partition report the invalid row
    throw;
  }

  // A column may be aliased only in the pilot sample, so rows that violate the linear dependence
  // are added until the rank stops increasing.
  std::unique_ptr<SharedBasis> make_full_rank_basis(const RegressionEstimator& estimator) {
    std::unique_ptr<SharedBasis> frame = make_pilot_basis(estimator);
    while (const std::size_t aliased = frame->count_aliased_columns()) {
      std::vector<Table> tables = collect_tables(send_request(RequestType::witnesses));
      tables.insert(tables.begin(), pilot_);
      const Table before = std::exchange(pilot_, concatenate_tables(tables));
      std::unique_ptr<SharedBasis> wider = make_pilot_basis(estimator);
      if (wider->count_aliased_columns() >= aliased) {
        pilot_ = before;
        break;
      }
      frame = std::move(wider);
    }
    return frame;
  }

  // Builds the Fit at the optimum from the pilot sample, then replaces its row-dependent quantities
  // with sums over all partitions.
  Fit fit_all_rows(const ParameterMap& layout) const {
    const SumFunction sum = [this](RequestType request_type, ConstSpan x) {
      return sum_replies(send_request(request_type, x));
    };
    const OptimizationProblem optimization(layout);
    SummedObjective objective(layout, sum);
    const LocalOptimum optimum = find_best_optimum(optimization, objective);
    Fit fit = make_fit(optimization, {.optimum = optimum, .is_pilot_sample = true});
    fit.observation_count = observations_;
    if (optimum.termination == Termination::undefined) return fit;

    const Vector diagnostics = sum(RequestType::diagnostics, optimum.x);
    fit.loglik = diagnostics.at(0);
    if (fit.status == Status::converged && diagnostics.at(1) > 0) {
      fit.status = Status::boundary;
      fit.warnings.emplace_back(
          "On some rows a formula takes its parameter outside the parameter's search range.");
    }
    const auto arrow = [sum, x = optimum.x, &layout](RequestType request_type) {
      return unpack_matrix(sum(request_type, x), layout.get_model().get_predictor_model());
    };
    CovarianceInputs& linear = fit.covariance_inputs;
    if (linear.information_name != CovarianceInputs().information_name) {
      linear.information = [arrow] { return arrow(RequestType::expected); };
    }
    linear.score_products = [arrow] { return arrow(RequestType::products); };
    linear.scores = nullptr;
    linear.sum_over_partitions = [sum, x = optimum.x](ConstSpan request) {
      Vector numbers = x;
      numbers.insert(numbers.end(), request.begin(), request.end());
      return sum(RequestType::leverages, numbers);
    };
    return fit;
  }

  const Partitions& data_;
  RegressionFormulas formulas_;
  FitOptions options_;
  Table pilot_;
  double observations_ = 0;
};

}  // namespace
}  // namespace partitions

Result fit(const Partitions& data, const std::string& formula, const FitOptions& options) {
  RegressionFormulas formulas = RegressionFormulas::parse(formula, options, data.names);
  partitions::check_options(options);
  partitions::check_terms(formulas);
  return partitions::Driver(data, std::move(formulas), options).run();
}

}  // namespace skewfit
