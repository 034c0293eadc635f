#include "models/ar_garch/ar_garch_process.hpp"

#include <cmath>

#include "models/series/innovation.hpp"

namespace skewfit {

// One simulated path, or the expected path. Step s is at index `presample_count_ + s`.
class ArGarchProcess::Path {
 public:
  explicit Path(const ArGarchProcess& process)
      : phi_(process.phi),
        rule_(process.lags, process.variance_coefficients),
        presample_count_(process.errors.size()),
        errors_(process.errors),
        variances_(process.variances) {
    for (const double e : process.innovations) {
      squares_.push_back(square(e));
      negative_squares_.push_back(e < 0 ? square(e) : 0);
    }
    for (Vector* all : {&errors_, &variances_, &squares_, &negative_squares_})
      all->resize(presample_count_ + process.get_step_count());
  }

  double compute_ar_term(std::size_t step) const { return sum_weighted_lags(phi_, errors_, step); }
  double update_variance(std::size_t step) {
    return variances_[presample_count_ + step] =
               rule_.omega + sum_weighted_lags(rule_.arch, squares_, step) +
               sum_weighted_lags(rule_.gjr, negative_squares_, step) +
               sum_weighted_lags(rule_.garch, variances_, step);
  }
  /// Stores the step and returns its autoregressive error u.
  double record_step(std::size_t step, double innovation, double innovation_square,
                     double negative_square) {
    squares_[presample_count_ + step] = innovation_square;
    negative_squares_[presample_count_ + step] = negative_square;
    return errors_[presample_count_ + step] = compute_ar_term(step) + innovation;
  }

 private:
  double sum_weighted_lags(ConstSpan weights, const Vector& series, std::size_t step) const {
    double sum = 0;
    for (std::size_t j = 0; j < weights.size(); ++j)
      sum += weights[j] * series[presample_count_ + step - 1 - j];
    return sum;
  }

  ConstSpan phi_;
  VarianceRule rule_;
  std::size_t presample_count_;
  Vector errors_;
  Vector variances_;
  Vector squares_;
  Vector negative_squares_;
};

LocationScaleSeries ArGarchProcess::predict_next() const {
  Path path(*this);
  return {
      family, noise, {trend[0] + path.compute_ar_term(0)}, {std::sqrt(path.update_variance(0))}};
}

void ArGarchProcess::propagate_paths(Matrix& paths) const {
  Path path(*this);
  for (std::size_t i = 0; i < paths.columns(); ++i) {
    for (std::size_t step = 0; step < get_step_count(); ++step) {
      const double e = std::sqrt(path.update_variance(step)) * paths(step, i);
      paths(step, i) = trend[step] + path.record_step(step, e, square(e), square(std::min(e, 0.0)));
    }
  }
}

std::optional<ForecastProcess::ForecastMoments> ArGarchProcess::compute_moments() const {
  const Moments moments = family->moments(noise);
  const double downside = lags.gjr > 0 ? compute_downside_variance(*family, noise) : 0;
  PaddedSeries impulse_response(phi.size(),
                                get_step_count());  // of one innovation on each later value
  impulse_response.values()[0] = 1;
  apply_recursive_filter(phi, impulse_response);

  Path path(*this);
  ForecastMoments result;
  Vector expected;
  for (std::size_t step = 0; step < get_step_count(); ++step) {
    const double h = expected.emplace_back(path.update_variance(step));
    result.mean.push_back(trend[step] + path.record_step(step, moments.mean, h, downside * h));
    double sum = 0;
    for (std::size_t j = 0; j <= step; ++j)
      sum += square(impulse_response.values()[j]) * expected[step - j];
    result.sd.push_back(std::sqrt(sum * moments.variance));
  }
  return result;
}

}  // namespace skewfit
