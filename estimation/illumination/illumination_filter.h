#pragma once

#include <optional>

#include "estimation/daylight/light.h"
#include "estimation/options.h"

namespace gnomon {

/// The filter's state is six triples. All but the glows are logarithms, in red, green and blue.
enum class Quantity {
  kIrradiance,  ///< Of sun and sky together on open ground, in camera units.
  kSkyShare,    ///< The sky's part in that.
  kGlows,       ///< The green shares of aureole, horizon and corona.
  kAlbedoGain,  ///< The ground's true albedo over what it is taken for: its colour, and rain or snow.
  kShadeBias,   ///< What still shade says of the sky's share, over the truth.
  kSkyBias,     ///< The same for the sky in view.
};
inline constexpr int kStateSize = 18;

/// Three linear functions of the state. A row of zeros is left out.
using StateRows = Eigen::Matrix<double, 3, kStateSize>;

/// The rows that pick one triple. Sums of them are sums of triples.
StateRows RowsOf(Quantity quantity);

/// The direction in which the sky's share can change without the still scene saying so. Only shadows, or
/// their absence, measure it.
StateRows UnwitnessedShare();

/// What one source of evidence says: `rows` times the state is `value`.
struct Measurement {
  StateRows rows;
  Eigen::Array3f value;
  Eigen::Array3f deviation;
  /// For how long its error stays the same. Without one, the error is new in each frame.
  std::optional<Seconds> correlation_time{};
};

/// A Kalman filter for the light. Its covariance says what is known, and so whether there is a light to give.
///
/// Most errors here persist from frame to frame, so that repeating a measurement adds no knowledge. Such a
/// measurement brings the variance down to its own at most, and is followed with its correlation time.
class IlluminationFilter {
 public:
  IlluminationFilter();

  /// Takes a known change, such as one of exposure.
  void Shift(Quantity quantity, const Eigen::Array3f& change);

  /// Lets time pass.
  void Predict(Seconds interval);

  /// Adds variance along a direction, nine tenths of it in all three channels alike.
  void Loosen(const StateRows& direction, float variance);

  /// The variance that a jump of the state would need to explain the measurement; 0 if noise explains it.
  float Surprise(const Measurement& measurement) const;

  /// `interval` is the time since the last frame that was analysed.
  void Update(const Measurement& measurement, Seconds interval);

  Eigen::Array3f Mean(const StateRows& rows) const { return (rows * state_).cast<float>(); }
  Eigen::Array3f Mean(Quantity quantity) const { return Mean(RowsOf(quantity)); }
  float Deviation(Quantity quantity, int channel) const;
  /// The greatest of the three.
  float Deviation(Quantity quantity) const {
    return std::max({Deviation(quantity, 0), Deviation(quantity, 1), Deviation(quantity, 2)});
  }

 private:
  Eigen::Matrix<double, kStateSize, 1> state_;
  Eigen::Matrix<double, kStateSize, kStateSize> covariance_;
};

}  // namespace gnomon
