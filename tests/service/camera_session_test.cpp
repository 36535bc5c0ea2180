#include "service/server/camera_session.h"

#include <gmock/gmock.h>
#include <sched.h>

#include <atomic>
#include <deque>
#include <opencv2/core/utility.hpp>

#include "base/picture_file.h"
#include "service/pipeline/sources.h"
#include "service/server/estimate_message.h"
#include "service/server/push_source.h"
#include "tests/service/support/fixtures.h"
#include "tests/service/support/pusher.h"
#include "tests/service/support/samples.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;

/// A camera that always has its next frame ready.
class ScriptedSource : public FrameSource {
 public:
  ScriptedSource(Rig rig, std::function<Reading()> next) : rig_(std::move(rig)), next_(std::move(next)) {}

  const Rig& rig() const override { return rig_; }
  Reading Read(const std::stop_token& /*stop*/) override { return next_(); }

 private:
  Rig rig_;
  std::function<Reading()> next_;
};

/// A session that has saved the demo scene, and is started again with nobody walking.
class Restart : public ::testing::Test {
 protected:
  struct Spell {
    int frames;
    std::function<Frame(std::chrono::nanoseconds elapsed)> frame_at;
  };

  void SetUp() override {
    before_ = RunThrough({{30, [this](auto) { return demo_.Next(); }}});
    ASSERT_TRUE(before_.has_sky());
  }

  /// One life of the daemon, at ten frames a second. Returns its last estimate.
  v1::Estimate RunThrough(std::deque<Spell> spells) {
    std::int64_t index = 0;
    const auto next = [&]() -> Reading {
      if (spells.empty()) return EndOfSource();
      Frame frame = spells.front().frame_at(index * 100ms);
      frame.index = index++;
      if (--spells.front().frames == 0) spells.pop_front();
      return frame;
    };
    CameraSession session(std::make_unique<ScriptedSource>(demo_.rig(), next), {.scene_file = file_});
    session.Run({});
    session.SaveScene();
    return session.Status().estimate();
  }

  /// The empty square, `later` than the scene was saved.
  Spell Square(int frames, std::chrono::hours later, DemoConditions conditions = {}) {
    conditions.walkers = 0;
    return Repeated(frames, demo_.Render({{}, FromMessage(before_.time()) + later}, conditions));
  }

  Spell Darkness(int frames) {
    Frame frame = demo_.Render({{}, FromMessage(before_.time()) + 15h}, {});
    frame.left = cv::Vec3b(0, 0, 0);
    frame.disparity = 0;
    return Repeated(frames, frame);
  }

  static Spell Repeated(int frames, Frame frame) {
    return {frames, [frame](std::chrono::nanoseconds elapsed) mutable {
              frame.captured.elapsed = elapsed;
              return frame;
            }};
  }

  const Scratch scratch_;
  const std::string file_ = scratch_ / "camera.scene";
  DemoSource demo_{SmallDemo()};
  v1::Estimate before_;
};

TEST_F(Restart, InTheDarkSaysNightAndKeepsTheSceneForTheMorning) {
  EXPECT_EQ(RunThrough({Darkness(5)}).status(), v1::Estimate::NIGHT);
  const v1::Estimate morning = RunThrough({Darkness(50), Square(5, 24h)});
  EXPECT_NEAR(morning.shadow().g(), before_.shadow().g(), 0.1 * before_.shadow().g());
  EXPECT_FALSE(std::filesystem::exists(file_ + ".set-aside"));
}

TEST_F(Restart, KnowsTheViewUnderTheAfternoonsOtherShadows) {
  EXPECT_TRUE(RunThrough({Square(5, 7h)}).has_sky());
}

TEST_F(Restart, JudgesTheViewOnlyByDaylight) {
  Frame lamps_and_noise = NoiseFrame(demo_.rig().size);
  lamps_and_noise.captured.utc = FromMessage(before_.time()) + 15h;
  RunThrough({Repeated(25, lamps_and_noise)});
  EXPECT_TRUE(std::filesystem::exists(file_));

  DemoConditions turned;
  turned.pose.heading_deg += 40;
  EXPECT_FALSE(RunThrough({Square(25, 24h, turned)}).has_sky());
  EXPECT_TRUE(std::filesystem::exists(file_ + ".set-aside"));
}

/// Ties this thread to the one of its processors that has `rank` others before it, if there is one.
void KeepToProcessor(int rank) {
  cpu_set_t processors;
  sched_getaffinity(0, sizeof(processors), &processors);
  for (std::size_t processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &processors) && rank-- != 0) CPU_CLR(processor, &processors);
  }
  sched_setaffinity(0, sizeof(processors), &processors);
}

TEST(CameraSession, APipelineThatNeverRestsStillLetsTheOperatorIn) {
  DemoSource demo(SmallDemo());
  const Frame frame = demo.Next();
  std::atomic<int> frames = 0;
  const auto next = [&]() -> Reading {
    ++frames;
    return frame;
  };
  CameraSession session(std::make_unique<ScriptedSource>(demo.rig(), next), {});
  // On one processor the scheduler would hand over the lock by itself.
  const std::jthread running([&](const std::stop_token& stop) {
    KeepToProcessor(0);
    session.Run(stop);
  });
  std::vector<int> frames_waited(15);
  std::thread([&] {
    KeepToProcessor(1);
    for (int& waited : frames_waited) {
      const int seen = frames;
      ASSERT_TRUE(Eventually([&] { return frames > seen; }));
      waited = -frames;
      session.Hold();
      waited += frames;
    }
  }).join();
  // Not the longest, since the system may set this thread aside at any time.
  std::ranges::sort(frames_waited);
  EXPECT_LE(frames_waited[frames_waited.size() / 2], 3) << ::testing::PrintToString(frames_waited);
}

