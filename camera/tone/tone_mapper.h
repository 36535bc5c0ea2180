#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "camera/tone/cube_file.h"
#include "camera/tone/tone_kernel.h"
#include "camera/video/transfer.h"

namespace gnomon {

/// Turns HDR or log pictures into working pictures: see transfer.h. It rounds only once, at the end.
class ToneMapper {
 public:
  explicit ToneMapper(Transfer hdr);

  /// The cube gives linear light with BT.709 primaries or, with `output`, a picture of that response.
  ToneMapper(Cube cube, const Response& output);

  /// From blue, green and red of 8 or 16 bits.
  cv::Mat3b Apply(const cv::Mat& picture) const;

  /// That of the pictures that it makes.
  static Response WorkingResponse();

 private:
  cv::Vec3b ThroughLattice(const cv::Vec3w& bgr) const;

  ToneTables tables_;  // Without a lattice.
  int side_ = 0;
  std::vector<cv::Vec3f> places_;   // In the lattice, for each signal of 12 bits.
  std::vector<cv::Vec3f> lattice_;  // Of working levels, which interpolate better than light.
};

/// The response that a tag names; the working picture's for HDR.
Response ResponseOf(Transfer transfer);

/// The same curve, between `black_level` (0..255) and white.
Response WithBlackLevel(const Response& response, float black_level);

}  // namespace gnomon
