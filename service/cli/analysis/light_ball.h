#pragma once

#include "service/engines/known.h"

namespace gnomon::analysis {

/// A matte grey ball on open ground, as the camera would show it from its heading.
cv::Mat3b DrawLightBall(const Environment& environment, double heading_deg, const Response& response,
                        cv::Size size);

}  // namespace gnomon::analysis
