#include "skewfit/iv.hpp"

#include "api/pipeline.hpp"
#include "models/iv/iv_estimator.hpp"

namespace skewfit {

Options options_of(IvOptions& options) {
  Options all = options_of(static_cast<ModelOptions&>(options));
  all.insert(all.begin(),
             {{"family", &options.family, "The distribution of the error; normal gives 2SLS"},
              {"sampling_weights", &options.sampling_weights,
               "Probability weights, with design-based standard errors"}});
  return all;
}

std::vector<std::string> columns_for(const std::string& formula, const std::string& instruments,
                                     const IvOptions& options,
                                     std::span<const std::string> available) {
  return list_all_columns(
      IvFormulas::parse(formula, instruments, options, available).list_columns(),
      {formula, instruments}, options, available);
}

Result iv(const Table& data, const std::string& formula, const std::string& instruments,
          const IvOptions& options) {
  const IvFormulas formulas = IvFormulas::parse(formula, instruments, options, data.names());
  ModelFrame model_frame =
      build_model_frame(data, formulas.list_columns(), formulas.list_required_values(), options);
  model_frame.keep_usable_rows(formulas.find_usable_rows(model_frame.rows));
  auto estimator = IvEstimator::from_data(formulas, options, model_frame.rows);
  return build_result(std::move(estimator), std::move(model_frame), options);
}

}  // namespace skewfit
