#include <absl/strings/escaping.h>
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/picture_file.h"
#include "estimation/daylight/harmonics.h"
#include "tests/service/support/process.h"

namespace gnomon::analysis {
namespace {

using nlohmann::json;
using testing::HasSubstr;

Rgb RgbOf(const json& rgb) {
  return {rgb.at("r").get<float>(), rgb.at("g").get<float>(), rgb.at("b").get<float>()};
}

TEST(InspectAndExport, TakeTheLightOfARunningDaemon) {
  const Daemon daemon({"demo"});
  const Scratch folder;
  const auto run = [&](const char* command, const std::string& file) {
    return RunToEnd({Program("gnomon"), command, "--server", daemon.address(), "--output", folder / file});
  };
  ASSERT_TRUE(Eventually([&] { return run("export", "site light.gltf").status == 0; }));
  const json gltf = json::parse(folder.Read("site light.gltf"));
  EXPECT_NEAR(gltf.at("nodes").at(1).at("translation").at(1).get<float>(), 2.8, 1e-3);
  EXPECT_GT(gltf.at("extensions").at("KHR_lights_punctual").at("lights").at(0).at("intensity").get<float>(),
            1);

  EXPECT_EQ(run("inspect", "stages.png").output, folder / "stages.png" + "\n");
  EXPECT_GT(ReadPicture(folder / "stages.png").cols, 1500);
}

TEST(InspectAndExport, SayWhyTheyCannotWrite) {
  const Scratch folder;
  const Scratch inputs;
  cv::Mat3b without_shadows(240, 320);
  cv::RNG(1).fill(without_shadows, cv::RNG::UNIFORM, 100, 180);
  const std::string photo = inputs.Write("gravel.png", EncodePng(without_shadows));
  const auto errors = [&](const char* command, const std::string& file) {
    const Outcome outcome = RunToEnd({Program("gnomon"), command, photo, "--output", folder / file});
    EXPECT_EQ(outcome.status, 1) << file;
    return outcome.errors;
  };
  EXPECT_THAT(errors("export", "sky.hdr"), HasSubstr("WAITING"));
  EXPECT_THAT(errors("export", "sky.tif"), HasSubstr(".exr"));
  EXPECT_THAT(errors("inspect", "missing/stages.png"), HasSubstr("no folder"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_EQ(RunToEnd({Program("gnomon"), "export", "demo", "--width", "3"}).status, 2);
}

/// Added to the page: once it has drawn an estimate, this logs that with the ball's pixels at some normals.
constexpr const char* kPixelProbe = R"(<script>
estimates.addEventListener('message', event => {
  const estimate = JSON.parse(event.data);
  if (!estimate.harmonics) return;
  estimates.close();
  const gl = renderer.getContext();
  const samples = [[0, 1, 1], [2, 1, 2], [-2, 1, 2], [-1, 3, 0], [1, -1, 4]].map(direction => {
    const normal = new THREE.Vector3(...direction).normalize();
    const at = normal.clone().multiplyScalar(0.5).add(ball.position).project(camera);
    const pixel = new Uint8Array(4);
    gl.readPixels((at.x + 1) / 2 * gl.drawingBufferWidth, (at.y + 1) / 2 * gl.drawingBufferHeight, 1, 1, gl.RGBA,
                  gl.UNSIGNED_BYTE, pixel);
    return {normal, pixel: {r: pixel[0], g: pixel[1], b: pixel[2]}};
  });
  delete estimate.warnings;
  console.log(`drawn: ${JSON.stringify({estimate, samples})} `);
});
</script>)";

TEST(ThreeJsPage, LightsItsBallAsTheDaemonSays) {
  Daemon daemon({"demo", "--http", "127.0.0.1:0", "--http-allow-origin", "*"});
  const std::string url = daemon.WordInLogAfter("estimates at ");
  const Scratch folder;
  const std::string page =
      folder.Write("index.html", ReadFile(GNOMON_THREE_JS_PAGE, kMebibyte) + kPixelProbe);
  // The sandbox cannot start as root. No name can be looked up.
  Process browser({"env", "HOME=" + folder.path().string(), "TMPDIR=" + folder.path().string(), "chromium",
                   "--headless", "--no-sandbox", "--disable-dev-shm-usage", "--use-angle=swiftshader",
                   "--enable-unsafe-swiftshader", "--no-proxy-server", "--disable-background-networking",
                   "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--enable-logging=stderr",
                   "--window-size=800,700", "file://" + page + "?daemon=" + url.substr(0, url.find("/v1"))});
  const json drawn = json::parse(browser.WordInLogAfter("drawn: "));
  browser.Signal(SIGTERM);
  browser.Wait();

  const json& estimate = drawn.at("estimate");
  const auto vector_of = [](const json& xyz) {
    return Eigen::Vector3f(xyz.at("x").get<float>(), xyz.at("y").get<float>(), xyz.at("z").get<float>());
  };
  Harmonics harmonics;
  for (size_t i = 0; i < harmonics.size(); ++i) harmonics[i] = RgbOf(estimate.at("harmonics").at(i));
  for (const json& sample : drawn.at("samples")) {
    const Eigen::Vector3f in_three = vector_of(sample.at("normal"));
    const Eigen::Vector3f normal(in_three.x(), -in_three.z(), in_three.y());
    const float sun_cosine = std::max(normal.dot(vector_of(estimate.at("sun").at("directionInWorld"))), 0.0F);
    const Rgb irradiance =
        RgbOf(estimate.at("sun").at("irradiance")) * sun_cosine + IrradianceOn(harmonics, normal);
    // The page's exposure, albedo and gamma.
    const Rgb expected =
        255 *
        (2.5F * 0.6F / kPi * irradiance / estimate.at("relative").at("unit").get<float>()).pow(1 / 2.2F);
    EXPECT_LT((RgbOf(sample.at("pixel")) - expected).abs().maxCoeff(), 3) << sample << expected.transpose();
  }
}

TEST(BlenderExport, WritesAScriptWithAKeyForEachFrameAndNeverOverwritesFrames) {
  const Scratch folder;
  const Arguments command = {Program("gnomon"), "export",   "demo",
                             "--frame=19",      "--output", folder / "it's.py"};
  const Outcome outcome = RunToEnd(command);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_TRUE(std::filesystem::exists(folder / "it's-frames/000020.jpg"));
  const std::string script = folder.Read("it's.py");
  const size_t start = script.find("b64decode(\"") + sizeof("b64decode(");
  std::string text;
  ASSERT_TRUE(absl::Base64Unescape(script.substr(start, script.find('"', start) - start), &text));
  const json shot = json::parse(text);
  EXPECT_EQ(shot.at("keys").size(), 20);
  EXPECT_NEAR(shot.at("fps").get<double>(), 30, 0.01);
  EXPECT_NEAR(shot.at("keys").at(0).at("height").get<double>(), 2.8, 0.01);
  EXPECT_NE(RunToEnd(command).errors.find("never overwrite"), std::string::npos);
}

}  // namespace
}  // namespace gnomon::analysis
