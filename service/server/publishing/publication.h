#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "estimation/estimate.h"
#include "gnomon/v1/estimate.pb.h"

namespace gnomon {

/// An estimate on its way to the clients. Each encoding is made once, by the first thread that needs it.
class Publication {
 public:
  /// `held` says that the light is an operator's, not the frame's.
  Publication(Estimate estimate, bool held) : estimate_(std::move(estimate)), held_(held) {}

  const Estimate& estimate() const { return estimate_; }
  bool held() const { return held_; }

  const v1::Estimate& message() const;
  const std::string& wire() const;

  /// For anyone at all: it does not name the camera.
  const std::string& public_json() const;

 private:
  Estimate estimate_;
  bool held_;
  mutable std::once_flag encoded_;
  mutable v1::Estimate message_;
  mutable std::string wire_;
  mutable std::once_flag printed_;
  mutable std::string json_;
};

using SharedPublication = std::shared_ptr<const Publication>;

}  // namespace gnomon
