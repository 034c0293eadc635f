#include "base/input_error.hpp"
#include "cli/command.hpp"
#include "cli/distribution_arguments.hpp"
#include "cli/table_output.hpp"

namespace skewfit::cli {
namespace {

class Dist : public Command {
  Usage get_usage() override {
    return {.summary = "Evaluate a distribution, or draw from it",
            .example = "skewfit dist est skew=0.3 df=4 --quantiles 0.01,0.05",
            .arguments = distribution_.get_arguments(),
            .required_count = 1,
            .options = join({{"at", &points_, "Give the density and both tails at these values"},
                             {"log", &log_, "Densities and probabilities are logarithms"},
                             {"quantiles", &probabilities_,
                              "Give the quantile and tail mean at these probabilities"},
                             {"upper", &upper_, "Probabilities refer to the upper tail"},
                             {"draws", &draws_, "Give this many random values"},
                             {"seed", &seed_, "Seed of the draws"},
                             {"threads", &execution_.threads, "Threads; by default, all cores"}},
                            output_.options())};
  }

  ExitCode run() override {
    if (!points_.empty() + !probabilities_.empty() + draws_.has_value() > 1) {
      throw_input_error("give only one of --at, --quantiles and --draws");
    }
    if (log_ && points_.empty()) throw_input_error("--log goes with --at");
    if (upper_ && probabilities_.empty()) throw_input_error("--upper goes with --quantiles");
    const Distribution distribution = distribution_.make_distribution(execution_);
    output_.show(!points_.empty()          ? evaluate_points(distribution)
                 : !probabilities_.empty() ? evaluate_quantiles(distribution)
                 : draws_                  ? draw_sample(distribution, *draws_)
                                           : tabulate_properties(distribution));
    return ExitCode::success;
  }

  Table evaluate_points(const Distribution& distribution) const {
    const Scale scale = log_ ? Scale::log : Scale::plain;
    std::vector<double> density(points_.size()), lower(points_.size()), upper(points_.size());
    distribution.density(points_, scale, density);
    distribution.probability(points_, Tail::lower, scale, lower);
    distribution.probability(points_, Tail::upper, scale, upper);
    const std::string prefix = log_ ? "log" : "";
    return Table()
        .add("x", points_)
        .add(prefix + "pdf", density)
        .add(prefix + "cdf", lower)
        .add(prefix + "sf", upper);
  }

  Table evaluate_quantiles(const Distribution& distribution) const {
    for (const double p : probabilities_) {
      const bool is_probability = 0 <= p && p <= 1;
      if (!is_probability) throw_input_error("--quantiles has {}, but each must be from 0 to 1", p);
    }
    const Tail tail = upper_ ? Tail::upper : Tail::lower;
    std::vector<double> quantiles(probabilities_.size()), means(probabilities_.size());
    distribution.quantile(probabilities_, tail, Scale::plain, quantiles);
    distribution.tail_mean(probabilities_, tail, means);
    return Table().add("p", probabilities_).add("quantile", quantiles).add("tail_mean", means);
  }

  Table draw_sample(const Distribution& distribution, int count) const {
    if (count < 0) throw_input_error("--draws cannot be negative");
    std::vector<double> values(count);
    distribution.sample(seed_, values);
    return Table().add("x", std::move(values));
  }

  static Table tabulate_properties(const Distribution& distribution) {
    const std::vector<std::string> names = Distribution::property_names();
    std::vector<double> values;
    values.reserve(names.size());
    for (const std::string& name : names) values.push_back(distribution.property(name).front());
    return Table().add("property", Column::text(names)).add("value", values);
  }

  DistributionArguments distribution_;
  std::vector<double> points_;
  std::vector<double> probabilities_;
  std::optional<int> draws_;
  std::uint64_t seed_ = 0;
  bool log_ = false;
  bool upper_ = false;
  TableOutput output_;
  Execution execution_;
};

}  // namespace

std::unique_ptr<Command> make_dist_command() { return std::make_unique<Dist>(); }

}  // namespace skewfit::cli