// OpenCV numbers each thread that calls it, and never frees what it keeps for one.
TEST(CameraSession, KeepsOpenCvOffTheShortLivedThreadsOfItsCallers) {
  DemoSource demo(SmallDemo());
  v1::PushedFrame pushed = ToPushedFrame(demo.Next());
  pushed.mutable_picture()->set_format(v1::Image::RGB8);
  auto owned = std::make_unique<PushSource>(demo.rig());
  PushSource& source = *owned;
  CameraSession session(std::move(owned), {});
  const std::jthread running([&](const std::stop_token& stop) { session.Run(stop); });
  const auto next_thread_number = [] {
    int number = 0;
    std::thread([&] { number = cv::utils::getThreadID(); }).join();
    return number;
  };

  constexpr int kCallers = 20;  // More than there are lasting threads.
  const int first = next_thread_number();
  for (int caller = 0; caller < kCallers; ++caller) {
    std::thread([&] {
      source.Push(pushed);
      EXPECT_TRUE(Eventually([&] { return session.Status().frames() > caller; }));
      EXPECT_TRUE(session.Inspect());
      session.Reset();
    }).join();
  }
  EXPECT_LT(next_thread_number() - first, kCallers);
}

TEST(Pipeline, TheRelativeLightIgnoresAStepOfTheCamerasExposure) {
  DemoOptions options = SmallDemo();
  options.script = [](double elapsed_s, DemoConditions& now) {
    now.exposure_gain = elapsed_s < 4 ? 1 : 0.6F;
  };
  DemoSource demo(options);
  Pipeline pipeline(demo.rig());
  const auto light_after = [&](int frames) {
    Estimate estimate;
    for (int index = 0; index < frames; ++index) {
      Frame frame = demo.Next();
      estimate = pipeline.Process(frame);
    }
    return ToMessage(estimate).relative();
  };
  const v1::RelativeLight before = light_after(40);
  const v1::RelativeLight after = light_after(5);
  EXPECT_NEAR(after.unit() / before.unit(), 0.6, 0.02);
  EXPECT_LT((FromMessage(after.sun()) / FromMessage(before.sun()) - 1).abs().maxCoeff(), 0.03);
  EXPECT_LT((FromMessage(after.sky()) / FromMessage(before.sky()) - 1).abs().maxCoeff(), 0.03);
}

TEST(CameraSession, APhotoInALoopIsNoFrozenCamera) {
  const Scratch scratch;
  const std::string photo = scratch.Write("photo.png", EncodePng(DemoSource(SmallDemo()).Next().left));
  std::unique_ptr<FrameSource> looped = Looped(OpenNamedSource({photo}), nullptr);
  CameraSession session(std::move(looped), {});
  const std::jthread running([&](const std::stop_token& stop) { session.Run(stop); });
  ASSERT_TRUE(Eventually([&] { return session.estimates().Latest()->estimate().moment.elapsed > 12s; }));
  EXPECT_NE(session.estimates().Latest()->estimate().status, LightStatus::kStale);
}

/// Counts how often it is asked for an exposure, which it cannot set. Its last frame comes two minutes late.
class AskedCamera : public DemoSource {
 public:
  explicit AskedCamera(std::function<void(int frame)> before_frame)
      : DemoSource(SmallDemo()), before_frame_(std::move(before_frame)) {
    untold_.response_origin = ResponseOrigin::kUnknown;
  }

  const Rig& rig() const override { return untold_; }

  Reading Read(const std::stop_token& /*stop*/) override {
    constexpr int kFramesToLearn = 30;
    before_frame_(frames_);
    if (++frames_ > kFramesToLearn + 1) return EndOfSource();
    Frame frame = Next();
    if (frames_ > kFramesToLearn) frame.captured.elapsed += 2min;
    return frame;
  }

  std::optional<double> OverrideExposure(std::optional<double> factor) override {
    if (factor) ++brackets;
    return std::nullopt;
  }

  int brackets = 0;

 private:
  Rig untold_ = DemoSource::rig();
  std::function<void(int)> before_frame_;
  int frames_ = 0;
};

TEST(Bracket, IsTriedAtTheStartAndAgainOnlyWhileNobodyTakesTheLight) {
  const auto brackets_with = [](const std::function<void(CameraSession&)>& client) {
    std::optional<CameraSession> session;
    auto camera = std::make_unique<AskedCamera>([&](int frame) {
      if (frame == 25) client(*session);
    });
    const AskedCamera& asked = *camera;
    session.emplace(std::move(camera), CameraSessionOptions{.may_bracket = true}).Run({});
    return asked.brackets;
  };
  EXPECT_EQ(brackets_with([](CameraSession&) {}), 2);
  EXPECT_EQ(brackets_with([](CameraSession& session) { session.estimates().Poll(); }), 1);
  EXPECT_EQ(brackets_with([](CameraSession& session) { session.Hold(); }), 1);
}

}  // namespace
}  // namespace gnomon
