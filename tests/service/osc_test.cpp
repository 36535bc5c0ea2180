#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "service/server/estimate_message.h"
#include "tests/service/support/fixtures.h"
#include "tests/service/support/udp.h"

namespace gnomon {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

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
  // oscdump cannot tell which port it got, so it is given one that was free just now.
  const std::string port = UdpPort().number();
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
  EXPECT_TRUE(Eventually(
      [&] { return dump.output().find("/gnomon/status is 2 \"MEASURED\"") != std::string::npos; }));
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
