// Routines for any fitted model.

#include "routine.hpp"
#include "skewfit/columns.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/predict.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::r {
namespace {

using Texts = std::vector<std::string>;

Table load_columns(const Result& fit, const Data& data, std::span<const std::string> expressions) {
  return data.load(columns_in(expressions, data.names(), fit.columns_for_data(data.names())));
}

// From an integer vector that counts from 1.
std::vector<std::size_t> read_indices(SEXP numbers) {
  std::vector<std::size_t> indices;
  for (const int number : get_elements<int>(numbers)) indices.push_back(number - 1);
  return indices;
}

void add_accessors(Routines& routines) {
  routines.add("summary", [](const Result& fit) { return summary(fit); });
  routines.add("estimates", [](const Result& fit, SEXP level) {
    return fit.estimate_table(read_value<double>("level", level));
  });
  routines.add("covariance", [](const Result& fit) { return fit.covariance(); });
  routines.add("columns", [](const Result& fit) { return fit.columns(); });
  routines.add("subset", [](const Result& fit) { return fit.subset(); });
  routines.add("rows", [](const Result& fit) { return write_data_frame(fit.get_rows()); });
  routines.add("row_numbers", [](const Result& fit) { return write_row_numbers(fit.get_rows()); });
  routines.add("is_series", [](const Result& fit) { return fit.is_series(); });
  routines.add("with_data", [](const Result& fit, const Data& data, SEXP order) {
    return fit.with_data(load_columns(fit, data, {}), read_indices(order));
  });
  routines.add("with_columns",
               [](const Result& fit, const Data& data, const Texts& expressions, SEXP positions) {
                 return with_columns(fit, load_columns(fit, data, expressions), expressions,
                                     read_indices(positions));
               });
  routines.add("save", [](const Result& fit, SEXP path) {
    save(fit, read_path(path));
    return sexp();
  });
  routines.add("load", [](SEXP path) { return load(read_path(path)); });
}

void add_prediction(Routines& routines) {
  routines.add("predict", [](const Result& fit, SEXP given, const PredictOptions& options) {
    if (Rf_isNull(given)) return predict(fit, options);
    const Data data(given);
    return predict(fit, data.load(columns_for(fit, data.names())), options);
  });
  routines.add("fitted_law", [](const Result& fit, SEXP given) {
    if (Rf_isNull(given)) return fitted_law(fit);
    const Data data(given);
    return fitted_law(fit, data.load(columns_for(fit, data.names())));
  });
}

void add_inference(Routines& routines) {
  routines.add("intervals", [](const Result& fit, const IntervalOptions& options) {
    return intervals(fit, options);
  });
  routines.add("profile",
               [](const Result& fit, const std::string& name, const ProfileOptions& options) {
                 return profile(fit, name, options);
               });
  routines.add("with_errors", [](const Result& fit, const ErrorOptions& options, SEXP threads) {
    return with_errors(fit, options, {read_value<int>("threads", threads)});
  });
  routines.add("scores", [](const Result& fit) {
    const Scores found = scores(fit);
    return make_named_list({{"names", to_r(found.names)},
                            {"rows", to_r(found.rows)},
                            {"inverse_bread", to_r(found.inverse_bread)},
                            {"counts", to_r(found.counts)}});
  });
  routines.add("wald_test", [](const Result& fit, const Texts& restrictions) {
    return wald_test(fit, restrictions);
  });
  routines.add("lr_test", [](const Result& restricted, const Result& full) {
    return lr_test(restricted, full);
  });
  routines.add("vuong_test",
               [](const Result& first, const Result& second) { return vuong_test(first, second); });
  routines.add("normality_tests", [](const Result& fit, const NormalityOptions& options) {
    return normality_tests(fit, options);
  });
  routines.add("beside_least_squares", [](const Result& fit) { return beside_least_squares(fit); });
  routines.add("residuals", [](const Result& fit, const ResidualOptions& options) {
    return residuals(fit, options);
  });
  routines.add("balance",
               [](const Result& fit, const std::string& by) { return balance(fit, by); });
  routines.add("balance_data",
               [](const Result& fit, const std::string& by, const Data& data, SEXP positions) {
                 const Table table = load_columns(fit, data, {&by, by.empty() ? 0U : 1U});
                 return balance(fit, by, table, read_indices(positions));
               });
}

}  // namespace

void add_results(Routines& routines) {
  add_accessors(routines);
  add_prediction(routines);
  add_inference(routines);
}

}  // namespace skewfit::r
