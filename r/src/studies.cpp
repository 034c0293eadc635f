// Studies that run many fits.

#include "model_routine.hpp"
#include "skewfit/compare.hpp"
#include "skewfit/discriminate.hpp"
#include "skewfit/fit_each.hpp"
#include "skewfit/goodness_of_fit.hpp"
#include "skewfit/simulate.hpp"

namespace skewfit::r {
namespace {

sexp write_study(const Study& study, Fields fields = {}) {
  for (const auto& [name, value] : study.values) fields.emplace_back(name, to_r(value));
  fields.emplace_back("table", to_r(study.table));
  fields.emplace_back("samples", to_r(study.replicates));
  fields.emplace_back("notes", to_r(study.notes));
  return make_report(std::move(fields), summary(study));
}

sexp write_fits(const std::vector<NamedFit>& fits) {
  return make_named_list(fits,
                         [](const NamedFit& one) { return std::pair(one.name, to_r(one.fit)); });
}

}  // namespace

void add_studies(Routines& routines) {
  add_model<CompareOptions>(routines, "compare", [](const auto&... all) {
    const Comparison found = compare(all...);
    return write_study(found, {{"title", to_r(found.title)},
                               {"best", to_r(found.best)},
                               {"fits", write_fits(found.fits)}});
  });
  add_model<EachOptions>(routines, "fit_each", [](const auto&... all) {
    const Fits found = fit_each(all...);
    return write_study(found, {{"fits", write_fits(found.fits)}});
  });
  routines.add("goodness_of_fit", [](const Result& fit, const GoodnessOptions& options) {
    return write_study(goodness_of_fit(fit, options));
  });
  routines.add("pcs", [](const Distribution& distribution, const PcsOptions& options) {
    return write_study(pcs(distribution, options));
  });
  routines.add("sample_size",
               [](const Distribution& distribution, const SampleSizeOptions& options) {
                 return write_study(sample_size(distribution, options));
               });
  routines.add("simulation_study", [](SEXP truth, const SimulateOptions& options) {
    const bool is_fit = Rf_inherits(truth, "skewfit");
    return write_study(
        simulate(is_fit ? Truth(read_result(truth)) : Truth(read_distribution(truth)), options));
  });
  routines.add("kl_divergence", [](const Distribution& distribution, const Distribution& other) {
    return kl_divergence(distribution, other);
  });
  routines.add("hellinger_distance",
               [](const Distribution& distribution, const Distribution& other) {
                 return hellinger_distance(distribution, other);
               });
}

}  // namespace skewfit::r
