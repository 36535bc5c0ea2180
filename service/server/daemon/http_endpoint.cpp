#include "service/server/daemon/http_endpoint.h"

#include <atomic>

#include "base/text.h"
#include "service/server/publishing/estimate_hub.h"

namespace gnomon {
namespace {

// Beside those of the streams, so that a single request is answered even when all streams are taken.
constexpr int kSpareThreads = 8;

// A comment on a quiet stream keeps proxies from closing it, and shows us that a client has gone.
constexpr std::chrono::seconds kHeartbeatInterval{2};

/// Holds the newest estimate for the thread that writes to one browser.
class EventOutbox : public EstimateOutbox {
 public:
  void Send(SharedPublication publication) override {
    const std::lock_guard lock(mutex_);
    newest_ = std::move(publication);
    changed_.notify_one();
  }

  void Close(const Ending& /*ending*/) override {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_one();
  }

  /// Waits for what to write next. Nothing at the end.
  std::optional<std::string> NextEvent() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kHeartbeatInterval, [this] { return newest_ || closed_; });
    const SharedPublication publication = std::move(newest_);
    if (!publication && closed_) return std::nullopt;
    lock.unlock();
    return publication ? "data: " + publication->public_json() + "\n\n" : ":\n\n";
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  SharedPublication newest_;
  bool closed_ = false;
};

Terms TermsInQuery(const httplib::Request& request) {
  std::optional<double> max_rate_hz;
  double smoothing_s = 0;
  for (const auto& [name, text] : request.params) {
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

void AnswerWithError(httplib::Response& response, int status, const std::string& sentence) {
  response.status = status;
  response.set_content(sentence + "\n", "text/plain; charset=utf-8");
}

/// One browser's subscription, for as long as its response lives.
class EventStream {
 public:
  EventStream(EstimateHub& hub, const Terms& terms, const std::shared_ptr<std::atomic<int>>& open_streams,
              int limit)
      : hub_(hub), place_(open_streams.get(), [open_streams](std::atomic<int>* count) { --*count; }) {
    if (++*place_ > limit) throw TooManySubscribers(limit, "HTTP streams", "limits.http_streams");
    hub_.Join(outbox_, terms);
  }
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  ~EventStream() { hub_.Leave(outbox_.get()); }

  bool WriteNext(httplib::DataSink& sink) {
    const std::optional<std::string> event = outbox_->NextEvent();
    if (event) return sink.write(event->data(), event->size());
    sink.done();
    return true;
  }

 private:
  EstimateHub& hub_;
  std::shared_ptr<std::atomic<int>> place_;
  std::shared_ptr<EventOutbox> outbox_ = std::make_shared<EventOutbox>();
};

void AddHeaders(const HttpOptions& options, const httplib::Request& request, httplib::Response& response) {
  response.set_header("Cache-Control", "no-store");
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("Vary", "Origin");
  for (const std::string& allowed : options.allowed_origins) {
    if (allowed != "*" && Lowercased(allowed) != request.get_header_value("Origin")) continue;
    response.set_header("Access-Control-Allow-Origin", Lowercased(allowed));
    return;
  }
}

}  // namespace

std::unique_ptr<WebServer> ServeEstimatesOverHttp(EstimateHub& hub, const HttpOptions& options) {
  using httplib::Request;
  using httplib::Response;
  auto server = std::make_unique<WebServer>(options.address, options.max_streams + kSpareThreads);
  server->routes().set_post_routing_handler(
      [options](const Request& request, Response& response) { AddHeaders(options, request, response); });

  server->routes().Get("/v1/estimate", [&hub](const Request& /*request*/, Response& response) {
    response.set_content(hub.Latest()->public_json() + "\n", "application/json");
  });

  const auto open_streams = std::make_shared<std::atomic<int>>(0);
  const int limit = options.max_streams;
  server->routes().Get(
      "/v1/estimates", [&hub, open_streams, limit](const Request& request, Response& response) {
        try {
          const auto stream = std::make_shared<EventStream>(hub, TermsInQuery(request), open_streams, limit);
          response.set_header("X-Accel-Buffering", "no");  // Tells nginx to pass each event on at once.
          response.set_chunked_content_provider(
              "text/event-stream",
              [stream](std::size_t, httplib::DataSink& sink) { return stream->WriteNext(sink); });
        } catch (const std::invalid_argument& error) {
          AnswerWithError(response, 400, error.what());
        } catch (const TooManySubscribers& error) {
          AnswerWithError(response, 503, error.what());
        }
      });

  server->routes().set_error_handler([](const Request& /*request*/, Response& response) {
    if (response.status == 404) AnswerWithError(response, 404, "there are /v1/estimate and /v1/estimates");
  });
  server->Start();
  return server;
}

}  // namespace gnomon
