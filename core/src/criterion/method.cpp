#include "criterion/method.hpp"

#include "base/input_error.hpp"
#include "criterion/huber.hpp"
#include "criterion/lid.hpp"
#include "criterion/lq.hpp"

namespace skewfit {
namespace {

using Kind = EstimationMethod::Kind;

// It makes the location 95% efficient on normal data.
constexpr double default_tuning = 1.345;

void check_option_compatibility(const CriterionOptions& options, Kind kind) {
  if (kind != Kind::lq && kind != Kind::lid && (options.q || options.raw)) {
    throw_input_error("{} requires criterion = 'lq' or 'lid'", options.q ? "q" : "raw");
  }
  if (kind != Kind::huber && options.tuning)
    throw_input_error("tuning requires criterion = 'huber'");
  if (kind != Kind::lid && (!options.contaminant.empty() || !options.contaminant_fixed.empty())) {
    throw_input_error("contaminant and contaminant_fixed require criterion = 'lid'");
  }
}

void check_variance_power(const Family& family, const ParameterVector& fixed) {
  if (family.info().equivariance != Equivariance::mean_dispersion) return;
  if (fixed[2] <= 1) throw_input_error("criterion 'lq' needs a power above 1, not {}", fixed[2]);
  if (family.info().name == "geotweedie" && fixed[2] == 2 && fixed[1] != 0) {
    throw_input_error(
        "criterion 'lq' does not exist for geotweedie at power 2: the density is unbounded at 0, "
        "and its power 2 - q is not integrable");
  }
}

}  // namespace

EstimationMethod EstimationMethod::parse(const CriterionOptions& options, const Family& family,
                                         const ParameterVector& fixed) {
  static const std::vector<std::string> names{"ml", "lq", "lid", "huber"};
  EstimationMethod method{
      .kind = static_cast<Kind>(require_name_index("criterion", options.criterion, names)),
      .q = options.q.value_or(not_a_number),
      .raw = options.raw,
      .tuning = options.tuning.value_or(default_tuning)};
  check_option_compatibility(options, method.kind);
  if (options.q && !(method.q > 0 && method.q <= 1)) {
    throw_input_error("q is {}, but must be above 0 and at most 1", method.q);
  }
  if (!(method.tuning >= 0.01 && method.tuning <= 100)) {
    throw_input_error("tuning is {}, but must be from 0.01 to 100", method.tuning);
  }
  if (method.kind == Kind::huber && family.info().name != "normal") {
    throw_input_error(
        "criterion 'huber' is calibrated on the normal family; for {}, use criterion = 'lq'",
        family.info().name);
  }
  if (method.kind == Kind::lq) check_variance_power(family, fixed);
  if (method.kind == Kind::lid) method.contaminant = make_contaminant(family, fixed, options);
  if (!options.q && (method.raw || method.kind == Kind::lid)) {
    throw_input_error("give q: it is chosen from the data only for criterion 'lq' without raw");
  }
  return method;
}

std::string EstimationMethod::get_title() const {
  switch (kind) {
    case Kind::lq:
      return raw ? "raw Lq-likelihood" : "centred Lq-likelihood";
    case Kind::lid:
      return fmt::format("{} least informative distribution", raw ? "raw" : "corrected");
    case Kind::huber:
      return "Huber's proposal 2";
    default:
      return "maximum likelihood";
  }
}

std::shared_ptr<const Criterion> make_criterion(const Family& family,
                                                const EstimationMethod& method,
                                                const Calibration& calibration) {
  if (method.kind == Kind::huber)
    return make_huber(method.tuning, calibration.residual_df_fraction);
  if (method.kind == Kind::lid) {
    return make_lid(family, method.contaminant, method.q, calibration.log_unit);
  }
  if (method.kind == Kind::ml || method.q == 1) return nullptr;
  return make_lq(family, method.q, !method.raw, calibration.log_unit);
}

}  // namespace skewfit
