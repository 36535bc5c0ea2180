#pragma once

#include <opencv2/core/mat.hpp>

namespace gnomon::render {

/// A composite, and its virtual part alone. In encoded values of 0..1, as a broadcast keyer works,
///
///     composite = fill + (1 - alpha) * shadow * video
///
/// to within one level of 255.
struct Keyed {
  cv::Mat3b composite;
  cv::Mat4b fill;    ///< Blue, green and red, already multiplied by alpha; and alpha. Added light has none.
  cv::Mat3b shadow;  ///< White where there is none.
};

/// `shadowed` is the video with the models' shadows but not the models, which cover it by `alpha`.
Keyed SplitForKeyer(const cv::Mat3b& video, const cv::Mat3b& shadowed, const cv::Mat3b& composite,
                    const cv::Mat1b& alpha);

/// The layers of a picture that has nothing virtual in it.
Keyed NothingToKey(const cv::Mat3b& video);

}  // namespace gnomon::render
