#include "service/server/daemon/osc_output.h"

#include <arpa/inet.h>
#include <lo/lo.h>
#include <spdlog/spdlog.h>

#include <span>

#include "base/fail.h"
#include "service/engines/conventions.h"
#include "service/server/publishing/estimate_hub.h"
#include "service/server/rpc/listen_address.h"

namespace gnomon {
namespace {

using OscMessage = std::unique_ptr<void, decltype(&lo_message_free)>;
using OscReceiver = std::unique_ptr<void, decltype(&lo_address_free)>;

// By number, or liblo would look the name up on the thread that serves all subscribers.
OscReceiver ReceiverAt(const std::string& text) {
  const ListenAddress place(text);
  for (const sockaddr_storage& address : place.Resolved()) {
    if (address.ss_family != AF_INET) continue;
    char host[INET_ADDRSTRLEN] = {};
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in&>(address).sin_addr, host, sizeof host);
    return {lo_address_new(host, std::to_string(place.port()).c_str()), &lo_address_free};
  }
  Fail("it has no IPv4 address");
}

// Single messages, since not every engine looks into a bundle.
class OscOutbox : public EstimateOutbox {
 public:
  explicit OscOutbox(const OscOptions& options)
      : engine_(options.engine.value_or(Engine::kThreeJs)), relative_(options.relative) {
    for (const std::string& text : options.receivers)
      receivers_.push_back(At("cannot send OSC to " + text, [&] { return ReceiverAt(text); }));
  }

  void Send(SharedPublication publication) override {
    const Estimate& estimate = publication->estimate();
    const v1::Estimate& message = publication->message();
    std::optional<Environment> environment = EnvironmentOf(estimate);
    if (environment && (!relative_ || message.has_relative())) {
      const float unit = relative_ ? message.relative().unit() : 1;
      environment->light = {environment->light.sun / unit, environment->light.sky / unit};
      environment->ground_radiance /= unit;
      SendLight(LightIn(engine_, *environment));
      SendFloats("/gnomon/ground/color", environment->ground_radiance);
    }
    if (estimate.shadow) SendFloats("/gnomon/shadow", *estimate.shadow);
    if (const auto& factors = estimate.uncertainty)
      SendFloats("/gnomon/uncertainty", std::array{factors->shadow, factors->strength});
    SendFloats("/gnomon/confidence", std::array{estimate.confidence.value_or(0)});
    SendFloats("/gnomon/held", std::array{publication->held() ? 1.0F : 0.0F});
    const OscMessage status(lo_message_new(), &lo_message_free);
    lo_message_add_int32(status.get(), message.status());
    lo_message_add_string(status.get(), v1::Estimate::Status_Name(message.status()).c_str());
    Deliver("/gnomon/status", status);
  }

  void Close(const Ending& /*ending*/) override {}

 private:
  void SendLight(const EngineLight& light) {
    SendFloats("/gnomon/sun/rotation", light.sun_rotation_deg);
    SendFloats("/gnomon/sun/towards", light.towards_sun);
    SendFloats("/gnomon/sun/temperature", std::array{light.sun.Temperature()});
    for (const auto& [path, part] :
         {std::pair(std::string("/gnomon/sun"), light.sun), {"/gnomon/sky", light.sky}}) {
      SendFloats(path + "/color", part.colour);
      SendFloats(path + "/color_srgb", part.SrgbColour());
      SendFloats(path + "/intensity", std::array{part.intensity});
    }
    if (!light.harmonics) return;
    std::vector<float> numbers;
    for (const Rgb& coefficient : *light.harmonics)
      numbers.insert(numbers.end(), coefficient.begin(), coefficient.end());
    SendFloats("/gnomon/sky/harmonics", numbers);
  }

  template <typename Floats>
  void SendFloats(const std::string& path, const Floats& numbers) {
    const OscMessage message(lo_message_new(), &lo_message_free);
    for (const float number : numbers) lo_message_add_float(message.get(), number);
    Deliver(path, message);
  }

  void Deliver(const std::string& path, const OscMessage& message) {
    for (const OscReceiver& receiver : receivers_) {
      if (lo_send_message(receiver.get(), path.c_str(), message.get()) >= 0 ||
          std::exchange(has_warned_, true))
        continue;
      spdlog::warn("cannot send OSC to {}, and goes on trying: {}", lo_address_get_hostname(receiver.get()),
                   lo_address_errstr(receiver.get()));
    }
  }

  Engine engine_;
  bool relative_;
  std::vector<OscReceiver> receivers_;
  bool has_warned_ = false;
};

}  // namespace

void SendOverOsc(EstimateHub& hub, const OscOptions& options) {
  if (options.receivers.empty()) return;
  hub.Join(std::make_shared<OscOutbox>(options), TermsOf(options.max_rate_hz, options.smoothing_s));
}

}  // namespace gnomon
