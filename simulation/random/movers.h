#pragma once

#include "simulation/dice.h"
#include "simulation/random/mesh.h"

namespace gnomon::simulation {

enum class MoverKind { kPerson, kCyclist, kCar, kLorry };

/// Something that goes round and round a straight path. Its build and colours follow from the seed.
struct Mover {
  MoverKind kind = MoverKind::kPerson;
  std::uint32_t seed = 0;
  Eigen::Vector2f place_m = Eigen::Vector2f::Zero();  ///< The middle of the path, where it is at time 0.
  float course = 0;                                   ///< In radians, from x towards y.
  float speed_m_per_s = 1.3F;
  float path_m = 30;

  Eigen::Isometry3f WorldFromBody(float time_s) const;
  void AddTo(Mesh& mesh, float time_s) const;
};

/// Paint or cloth: mostly black, white or grey, as on any street.
Rgb RandomColour(Dice& dice);

}  // namespace gnomon::simulation
