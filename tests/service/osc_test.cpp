#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <map>
#include <sstream>

#include "base/descriptor.h"
#include "service/server/estimate_message.h"
#include "tests/service/support/fixtures.h"

namespace gnomon {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

// oscdump cannot tell which port it got, so it is given one that was free just now.
std::string FreeUdpPort() {
  const FileDescriptor probe(socket(AF_INET, SOCK_DGRAM, 0));
  sockaddr_in address{};
  address.sin_family = AF_INET;
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return std::to_string(ntohs(address.sin_port));
}

std::map<std::string, std::vector<float>> LatestValues(const Process& dump) {
  std::map<std::string, std::vector<float>> values;
  for (const std::string& line : WholeLines(dump.output())) {
    std::istringstream words(line);
    std::string time;
    std::string path;
    std::string types;
    words >> time >> path >> types;
    values[path].assign(std::istream_iterator<float>(words), {});
  }
  return values;
}

TEST(Osc, GivesTheHeldLightInUnitysTerms) {
  const Scratch scratch;
  DemoSource demo(SmallDemo());
  const std::string port = FreeUdpPort();
  const Process dump({"oscdump", "-L", port});
  const Daemon daemon(
      {RecordDemo(scratch, demo, 30), "--loop", "--osc", "127.0.0.1:" + port, "--osc-convention", "unity"});
  const Connection connection({.address = daemon.address()});
  ASSERT_TRUE(Eventually([&] { return connection.GetEstimate().has_sky(); }));
  connection.Hold();
  ASSERT_TRUE(Eventually([&] { return LatestValues(dump)["/gnomon/held"] == std::vector<float>{1}; }));

  const v1::Estimate estimate = connection.GetEstimate();
  const Rgb sun = FromMessage(estimate.sun().irradiance());
  auto values = LatestValues(dump);
  const auto near = [](double value) { return FloatNear(static_cast<float>(value), 1e-3F); };
  EXPECT_THAT(values["/gnomon/sun/rotation"],
              ElementsAre(near(estimate.sun().elevation()), near(estimate.sun().azimuth() + 180), 0));
  EXPECT_THAT(values["/gnomon/sun/intensity"], ElementsAre(near(sun.maxCoeff() / kPi)));
  EXPECT_THAT(values["/gnomon/sun/color"].at(2), near(sun[2] / sun.maxCoeff()));
  EXPECT_THAT(values["/gnomon/sky/intensity"], ElementsAre(near(estimate.sky().radiance().b())));
  EXPECT_THAT(values["/gnomon/shadow"].at(1), near(estimate.shadow().g()));
  EXPECT_EQ(values["/gnomon/sky/harmonics"].size(), 27);
  EXPECT_THAT(dump.output(), HasSubstr("/gnomon/status is 2 \"MEASURED\""));
}

TEST(Osc, NeedsAnEngineAndAPort) {
  const Scratch scratch;
  const auto error_of = [&](const std::string& keys) {
    return RunToEnd(
               {Program("gnomond"), "--check", "--config", scratch.Write("a.yaml", "osc: {" + keys + "}")})
        .errors;
  };
  EXPECT_THAT(error_of("send: 127.0.0.1:9000"), HasSubstr("osc.convention"));
  EXPECT_THAT(error_of("send: 127.0.0.1:9000, convention: godot"), HasSubstr("touchdesigner"));
  EXPECT_THAT(error_of("send: localhost, convention: unreal"), HasSubstr("HOST:PORT"));
  EXPECT_EQ(error_of("send: 127.0.0.1:9000, convention: Unreal, relative: true, smoothing: 2"), "");
}

}  // namespace
}  // namespace gnomon
