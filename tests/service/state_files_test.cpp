#include "service/server/daemon/state_files.h"

#include <gmock/gmock.h>

#include "base/file.h"
#include "service/server/scene_store.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

TEST(StateFiles, OneChannelOfARecorderTakesOverTheSceneThatTheyShared) {
  const Scratch scratch;
  scratch.Write(SceneFileName("rtsp://nvr/live\n"), "saved by 0.1.1");
  const auto file_of = [&](const std::string& source) {
    return ClaimSceneFile({.name = {.source = source}, .state_folder = scratch.path()}).file.value_or("");
  };
  const std::filesystem::path first = file_of("rtsp://admin:old@nvr/live?channel=1");
  EXPECT_EQ(ReadFile(first, kMebibyte), "saved by 0.1.1");
  EXPECT_FALSE(std::filesystem::exists(file_of("rtsp://admin:old@nvr/live?channel=2")));
  EXPECT_EQ(file_of("rtsp://admin:new@nvr/live?channel=1"), first);
}

}  // namespace
}  // namespace gnomon
