#pragma once

#include <grpcpp/support/status.h>

#include <string>

namespace gnomon {

/// The error of a call to the daemon `name`, with the likely cause where gRPC's own words hide it.
inline std::string FailureText(const std::string& name, const grpc::Status& status) {
  const std::string words = status.error_message();
  if (status.error_code() != grpc::UNAVAILABLE) return name + ": " + words;
  std::string text = "cannot reach " + name + ": " + words;
  if (words.starts_with("empty address list")) {
    text += "(is the TLS key that of the certificate, and without a passphrase?)";
  } else if (words.starts_with("failed to connect") && words.ends_with("Socket closed")) {
    text += " (does it demand a TLS certificate, or another one?)";
  }
  return text;
}

}  // namespace gnomon
