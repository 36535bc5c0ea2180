#pragma once

#include <memory>

#include "service/client/connection.h"
#include "service/pipeline/sources.h"

namespace gnomon {

struct SolvedClip;

/// The daemon's service inside the caller's process, with no port and no saved state.
///
/// Unless the source is live, it runs in lockstep: it takes a frame only when a frame subscriber has asked
/// for one, so a subscriber with `in_order` gets every frame from the first, and the same ones every time. If
/// the source fails, Next() throws the cause after the last good frame.
///
///     const HostedService service({.source = "recordings/plaza"});
///     FrameSubscriber frames(service.connection(), {.in_order = !service.is_live()});
///     while (frames.state() != StreamState::kEnded) {
///       if (const auto frame = frames.Next(std::chrono::milliseconds(100))) Draw(*frame);
///     }
class HostedService {
 public:
  /// Throws std::runtime_error if the source cannot be opened.
  explicit HostedService(const SourceName& name);

  /// With `solved`, the source is its Reread(), and each frame gets its smoothed light.
  HostedService(std::unique_ptr<FrameSource> source, const std::string& name,
                std::shared_ptr<const SolvedClip> solved = nullptr);

  /// Reads the source whether or not anybody asks for frames.
  struct FreeRunning {};
  HostedService(std::unique_ptr<FrameSource> source, const std::string& name, FreeRunning);

  /// Destroy the subscribers first.
  ~HostedService();

  const Connection& connection() const;
  bool is_live() const;

  /// Absent for the endless `demo`, and for a live source.
  std::optional<std::int64_t> frame_count() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gnomon
