#pragma once

#include "render/passes/actor.h"

namespace gnomon::render {

/// The actors of a stage, kept from frame to frame.
class Cast {
 public:
  /// Brings them in line with the stage, and finds the pixels that each may change.
  void Place(const Shot& shot, const Stage& stage);

  std::vector<Actor*> models;        ///< Those that can change a pixel.
  std::vector<Actor*> above_ground;  ///< The same without the excavations.
  std::vector<Actor*> stand_ins;

 private:
  Actor& ActorFor(std::size_t index, const StagedModel& staged);

  std::vector<std::unique_ptr<Actor>> actors_;  ///< One for each model of the stage, and then each stand-in.
};

}  // namespace gnomon::render
