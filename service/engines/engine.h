#pragma once

#include <map>
#include <string>

namespace gnomon {

enum class Engine { kThreeJs, kFilament, kUnity, kUnityHdrp, kUnreal, kTouchDesigner };

/// By the names that users give them.
inline const std::map<std::string, Engine>& Engines() {
  static const std::map<std::string, Engine> kEngines = {
      {"three.js", Engine::kThreeJs}, {"filament", Engine::kFilament},
      {"unity", Engine::kUnity},      {"unity-hdrp", Engine::kUnityHdrp},
      {"unreal", Engine::kUnreal},    {"touchdesigner", Engine::kTouchDesigner}};
  return kEngines;
}

}  // namespace gnomon
