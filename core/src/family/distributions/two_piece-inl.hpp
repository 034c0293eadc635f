// Builds a two-piece family from a profile and a skew. two_piece.hpp defines the distribution.
//
// A family's distribution derives from TwoPieceDistribution. It gives `info`, its `units`, and
// `constants`, which returns symmetric(profile) or skewed(skew, profile).

#if defined(SKEWFIT_FAMILY_LAWS_TWO_PIECE_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_LAWS_TWO_PIECE_INL
#undef SKEWFIT_FAMILY_LAWS_TWO_PIECE_INL
#else
#define SKEWFIT_FAMILY_LAWS_TWO_PIECE_INL
#endif

#include <numbers>

#include "family/distributions/profiles-inl.hpp"
#include "family/distributions/two_piece.hpp"
#include "family/distributions/two_piece_draw.hpp"
#include "family/standard_kernel-inl.hpp"
#include "numeric/halves-inl.hpp"

SKEWFIT_TARGET_BEGIN

template <class InverseWidth, class Profile>
struct TwoPieceConstants {
  Lanes skew;
  InverseWidth left;  ///< u / z on the left of the mode
  InverseWidth right;
  Profile profile;
};

template <class StandardForm>
struct TwoPieceDistribution {
  template <class Profile>
  SKEWFIT_INLINE static auto symmetric(const Profile& profile) {
    return skewed(Lanes(0), profile);
  }

  template <Number Skew, class Profile>
  SKEWFIT_INLINE static auto skewed(const Skew& skew, const Profile& profile) {
    auto left = reciprocal(StandardForm::units.unit * (1 + skew));
    auto right = reciprocal(StandardForm::units.unit * (1 - skew));
    return TwoPieceConstants<decltype(left), Profile>{value_of(skew), left, right, profile};
  }

  SKEWFIT_INLINE static auto log_density(const auto& z, const auto& distribution,
                                         double smoothing) {
    if constexpr (StandardForm::info.find(ParameterRole::skew).has_value()) {
      const auto u = z * select(is_left_of_mode(value_of(z), distribution.skew), distribution.left,
                                distribution.right);
      return distribution.profile.log_density(u, smoothing) - std::log(StandardForm::units.unit);
    } else {
      static_assert(StandardForm::units.unit == 1);
      return distribution.profile.log_density(z, smoothing);
    }
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& z, const auto& distribution) {
    const Mask left = is_left_of_mode(z, distribution.skew);
    return join_halves({0.5 + 0.5 * distribution.skew, 0.5 - 0.5 * distribution.skew}, left,
                       distribution.profile.log_tails(
                           abs(z) * select(left, distribution.left, distribution.right)));
  }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, const auto& distribution) {
    const HalfQuantile half_quantile = find_half(log_tails_at_mode(distribution.skew), at);
    return StandardForm::units.unit * (select(half_quantile.left, -1, 1) - distribution.skew) *
           distribution.profile.quantile(half_quantile.distance);
  }

  SKEWFIT_INLINE static double draw(RandomStream& stream, const ParameterVector& point) {
    return draw_two_piece(stream, form(point));
  }

  SKEWFIT_INLINE static TwoPieceParameters form(const ParameterVector& point) {
    constexpr auto skew = StandardForm::info.find(ParameterRole::skew);
    constexpr auto power = StandardForm::info.find(ParameterRole::peak_power);
    constexpr auto tail = StandardForm::info.find(ParameterRole::shape);
    TwoPieceParameters form{StandardForm::units, point[0], point[1], 0,
                            StandardForm::info.peak_power};
    if constexpr (skew.has_value()) form.skew = point[*skew];
    if constexpr (power.has_value()) form.power = point[*power];
    if constexpr (tail.has_value()) form.tail_index = point[*tail] * (power ? form.power : 1);
    return form;
  }

 private:
  // The mode belongs to the wider side, so that a one-sided limit has positive density there.
  SKEWFIT_INLINE static Mask is_left_of_mode(const Lanes& z, const Lanes& skew) {
    return (z < 0) | ((z == 0) & (skew > 0));
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails_at_mode(const Lanes& skew) {
    if constexpr (StandardForm::info.find(ParameterRole::skew).has_value()) {
      return {log(0.5 + 0.5 * skew), log(0.5 - 0.5 * skew)};
    } else {
      return {-std::numbers::ln2, -std::numbers::ln2};
    }
  }
};

template <class StandardForm>
class TwoPieceFamily final : public StandardFamily<StandardForm> {
 public:
  Interval support(const ParameterVector& point) const override {
    return two_piece_support(StandardForm::form(point));
  }
  Moments moments(const ParameterVector& point) const override {
    return two_piece_moments(StandardForm::form(point));
  }
  double entropy(const ParameterVector& point) const override {
    const TwoPieceParameters form = StandardForm::form(point);
    const bool cancels = form.tail_index > 100 && form.tail_index < infinity;
    return cancels ? Family::entropy(point) : two_piece_entropy(form);
  }
  Matrix information(const ParameterVector& point) const override {
    return two_piece_information(StandardForm::info, StandardForm::form(point));
  }
  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& residual_moments) const override {
    return get_two_piece_starting_values(StandardForm::info, residual_moments);
  }
};

SKEWFIT_TARGET_END

#endif
