#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include "binding.hpp"
#include "skewfit/compare.hpp"
#include "skewfit/discriminate.hpp"
#include "skewfit/fit_each.hpp"
#include "skewfit/goodness_of_fit.hpp"
#include "skewfit/report.hpp"
#include "skewfit/simulate.hpp"

// Each job has two functions: NAME_part runs a part, and NAME puts the parts together. What passes
// between them is plain data, which an executor can pickle.

namespace skewfit::python {
namespace {

using RawPart = std::pair<int, int>;
using RawFit =
    std::tuple<std::size_t, std::string, std::optional<Result>, std::string, NamedValues>;

Part read_part(RawPart part) { return {part.first, part.second}; }

std::vector<NamedFit> read_fits(const std::vector<RawFit>& raw) {
  std::vector<NamedFit> fits;
  fits.reserve(raw.size());
  for (const auto& [position, name, fit, error_message, measures] : raw) {
    fits.push_back({position, name, fit, error_message, measures});
  }
  return fits;
}

std::vector<RawFit> pack_fits(const std::vector<NamedFit>& fits) {
  std::vector<RawFit> raw;
  raw.reserve(fits.size());
  for (const NamedFit& named : fits) {
    raw.emplace_back(named.position, named.name, named.fit, named.error_message, named.measures);
  }
  return raw;
}

Study read_study(const nb::tuple& raw) {
  return {nb::cast<std::string>(raw[0]), nb::cast<NamedValues>(raw[1]), read_table(raw[2]),
          nb::cast<std::vector<std::string>>(raw[3])};
}

nb::tuple pack_study(const Study& study) {
  return nb::make_tuple(study.title, study.values, study.table, study.notes, study.replicates);
}

// Binds a study of a distribution or a result, whose parts are tables of replicates.
template <class Subject, class Input, class Struct>
void bind_replicates(nb::module_& module, const char* name, const char* part_name,
                     Table (*run_part)(const Input&, const Struct&, Part),
                     Study (*merge)(const Input&, const Struct&, std::span<const Table>)) {
  module.def(part_name, [run_part](const Subject& subject, const nb::dict& given, RawPart part) {
    const auto options = read_options<Struct>(given);
    return without_gil([&] { return run_part(subject, options, read_part(part)); });
  });
  module.def(name, [merge](const Subject& subject, const nb::dict& given, const nb::list& parts) {
    const auto options = read_options<Struct>(given);
    const std::vector<Table> tables = read_tables(parts);
    return pack_study(without_gil([&] { return merge(subject, options, tables); }));
  });
}

template <class Struct>
void bind_fits_part(nb::module_& module, const char* name,
                    std::vector<NamedFit> (*run_part)(const Table&, const std::string&,
                                                      const Struct&, Part)) {
  module.def(name, [run_part](nb::handle source, const std::string& formula, const nb::dict& given,
                              RawPart part) {
    const auto options = read_options<Struct>(given);
    Data data(source);
    const Table table = data.load(columns_for(formula, options, data.names()));
    return pack_fits(
        without_gil([&] { return run_part(table, formula, options, read_part(part)); }));
  });
}

}  // namespace

void bind_study(nb::module_& module) {
  bind_replicates<Distribution>(module, "pcs", "pcs_part", pcs_part, pcs);
  bind_replicates<Result>(module, "goodness_of_fit", "goodness_of_fit_part", goodness_of_fit_part,
                          goodness_of_fit);
  bind_replicates<Distribution>(module, "simulate", "simulate_part", simulate_part, simulate);
  bind_replicates<Result>(module, "simulate", "simulate_part", simulate_part, simulate);

  bind_fits_part(module, "fit_each_part", fit_each_part);
  module.def("fit_each",
             [](const std::vector<RawFit>& fits) { return pack_study(fit_each(read_fits(fits))); });
  bind_fits_part(module, "compare_part", compare_part);
  module.def("compare", [](const std::vector<RawFit>& fits, const nb::dict& given) {
    const auto options = read_options<CompareOptions>(given);
    const Comparison all = without_gil([&] { return compare(read_fits(fits), options); });
    return nb::make_tuple(pack_study(all), pack_fits(all.fits), all.best.has_value());
  });

  module.def("sample_size", [](const Distribution& distribution, const nb::dict& given,
                               nb::handle pcs_at) {
    const auto at = [&](int n) { return read_study(nb::cast<nb::tuple>(pcs_at(n))); };
    return pack_study(sample_size(distribution, read_options<SampleSizeOptions>(given), at));
  });
  module.def("kl_divergence", kl_divergence, ReleasesGil());
  module.def("hellinger_distance", hellinger_distance, ReleasesGil());

  module.def("study_report", [](const nb::tuple& raw, const nb::dict& given) {
    return report(read_study(raw), read_options<PlotOptions>(given));
  });
  module.def(
      "comparison_report",
      [](const nb::tuple& raw, const std::vector<RawFit>& fits, const std::optional<Result>& best,
         const nb::dict& given) {
        const auto options = read_options<PlotOptions>(given);
        const Comparison comparison{read_study(raw), read_fits(fits), best};
        return without_gil([&] { return report(comparison, options); });
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("study_text", [](const nb::tuple& raw) { return summary(read_study(raw)); });
  module.def("study_json", [](const nb::tuple& raw) { return summary_json(read_study(raw)); });
  module.def(
      "comparison_json",
      [](const nb::tuple& raw, const std::string& name, const std::optional<Result>& best) {
        return summary_json(Comparison{read_study(raw), {{0, name}}, best});
      },
      nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace skewfit::python
