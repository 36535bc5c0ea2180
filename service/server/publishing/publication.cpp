#include "service/server/publishing/publication.h"

#include "service/server/estimate_message.h"

namespace gnomon {

const v1::Estimate& Publication::message() const {
  std::call_once(encoded_, [this] {
    message_ = ToMessage(estimate_);
    if (estimate_.frame < 0) {  // Before the first frame.
      message_.clear_frame();
      message_.clear_elapsed();
    }
    if (held_) {
      v1::Warning& warning = *message_.add_warnings();
      warning.set_kind(v1::Warning::LIGHT_HELD);
      warning.set_sentence(
          "The light is held, by an operator or over a change of the rig, or is fading back.");
    }
    wire_ = message_.SerializeAsString();
  });
  return message_;
}

const std::string& Publication::wire() const {
  message();
  return wire_;
}

const std::string& Publication::public_json() const {
  std::call_once(printed_, [this] {
    v1::Estimate estimate = message();
    for (v1::Warning& warning : *estimate.mutable_warnings()) {
      // The cause holds a stream's address, which may be all that it takes to watch it.
      if (warning.kind() == v1::Warning::CAMERA_LOST) warning.set_sentence("The camera delivers no frames.");
    }
    json_ = ToJson(estimate);
  });
  return json_;
}

}  // namespace gnomon
