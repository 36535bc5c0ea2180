#include <gmock/gmock.h>

#include "tests/service/support/process.h"

namespace gnomon {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Outcome BenchSmallDemo(const Arguments& more) {
  Arguments command = {Program("gnomon-bench"), "demo", "--size", "160x120", "--passes", "1", "--json"};
  command.insert(command.end(), more.begin(), more.end());
  return RunToEnd(command);
}

TEST(Bench, TimesSgbmOnlyForStereoInput) {
  const std::string stereo = BenchSmallDemo({"--frames", "20", "--depth", "right"}).output;
  for (const std::string key : {"pipeline_ms", "pipeline_p99_ms", "mog2_ms", "sgbm_ms", "stereo matching"}) {
    EXPECT_THAT(stereo, ContainsRegex('"' + key + "\": [0-9]"));
  }
  EXPECT_THAT(BenchSmallDemo({"--frames", "20"}).output,
              testing::AllOf(HasSubstr("\"frames\": 5,"), testing::Not(HasSubstr("sgbm"))));
}

TEST(Bench, ReadsTheMemoryTenTimesAndRefusesAClipThatIsAllWarmUp) {
  EXPECT_EQ(WholeLines(BenchSmallDemo({"--frames", "20", "--endure", "55"}).output).size(), 10);
  EXPECT_THAT(BenchSmallDemo({"--frames", "15"}).errors, HasSubstr("only 15 frames"));
}

}  // namespace
}  // namespace gnomon
