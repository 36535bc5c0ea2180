#include <gmock/gmock.h>

#include <csignal>

#include "base/descriptor.h"
#include "tests/service/support/fixtures.h"
#include "tests/service/support/tcp.h"

namespace gnomon {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class Http : public ::testing::Test {
 protected:
  /// Prints the headers too.
  static Arguments Curl(const std::string& url, const Arguments& flags = {}) {
    Arguments command = {"curl", "--silent", "--include", "--no-buffer", "--noproxy", "*", url};
    command.insert(command.end(), flags.begin(), flags.end());
    return command;
  }

  std::string Get(const std::string& path, const Arguments& flags = {}) const {
    return RunToEnd(Curl(site_ + path, flags)).output;
  }

  /// A connection on which `text` has been sent.
  FileDescriptor Begin(const std::string& text) const {
    FileDescriptor connection = ConnectTo(site_);
    send(connection.get(), text.data(), text.size(), MSG_NOSIGNAL);
    return connection;
  }

  /// The start of the answer, which is empty if there is none yet.
  static std::string AnswerOn(const FileDescriptor& connection, int flags = 0) {
    std::array<char, 64> text{};
    recv(connection.get(), text.data(), text.size() - 1, flags);
    return text.data();
  }

  const Scratch scratch_;
  Daemon daemon_{
      {"--config", scratch_.Write("site.yaml",
                                  "http: {listen: '127.0.0.1:0', allow_origins: [https://ar.example.org]}\n"
                                  "metrics: {listen: '127.0.0.1:0'}\n"
                                  "limits: {http_streams: 2}\n")}};
  const std::string url_ = daemon_.WordInLogAfter("estimates at ");
  const std::string site_ = url_.substr(0, url_.find("/v1"));
};

TEST_F(Http, GivesTheEstimateAsJsonToTheAllowedOriginOnly) {
  const std::string reply = Get("/v1/estimate", {"--header", "Origin: https://ar.example.org"});
  EXPECT_THAT(reply, AllOf(HasSubstr("200 OK"), HasSubstr("application/json"),
                           HasSubstr("Access-Control-Allow-Origin: https://ar.example.org")));
  EXPECT_NE(ParseEstimate(WholeLines(reply).back()).status(), v1::Estimate::STATUS_UNSPECIFIED);
  EXPECT_THAT(Get("/v1/estimate", {"--header", "Origin: https://other.example.org"}),
              Not(HasSubstr("Access-Control")));
}

TEST_F(Http, IsReadOnlyAndServesNothingElse) {
  EXPECT_THAT(Get("/v1/estimate", {"--data", "x"}), HasSubstr("405"));
  EXPECT_THAT(Get("/v1/frames"), HasSubstr("404"));
  EXPECT_THAT(Get("/metrics"), HasSubstr("404"));
  EXPECT_THAT(Get("/v1/estimates?smoothing=99"), AllOf(HasSubstr("400"), HasSubstr("outside 0..60")));
  EXPECT_THAT(Get("/v1/estimates?rate=1"), AllOf(HasSubstr("400"), HasSubstr("max_rate")));
}

TEST_F(Http, RefusesEndlessHeadersAndIgnoresCostlyOnes) {
  std::string many = "GET /v1/estimate HTTP/1.1\r\n";
  for (int line = 0; line < 6000; ++line) many += "a: b\r\n";
  EXPECT_THAT(AnswerOn(Begin(many)), HasSubstr("431"));
  EXPECT_THAT(AnswerOn(Begin("GET /" + std::string(33'000, 'a'))), HasSubstr("414"));
  EXPECT_THAT(Get("/v1/estimate", {"--range", "0-,0-,0-", "--header", "Accept-Encoding: br", "--cookie",
                                   "large=" + std::string(4000, 'a')}),
              AllOf(HasSubstr("200 OK"), HasSubstr(R"("status")"), Not(HasSubstr("Content-Encoding"))));
}

TEST_F(Http, SilentClientsKeepNobodyOutAndAreTurnedAway) {
  std::vector<FileDescriptor> silent(600);
  for (FileDescriptor& connection : silent) connection = Begin("GET /v1/estimate HTTP/1.1\r\nX: ");
  EXPECT_THAT(Get("/v1/estimate", {"--interface", "127.0.0.2"}), HasSubstr("200 OK"));
  for (const FileDescriptor& connection : silent) EXPECT_EQ(AnswerOn(connection), "");  // Each is closed.
}

TEST_F(Http, StreamsEventsUpToItsLimitAndFreesAPlace) {
  const auto events = [](const Process& client) {
    std::vector<v1::Estimate> estimates;
    for (const std::string& line : WholeLines(client.output())) {
      if (line.starts_with("data: ")) estimates.push_back(ParseEstimate(line.substr(6)));
    }
    return estimates;
  };
  Process first(Curl(site_ + "/v1/estimates?max_rate=20&smoothing=1", {"--compressed"}));
  ASSERT_TRUE(Eventually([&] { return events(first).size() >= 3; }));
  EXPECT_GT(events(first)[2].frame(), events(first)[1].frame());
  EXPECT_THAT(first.output(), HasSubstr("text/event-stream"));
  EXPECT_THAT(Get("/v1/estimates"), AllOf(HasSubstr("503"), HasSubstr("for one client")));
  Process other(Curl(site_ + "/v1/estimates", {"--interface", "127.0.0.2"}));
  ASSERT_TRUE(Eventually([&] { return !events(other).empty(); }));
  EXPECT_THAT(Get("/v1/estimates", {"--interface", "127.0.0.3"}),
              AllOf(HasSubstr("503"), HasSubstr("limit of 2 HTTP streams")));
  other.Signal(SIGKILL);
  EXPECT_THAT(Get("/v1/estimate"), HasSubstr("200 OK"));

  first.Signal(SIGKILL);
  const Connection connection({.address = daemon_.address()});
  ASSERT_TRUE(Eventually([&] { return connection.GetStatus().estimate_subscribers() == 0; }));
  Process second(Curl(site_ + "/v1/estimates"));
  ASSERT_TRUE(Eventually([&] { return !events(second).empty(); }));
  daemon_.Signal(SIGTERM);
  EXPECT_EQ(daemon_.Wait(), 0);
}

TEST_F(Http, MetricsCountFramesStagesAndSubscribers) {
  EstimateSubscriber subscriber(Connection({.address = daemon_.address()}));
  NextWhere(subscriber, [](const v1::Estimate& estimate) { return estimate.has_age(); });
  EXPECT_THAT(RunToEnd(Curl(daemon_.WordInLogAfter("metrics at "))).output,
              AllOf(ContainsRegex("gnomon_frames_total [1-9]"), HasSubstr("gnomon_dropped_frames_total 0"),
                    HasSubstr("\ngnomon_frame_rate_hertz "), HasSubstr("\ngnomon_age_seconds "),
                    HasSubstr(R"(gnomon_stage_seconds_total{stage="estimation"})"),
                    HasSubstr(R"(gnomon_status{status="WAITING"} 0)"),
                    HasSubstr(R"(gnomon_uncertainty_factor{of="shadow"} 1.)"),
                    HasSubstr(R"(gnomon_subscribers{stream="estimates"} 1)")));
}

}  // namespace
}  // namespace gnomon
