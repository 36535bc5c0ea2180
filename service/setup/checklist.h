#pragma once

#include <string>
#include <vector>

#include "service/server/snapshot.h"

namespace gnomon::setup {

struct Check {
  enum class State { kGood, kOpen, kBad };  ///< kOpen is not known yet, or could be better.

  std::string name;
  State state;
  std::string text;  ///< Unless all is good, it says what to do.
};

/// Pixels across the widest part of a mask.
float WidestPart(const cv::Mat1b& mask);

/// `shadow_width_px` is that of the widest shadow that was accepted lately.
std::vector<Check> Checklist(const Snapshot& snapshot, float shadow_width_px);

}  // namespace gnomon::setup
