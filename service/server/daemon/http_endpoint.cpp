#include "service/server/daemon/http_endpoint.h"

#include "base/text.h"
#include "service/server/publishing/client_quota.h"
#include "service/server/publishing/estimate_hub.h"

namespace gnomon {
namespace {

/// Passes estimates on to one browser.
class EventOutbox : public EstimateOutbox {
 public:
  void Send(SharedPublication publication) override {
    stream.Offer(
        [publication = std::move(publication)] { return "data: " + publication->public_json() + "\n\n"; });
  }

  void Close(const Ending& /*ending*/) override { stream.End(); }

  WebStream stream;
};

Terms TermsInQuery(const WebRequest& request) {
  std::optional<double> max_rate_hz;
  double smoothing_s = 0;
  for (const auto& [name, text] : request.parameters) {
    if (name != "max_rate" && name != "smoothing") {
      throw std::invalid_argument("unknown parameter " + Quoted(name) + ": there are max_rate and smoothing");
    }
    const std::optional<double> number = ParseNumber(text);
    if (!number) throw std::invalid_argument(name + " is " + Quoted(text) + ", not a number");
    if (name == "max_rate") max_rate_hz = number;
    if (name == "smoothing") smoothing_s = *number;
  }
  return TermsOf(max_rate_hz, smoothing_s);
}

WebAnswer Refusal(unsigned status, const std::string& sentence) {
  return {.status = status, .body = sentence + "\n"};
}

/// The subscription lasts as long as the stream that is returned.
std::shared_ptr<WebStream> Subscribe(EstimateHub& hub, const ClientQuota& quota, const WebRequest& request) {
  const Terms terms = TermsInQuery(request);
  const ClientQuota::Place place = quota.Take(request.client);
  const auto outbox = std::make_shared<EventOutbox>();
  hub.Join(outbox, terms);
  return {&outbox->stream, [&hub, outbox, held = place](WebStream*) mutable {
            held.reset();
            hub.Leave(outbox.get());
          }};
}

WebAnswer Route(EstimateHub& hub, const ClientQuota& quota, const WebRequest& request) {
  if (request.path == "/v1/estimate") {
    return {.content_type = "application/json", .body = hub.Poll()->public_json() + "\n"};
  }
  if (request.path != "/v1/estimates") return Refusal(404, "there are /v1/estimate and /v1/estimates");
  try {
    return {.content_type = "text/event-stream",
            .events = Subscribe(hub, quota, request),
            .headers = {{"X-Accel-Buffering", "no"}}};  // Tells nginx to pass each event on at once.
  } catch (const std::invalid_argument& error) {
    return Refusal(400, error.what());
  } catch (const TooManySubscribers& error) {
    return Refusal(503, error.what());
  }
}

void AddHeaders(const HttpOptions& options, const WebRequest& request, NamedTexts& headers) {
  headers.emplace_back("Cache-Control", "no-store");
  headers.emplace_back("X-Content-Type-Options", "nosniff");
  headers.emplace_back("Vary", "Origin");
  for (const std::string& allowed : options.allowed_origins) {
    if (allowed != "*" && Lowercased(allowed) != request.origin) continue;
    headers.emplace_back("Access-Control-Allow-Origin", Lowercased(allowed));
    return;
  }
}

}  // namespace

std::unique_ptr<WebServer> ServeEstimatesOverHttp(EstimateHub& hub, const HttpOptions& options) {
  const ClientQuota quota(options.max_streams, "HTTP streams", "limits.http_streams");
  return std::make_unique<WebServer>(options.address, WebOptions{.streams = options.max_streams},
                                     [&hub, options, quota](const WebRequest& request) {
                                       WebAnswer answer = Route(hub, quota, request);
                                       AddHeaders(options, request, answer.headers);
                                       return answer;
                                     });
}

}  // namespace gnomon
