#include "estimation/shadows/still_edges.h"

#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

// In an octave's pixels: the two sides are read at two distances, each at three places along the edge.
constexpr float kNearSide = 3.5F;
constexpr float kFarSide = 6;
constexpr float kAlongSide = 3;
constexpr int kRim = 7;
constexpr int kSmallestOctave = 24;
/// A sharp step has this width, as its height over its slope, after the smoothing here.
constexpr float kSharpWidth = 3;
constexpr float kBlackFloor = 5e-4F;

/// One picture of the pyramid.
class Octave {
 public:
  /// `scale` is the number of the frame's pixels along one of `radiance`.
  Octave(const cv::Mat3f& radiance, int index, float scale) : index_(index), scale_(scale) {
    cv::extractChannel(radiance, sharp_green_, 1);
    cv::blur(radiance, smooth_, {3, 3});
    cv::extractChannel(smooth_, green_, 1);
    cv::Sobel(green_, slope_x_, CV_32F, 1, 0, 3, 1.0 / 8);
    cv::Sobel(green_, slope_y_, CV_32F, 0, 1, 3, 1.0 / 8);
    cv::magnitude(slope_x_, slope_y_, slope_);
  }

  void FindEdges(float least_step_log, std::vector<StillEdge>& edges) const {
    for (cv::Point pixel(0, kRim); pixel.y < green_.rows - kRim; ++pixel.y) {
      for (pixel.x = kRim; pixel.x < green_.cols - kRim; ++pixel.x) {
        // No step that fits between the near sides is less steep.
        if (slope_(pixel) < least_step_log / (2 * kNearSide) * green_(pixel)) continue;
        if (const std::optional<StillEdge> edge = EdgeAt(pixel, least_step_log)) edges.push_back(*edge);
      }
    }
  }

 private:
  std::optional<StillEdge> EdgeAt(cv::Point pixel, float least_step_log) const {
    const cv::Point2f normal = cv::Point2f(slope_x_(pixel), slope_y_(pixel)) / slope_(pixel);
    const auto at = [&](float across, float along = 0) {
      return cv::Point(cv::Point2f(pixel) + across * normal + along * cv::Point2f(-normal.y, normal.x));
    };
    if (slope_(pixel) < slope_(at(1)) || slope_(pixel) <= slope_(at(-1))) return std::nullopt;
    if (green_(at(kFarSide)) < (1 + least_step_log) * green_(at(-kFarSide))) return std::nullopt;
    const auto side = [&](float across) -> Rgb {
      const cv::Vec3f sum =
          smooth_(at(across, -kAlongSide)) + smooth_(at(across)) + smooth_(at(across, kAlongSide));
      return (Rgb(sum.val) / 3).log();
    };
    const std::array<Rgb, 4> sides = {side(-kFarSide), side(-kNearSide), side(kNearSide), side(kFarSide)};
    // The near sides may still lie in the penumbra.
    const Rgb dark = (2 * sides[0] + sides[1]) / 3;
    const Rgb bright = (2 * sides[3] + sides[2]) / 3;
    const float step_log = bright[1] - dark[1];
    const auto change_along = [&](float across) {
      return std::abs(std::log(green_(at(across, kAlongSide)) / green_(at(across, -kAlongSide))));
    };
    const float across =
        std::max((sides[0] - sides[1]).abs().maxCoeff(), (sides[2] - sides[3]).abs().maxCoeff());
    const float uneven_log = kStill.uneven_log + kStill.uneven_per_step * step_log;
    if (step_log < least_step_log || across > uneven_log ||
        std::max(change_along(-kNearSide), change_along(kNearSide)) > 1.2F * uneven_log)
      return std::nullopt;

    const float width = (std::exp(bright[1]) - std::exp(dark[1])) / slope_(pixel);
    const auto in_frame = [&](cv::Point point) {
      return cv::Point((cv::Point2f(point) + cv::Point2f(0.5F, 0.5F)) * scale_ - cv::Point2f(0.5F, 0.5F));
    };
    return StillEdge{.octave = index_,
                     .length = 1 / std::hypot(ToFloat(green_.cols), ToFloat(green_.rows)),
                     .normal = normal,
                     .dark_pixel = in_frame(at(1 - kFarSide)),
                     .bright_pixel = in_frame(at(kFarSide - 1)),
                     .bright = bright.exp(),
                     .ratio_log = dark - bright,
                     .texture_log = std::log(TextureAt(at(1 - kFarSide)) / TextureAt(at(kFarSide - 1))),
                     .penumbra = Ramp(width, 1.2F * kSharpWidth, 1.4F * kSharpWidth)};
  }

  float TextureAt(cv::Point centre) const {
    float sum = 0;
    for (cv::Point pixel(0, centre.y - 1); pixel.y <= centre.y + 1; ++pixel.y) {
      for (pixel.x = centre.x - 1; pixel.x <= centre.x + 1; ++pixel.x)
        sum += std::abs(sharp_green_(pixel) / green_(pixel) - 1);
    }
    return sum / 9 + kStill.least_texture;
  }

  int index_;
  float scale_;
  cv::Mat3f smooth_;
  cv::Mat1f sharp_green_;
  cv::Mat1f green_;
  cv::Mat1f slope_x_;
  cv::Mat1f slope_y_;
  cv::Mat1f slope_;
};

cv::Mat Shrunk(const cv::Mat& picture, int factor) {
  const cv::Size size(picture.cols / factor, picture.rows / factor);
  cv::Mat shrunk;
  cv::resize(picture(cv::Rect({}, size * factor)), shrunk, size, 0, 0, cv::INTER_AREA);
  return shrunk;
}

}  // namespace

std::vector<StillEdge> FindStillEdges(const Background& background, int most_pixels, float least_step_log) {
  const auto factor =
      static_cast<int>(std::ceil(std::sqrt(ToFloat(background.plane(0).total()) / ToFloat(most_pixels))));
  const std::array<cv::Mat1f, 3> levels = {Shrunk(background.plane(0), factor),
                                           Shrunk(background.plane(1), factor),
                                           Shrunk(background.plane(2), factor)};
  cv::Mat3f radiance(levels[0].size());
  for (size_t i = 0; i < radiance.total(); ++i) {
    Eigen::Map<Rgb>(radiance[0][i].val) =
        background.response().Radiance({levels[0][0][i], levels[1][0][i], levels[2][0][i]}) + kBlackFloor;
  }
  std::vector<StillEdge> edges;
  for (int octave = 0; std::min(radiance.rows, radiance.cols) >= kSmallestOctave; ++octave) {
    Octave(radiance, octave, ToFloat(factor << octave)).FindEdges(least_step_log, edges);
    radiance = Shrunk(radiance, 2);
  }
  return edges;
}

}  // namespace gnomon
