#include "service/server/daemon/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "service/server/camera_session.h"
#include "service/server/estimate_message.h"

namespace gnomon {
namespace {

double InSeconds(std::chrono::nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

prometheus::Family<prometheus::Gauge>& Gauges(prometheus::Registry& registry, const char* name,
                                              const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

prometheus::Family<prometheus::Counter>& Counters(prometheus::Registry& registry, const char* name,
                                                  const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

void AddFrameMetrics(const v1::DaemonStatus& status, const StageTimes& times,
                     prometheus::Registry& registry) {
  Counters(registry, "gnomon_frames_total", "Frames processed")
      .Add({})
      .Increment(static_cast<double>(status.frames()));
  Counters(registry, "gnomon_dropped_frames_total", "Frames captured but never processed")
      .Add({})
      .Increment(static_cast<double>(status.dropped_frames()));
  Gauges(registry, "gnomon_frame_rate_hertz", "Frames a second, over the last 5 s")
      .Add({}, status.frame_rate());
  auto& stages =
      Counters(registry, "gnomon_stage_seconds_total", "Wall time spent in each stage of the pipeline");
  stages.Add({{"stage", "matching"}}).Increment(InSeconds(times.matching));
  stages.Add({{"stage", "estimation"}}).Increment(InSeconds(times.estimation));
  if (status.has_valid_depth()) {
    Gauges(registry, "gnomon_valid_depth_ratio", "Share of the pixels with depth")
        .Add({}, status.valid_depth());
  }
  if (status.has_row_misalignment()) {
    Gauges(registry, "gnomon_row_misalignment_pixels", "Vertical offset between the eyes")
        .Add({}, status.row_misalignment());
  }
  auto& subscribers = Gauges(registry, "gnomon_subscribers", "Open subscriptions");
  subscribers.Add({{"stream", "estimates"}}, status.estimate_subscribers());
  subscribers.Add({{"stream", "frames"}}, status.frame_subscribers());
}

void AddEstimateMetrics(const v1::Estimate& estimate, prometheus::Registry& registry) {
  auto& statuses = Gauges(registry, "gnomon_status", "1 for the status of the latest estimate");
  for (int status = v1::Estimate::WAITING; status <= v1::Estimate::Status_MAX; ++status) {
    statuses.Add({{"status", v1::Estimate::Status_Name(status)}}, status == estimate.status() ? 1 : 0);
  }
  auto& warnings = Gauges(registry, "gnomon_warning", "1 for each warning of the latest estimate");
  for (int kind = v1::Warning::CAMERA_LOST; kind <= v1::Warning::Kind_MAX; ++kind) {
    if (v1::Warning::Kind_IsValid(kind)) warnings.Add({{"kind", v1::Warning::Kind_Name(kind)}});
  }
  for (const v1::Warning& warning : estimate.warnings()) {
    warnings.Add({{"kind", v1::Warning::Kind_Name(warning.kind())}}).Set(1);
  }
  if (estimate.has_confidence()) {
    Gauges(registry, "gnomon_confidence_ratio", "Of the latest estimate").Add({}, estimate.confidence());
  }
  if (estimate.has_uncertainty()) {
    auto& factors =
        Gauges(registry, "gnomon_uncertainty_factor", "Error bars of the latest estimate, 1 or more");
    factors.Add({{"of", "shadow"}}, estimate.uncertainty().shadow());
    factors.Add({{"of", "strength"}}, estimate.uncertainty().strength());
  }
  if (estimate.has_age()) {
    Gauges(registry, "gnomon_age_seconds", "Since the last shadow measurement")
        .Add({}, InSeconds(FromMessage(estimate.age())));
  }
}

}  // namespace

std::unique_ptr<WebServer> ServeMetrics(const CameraSession& session, const std::string& address) {
  return std::make_unique<WebServer>(
      address, WebOptions(), [&session](const WebRequest& request) -> WebAnswer {
        if (request.path != "/metrics") return {.status = 404, .body = "there is /metrics\n"};
        const v1::DaemonStatus status = session.Status();
        prometheus::Registry registry;
        AddFrameMetrics(status, session.statistics().total_times(), registry);
        AddEstimateMetrics(status.estimate(), registry);
        return {.content_type = "text/plain; version=0.0.4",
                .body = prometheus::TextSerializer().Serialize(registry.Collect())};
      });
}

}  // namespace gnomon
