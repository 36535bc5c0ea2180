#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

#include "gnomon/v1/service.pb.h"
#include "service/client/endpoint.h"

namespace grpc {
class Channel;
}

namespace gnomon {

/// A call failed: the daemon is out of reach, or refused it. what() names the daemon and the cause.
class ServiceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The way to one daemon, for single calls and for the subscribers of subscriber.h. It connects on first use
/// and again after a loss. Copies share it, and any thread may use it.
///
///     const gnomon::Connection daemon({.address = "127.0.0.1:50551"});
///     std::cout << daemon.GetEstimate().sun().azimuth();
///
/// Each call waits for at most 5 s, Inspect() for 2 minutes, and throws ServiceError if it fails.
class Connection {
 public:
  /// Throws ServiceError if the port is out of range or a TLS file cannot be read.
  explicit Connection(const Endpoint& endpoint = {});

  /// Over a channel of your own. `name` stands for it in errors.
  Connection(const std::shared_ptr<grpc::Channel>& channel, std::string name);

  v1::Estimate GetEstimate() const;
  v1::DaemonStatus GetStatus() const;

  /// The stages of the latest frame's estimate.
  v1::Inspection Inspect() const;

  /// Freezes the light for every client, until Release() fades back to the measured one.
  void Hold() const;
  void Release(std::chrono::milliseconds fade) const;

  /// Makes the daemon forget the pose and scene that it has learned.
  void Reset() const;

  const std::string& name() const { return name_; }

  /// Buffers little, so that a reader that has stalled is not left with old estimates.
  const std::shared_ptr<grpc::Channel>& light_channel() const { return light_channel_; }
  const std::shared_ptr<grpc::Channel>& frame_channel() const { return frame_channel_; }

 private:
  std::string name_;
  std::shared_ptr<grpc::Channel> light_channel_;
  std::shared_ptr<grpc::Channel> frame_channel_;
};

}  // namespace gnomon
