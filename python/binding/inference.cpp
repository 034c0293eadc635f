#include "skewfit/inference.hpp"

#include <algorithm>

#include "binding.hpp"
#include "skewfit/columns.hpp"

namespace skewfit::python {
namespace {

Table load_columns(const Result& result, Data& data, std::span<const std::string> expressions) {
  return data.load(columns_in(expressions, data.names(), result.columns_for_data(data.names())));
}

Result add_columns(const Result& result, nb::handle source,
                   const std::vector<std::string>& expressions,
                   const Input<std::size_t>& positions) {
  Data data(source);
  const Table table = load_columns(result, data, expressions);
  return without_gil([&] { return with_columns(result, table, expressions, to_span(positions)); });
}

Table balance_data(const Result& result, const std::string& by, nb::handle source,
                   const Input<std::size_t>& positions) {
  Data data(source);
  const Table table = load_columns(result, data, {&by, by.empty() ? 0U : 1U});
  return without_gil([&] { return balance(result, by, table, to_span(positions)); });
}

struct ErrorJob {
  explicit ErrorJob(const nb::dict& given) {
    Options options = options_of(errors);
    options.push_back({"threads", &execution.threads});
    set_options(options, given);
  }

  ErrorOptions errors;
  Execution execution;
};

Result change_errors(const Result& result, const nb::dict& given) {
  const ErrorJob job(given);
  return without_gil([&] { return with_errors(result, job.errors, job.execution); });
}

// `part` is an index and the number of parts.
Matrix compute_bootstrap_part(const Result& result, const nb::dict& given,
                              std::pair<std::size_t, std::size_t> part) {
  const ErrorJob job(given);
  const auto replicates = static_cast<std::size_t>(std::max(job.errors.replicates, 0));
  const std::size_t first = replicates * part.first / part.second;
  const std::size_t count = replicates * (part.first + 1) / part.second - first;
  return without_gil(
      [&] { return bootstrap_draws(result, job.errors, first, count, job.execution); });
}

Result apply_bootstrap_draws(const Result& result, const nb::dict& given,
                             const nb::ndarray<const double, nb::ndim<2>, nb::c_contig>& all) {
  const ErrorJob job(given);
  Matrix draws(all.shape(0), all.shape(1));
  std::copy_n(all.data(), all.size(), draws.entries().begin());
  return without_gil(
      [&] { return with_bootstrap(result, job.errors, std::move(draws), job.execution); });
}

}  // namespace

void bind_inference(nb::module_& module) {
  module.def("intervals", [](const Result& result, const nb::dict& given) {
    const auto options = read_options<IntervalOptions>(given);
    return without_gil([&] { return intervals(result, options); });
  });
  module.def("normality_tests", [](const Result& result, const nb::dict& given) {
    const auto options = read_options<NormalityOptions>(given);
    return without_gil([&] { return normality_tests(result, options); });
  });
  module.def("residuals", [](const Result& result, const nb::dict& given) {
    const auto options = read_options<ResidualOptions>(given);
    return without_gil([&] { return residuals(result, options); });
  });
  module.def("wald_test", [](const Result& result, const std::vector<std::string>& restrictions) {
    return without_gil([&] { return wald_test(result, restrictions); });
  });
  module.def("profile", [](const Result& result, const std::string& name, const nb::dict& given) {
    const auto options = read_options<ProfileOptions>(given);
    return without_gil([&] { return profile(result, name, options); });
  });
  module.def("scores", [](const Result& result) {
    const Scores parts = without_gil([&] { return scores(result); });
    return nb::make_tuple(parts.names, parts.rows);
  });
  module.def("with_columns", add_columns);
  module.def("balance_data", balance_data);
  module.def("with_errors", change_errors);
  module.def("bootstrap_part", compute_bootstrap_part);
  module.def("with_bootstrap", apply_bootstrap_draws);
  module.def("lr_test", lr_test, ReleasesGil());
  module.def("vuong_test", vuong_test, ReleasesGil());
  module.def("beside_least_squares", beside_least_squares, ReleasesGil());
  module.def("balance", nb::overload_cast<const Result&, const std::string&>(balance),
             ReleasesGil());
}

}  // namespace skewfit::python
