#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "render/shot.h"

namespace gnomon::render {

/// A shot as it arrived.
struct Take {
  std::int64_t index = 0;
  Shot shot;
  bool has_view =
      false;  ///< Until the lens and the pose are known, the shot has only its picture and camera.
  bool has_light = false;
  double elapsed_s = 0;  ///< From an arbitrary start.
  double fps = 30;
  std::optional<std::chrono::sys_time<std::chrono::nanoseconds>> time = {};
  std::optional<Eigen::Vector2d> latitude_and_longitude = {};
  std::shared_ptr<const void> pixels = {};  ///< Keeps the shot's maps alive.
};

/// How far the light can be trusted.
struct FeedStatus {
  std::string name = "WAITING";  ///< The estimate's status.
  std::string detail;            ///< A warning, or why the models are not drawn or the light is old.
  bool stale = false;
  std::optional<float> confidence = {};
  std::optional<float> age_s = {};  ///< Since the last shadow measurement.
};

/// Where pictures and their light come from.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Nothing if no new take comes within `timeout`.
  virtual std::optional<Take> Next(std::chrono::milliseconds timeout) = 0;

  virtual bool ended() const = 0;
  virtual FeedStatus status() const = 0;

  /// The number of takes, where it is known.
  virtual std::optional<std::int64_t> length() const { return std::nullopt; }

  /// Whether takes come at their own pace, rather than as fast as they are asked for.
  virtual bool is_live() const = 0;

  /// A feed that can seek has a length. Its next take is then the first from this index on.
  virtual bool can_seek() const { return false; }
  virtual void Seek(std::int64_t /*index*/) {}
};

}  // namespace gnomon::render
