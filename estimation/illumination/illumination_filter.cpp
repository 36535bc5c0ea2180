#include "estimation/illumination/illumination_filter.h"

#include <Eigen/LU>

#include "estimation/numbers.h"

namespace gnomon {
namespace {

/// Stands for knowing nothing.
constexpr double kVastVariance = 1e3;
/// Keeps a row of zeros invertible.
constexpr double kTinyVariance = 1e-12;

int IndexOf(Quantity quantity) { return 3 * static_cast<int>(quantity); }

}  // namespace

StateRows RowsOf(Quantity quantity) {
  StateRows rows = StateRows::Zero();
  rows.middleCols<3>(IndexOf(quantity)).setIdentity();
  return rows;
}

StateRows UnwitnessedShare() {
  return RowsOf(Quantity::kSkyShare) - RowsOf(Quantity::kShadeBias) - RowsOf(Quantity::kSkyBias);
}

IlluminationFilter::IlluminationFilter() {
  state_.setZero();
  state_.segment<3>(IndexOf(Quantity::kSkyShare)).setConstant(std::log(kFilter.usual_sky_share));
  state_.segment<3>(IndexOf(Quantity::kGlows)) = Eigen::Vector3f(kSkyShape.usual.data()).cast<double>();
  covariance_.setZero();
  Loosen(UnwitnessedShare(), Square(kFilter.unknown_share_log));
  auto variances = covariance_.diagonal();
  variances.segment<3>(IndexOf(Quantity::kGlows)) =
      Eigen::Array3f(kSkyShape.deviation.data()).square().cast<double>();
  const int gain = IndexOf(Quantity::kAlbedoGain);
  covariance_.block<3, 3>(gain, gain).setConstant(Square(kFilter.albedo_deviation_log));
  variances.segment<3>(gain) += Eigen::Vector3d(kVastVariance, 0, kVastVariance);
}

void IlluminationFilter::Shift(Quantity quantity, const Eigen::Array3f& change) {
  state_.segment<3>(IndexOf(quantity)) += change.matrix().cast<double>();
}

void IlluminationFilter::Predict(Seconds interval) {
  const float hours = HoursOf(interval);
  // Exposure can do anything, so the irradiance is measured afresh in each frame.
  const int irradiance = IndexOf(Quantity::kIrradiance);
  covariance_.middleRows<3>(irradiance).setZero();
  covariance_.middleCols<3>(irradiance).setZero();
  auto variances = covariance_.diagonal();
  variances.segment<3>(irradiance).setConstant(1e3 * kVastVariance);

  Loosen(RowsOf(Quantity::kSkyShare), Square(kFilter.share_drift_log) * hours);
  Loosen(RowsOf(Quantity::kShadeBias), Square(kFilter.bias_drift_log) * hours);
  Loosen(RowsOf(Quantity::kSkyBias), Square(kFilter.bias_drift_log) * hours);
  variances.segment<3>(IndexOf(Quantity::kGlows)).array() += Square(kFilter.shape_drift) * hours;
  const int gain = IndexOf(Quantity::kAlbedoGain);
  covariance_.block<3, 3>(gain, gain).array() += Square(kFilter.albedo_drift_log) * hours;
  variances.segment<3>(gain) += Eigen::Vector3d(1, 0, 1) * Square(kFilter.colour_drift_log) * hours;
}

void IlluminationFilter::Loosen(const StateRows& direction, float variance) {
  const Eigen::Matrix3d channels = Eigen::Matrix3d::Constant(0.9) + 0.1 * Eigen::Matrix3d::Identity();
  covariance_ += direction.transpose().lazyProduct(StateRows(variance * channels * direction));
}

float IlluminationFilter::Surprise(const Measurement& measurement) const {
  const StateRows spread = measurement.rows.lazyProduct(covariance_);
  const float expected =
      ToFloat(spread.cwiseProduct(measurement.rows).sum() / 3) + measurement.deviation.square().mean();
  const float found = (measurement.value - Mean(measurement.rows)).square().mean();
  return std::max(0.0F, found - Square(kFilter.surprise_deviations) * expected);
}

void IlluminationFilter::Update(const Measurement& measurement, Seconds interval) {
  const StateRows spread = measurement.rows.lazyProduct(covariance_);
  const Eigen::Matrix3d predicted =
      spread.lazyProduct(measurement.rows.transpose()) + kTinyVariance * Eigen::Matrix3d::Identity();
  const Eigen::Array3d own = measurement.deviation.square().cast<double>();
  const Eigen::Vector3d residual = measurement.value.matrix().cast<double>() - measurement.rows * state_;

  // Both kinds move the measured functions and give them a new covariance. The rest of the state follows by
  // its regression on them.
  Eigen::Matrix3d gain = predicted * (predicted + Eigen::Matrix3d(own.matrix().asDiagonal())).inverse();
  Eigen::Matrix3d updated = gain * own.matrix().asDiagonal();
  if (measurement.correlation_time) {
    const Eigen::Array3d over_own = predicted.diagonal().array() / own;
    const Eigen::Array3d share =
        (1 - 1 / over_own).max(BlendFactor(interval, *measurement.correlation_time) * over_own.min(1));
    const Eigen::Matrix3d kept = (1 - share).sqrt().matrix().asDiagonal();
    gain = share.matrix().asDiagonal();
    updated = kept * predicted * kept;
    updated.diagonal() = (over_own > 1).select(own, updated.diagonal().array() + share * own);
  }
  const StateRows regression = predicted.inverse() * spread;
  state_ += regression.transpose() * (gain * residual);
  covariance_ += regression.transpose().lazyProduct(StateRows((updated - predicted) * regression));
  covariance_ = ((covariance_ + covariance_.transpose()) / 2).eval();
}

float IlluminationFilter::Deviation(Quantity quantity, int channel) const {
  return ToFloat(std::sqrt(std::max(0.0, covariance_.diagonal()[IndexOf(quantity) + channel])));
}

}  // namespace gnomon
