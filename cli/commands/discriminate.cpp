#include "skewfit/discriminate.hpp"

#include "cli/study_command.hpp"

// The subcommands that discriminate between distributions: pcs, sample-size and divergence.

namespace skewfit::cli {
namespace {

constexpr std::string_view distribution_help = "A distribution, such as 'gamma(shape=2, scale=1)'";

template <class Settings>
class DistributionStudy : public StudyCommand {
 public:
  using Job = Study(const Distribution&, const Settings&);

  DistributionStudy(Job* job, std::string_view summary, std::string_view example)
      : job_(job), summary_(summary), example_(example) {}

 private:
  Usage get_usage() override {
    return {.summary = summary_,
            .example = example_,
            .arguments = {{"law", &distribution_, distribution_help}},
            .required_count = 1,
            .options = join(options_of(options_), output_options())};
  }

  ExitCode run() override {
    check_output();
    options_.execution.on_progress = show_progress;
    return show(job_(parse_law(distribution_), options_));
  }

  Job* job_;
  std::string_view summary_;
  std::string_view example_;
  std::string distribution_;
  Settings options_;
};

class Divergence : public Command {
  Usage get_usage() override {
    return {.summary = "Compute divergences between two distributions",
            .example = "skewfit divergence 't(df=5)' 'normal(scale=1.29)'",
            .arguments = {{"law", &distribution_, distribution_help},
                          {"other", &other_, "The second distribution"}},
            .required_count = 2,
            .options = output_.options()};
  }

  ExitCode run() override {
    const Distribution f = parse_law(distribution_);
    const Distribution g = parse_law(other_);
    output_.show(Table()
                     .add("kl", {kl_divergence(f, g)})
                     .add("reverse_kl", {kl_divergence(g, f)})
                     .add("hellinger", {hellinger_distance(f, g)}));
    return ExitCode::success;
  }

  std::string distribution_;
  std::string other_;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_pcs_command() {
  using Pcs = DistributionStudy<PcsOptions>;
  return std::make_unique<Pcs>(
      static_cast<Pcs::Job*>(pcs), "Estimate the probability of selecting the true family",
      "skewfit pcs 'gamma(shape=2, scale=1)' --rivals weibull,lognormal --n 50");
}

std::unique_ptr<Command> make_sample_size_command() {
  using SampleSize = DistributionStudy<SampleSizeOptions>;
  return std::make_unique<SampleSize>(
      static_cast<SampleSize::Job*>(sample_size),
      "Find the sample size needed to select the true family",
      "skewfit sample-size 't(df=5)' --rivals laplace --probability 0.95");
}

std::unique_ptr<Command> make_divergence_command() { return std::make_unique<Divergence>(); }

}  // namespace skewfit::cli
