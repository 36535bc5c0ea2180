#include <gmock/gmock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <csignal>
#include <list>
#include <thread>

#include "service/server/estimate_message.h"
#include "tests/service/support/fixtures.h"
#include "tests/service/support/pusher.h"
#include "tests/service/support/samples.h"
#include "tests/service/support/tcp.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// A daemon that the test feeds with the demo scene.
class PushedDaemon : public ::testing::Test {
 protected:
  void Start() {
    daemon_ =
        std::make_unique<Daemon>(Arguments{"push", "--rig", rig_file_, "--state-folder", scratch_ / "state"});
    connection_ = Connection({.address = daemon_->address()});
  }

  void Stop() {
    daemon_->Signal(SIGTERM);
    ASSERT_EQ(daemon_->Wait(), 0) << daemon_->errors();
  }

  Outcome Command(const std::string& name) const {
    return RunToEnd({Program("gnomon"), name, "--server", daemon_->address()});
  }

  /// Pushes the frames of `next` until the estimate satisfies `wanted`.
  v1::Estimate PushUntil(const std::function<Frame()>& next,
                         const std::function<bool(const v1::Estimate&)>& wanted) {
    Pusher pusher(connection_);
    v1::Estimate estimate;
    EXPECT_TRUE(Eventually([&] {
      pusher.Push(ToPushedFrame(next()));
      std::this_thread::sleep_for(50ms);
      estimate = connection_.GetEstimate();
      return wanted(estimate);
    })) << ToJson(estimate);
    pusher.Finish();
    return estimate;
  }

  std::vector<std::string> StateSuffixes() const {
    std::vector<std::string> suffixes;
    for (const auto& file : std::filesystem::directory_iterator(scratch_ / "state")) {
      suffixes.push_back(file.path().extension());
    }
    return suffixes;
  }

  const Scratch scratch_;
  DemoSource demo_{SmallDemo()};
  const std::string rig_file_ = scratch_.Write("rig.yaml", RigFileText(demo_.rig()));
  std::unique_ptr<Daemon> daemon_;
  Connection connection_;
};

TEST_F(PushedDaemon, SaysStaleWithTheLastLightWhileTheClientIsAwayAndThenRecovers) {
  Start();
  PushUntilMeasured(connection_, demo_);
  EstimateSubscriber estimates(connection_);
  const v1::Estimate stale = NextWhere(
      estimates, [](const v1::Estimate& estimate) { return estimate.status() == v1::Estimate::STALE; });
  EXPECT_TRUE(HasWarning(stale, v1::Warning::CAMERA_LOST));
  EXPECT_TRUE(stale.has_sky());
  EXPECT_THAT(Command("status").output,
              AllOf(HasSubstr("push, 320x240"), HasSubstr("0 dropped"), HasSubstr("valid depth"),
                    HasSubstr("STALE"), HasSubstr("No client is pushing frames")));
  const v1::Estimate back =
      PushUntil([&] { return demo_.Next(); },
                [](const auto& estimate) { return estimate.status() != v1::Estimate::STALE; });
  EXPECT_TRUE(back.has_sky());
}

TEST_F(PushedDaemon, ARestartGivesLightWithNobodyWalkingUntilAResetForgetsIt) {
  Start();
  const v1::Estimate before = PushUntilMeasured(connection_, demo_);
  Stop();
  Start();
  DemoConditions nobody;
  nobody.walkers = 0;
  Frame empty_square = demo_.Render({{}, FromMessage(before.time())}, nobody);
  const auto next = [&] { return empty_square; };
  const v1::Estimate after = PushUntil(next, [](const auto& estimate) { return estimate.has_sky(); });
  EXPECT_LT(after.frame(), 10);
  EXPECT_THAT(daemon_->errors(), HasSubstr("resumed the saved scene"));
  EXPECT_NEAR(after.shadow().g(), before.shadow().g(), 0.1 * before.shadow().g());

  EXPECT_EQ(Command("reset").status, 0);
  Stop();  // Which would save any scene that it still had.
  EXPECT_THAT(StateSuffixes(), IsEmpty());
}

TEST_F(PushedDaemon, TwoWithOneRigAndFolderKeepTheirOwnScenes) {
  Start();
  PushUntilMeasured(connection_, demo_);
  const std::unique_ptr<Daemon> first = std::move(daemon_);
  ASSERT_TRUE(Eventually([&] { return StateSuffixes() == std::vector<std::string>{".scene"}; }));
  Start();
  PushUntilMeasured(connection_, demo_);
  Stop();
  first->Signal(SIGTERM);
  first->Wait();
  EXPECT_THAT(StateSuffixes(), ::testing::ElementsAre(".scene", ".scene"));
}

TEST_F(PushedDaemon, TheSceneOfAnotherViewIsSetAside) {
  Start();
  const v1::Estimate before = PushUntilMeasured(connection_, demo_);
  Stop();
  Start();
  DemoConditions turned;
  turned.walkers = 0;
  turned.pose.heading_deg += 40;
  Frame other_view = demo_.Render({{}, FromMessage(before.time())}, turned);
  PushUntil([&] { return other_view; },
            [&](const auto&) { return daemon_->errors().find("set aside") != std::string::npos; });
  EXPECT_FALSE(connection_.GetEstimate().has_sky());
  EXPECT_THAT(daemon_->errors(), HasSubstr("another view"));
  EXPECT_THAT(StateSuffixes(), ::testing::ElementsAre(".set-aside"));
}

TEST_F(PushedDaemon, AnOperatorHoldsTheLightThroughACloudAndReleasesIt) {
  Start();
  const v1::Estimate sunny = PushUntilMeasured(connection_, demo_);
  ASSERT_EQ(Command("hold").status, 0);
  DemoConditions cloud;
  cloud.sun_gain = 0.3F;
  const auto next = [&] { return demo_.Render({{}, FromMessage(sunny.time())}, cloud); };
  const v1::Estimate held =
      PushUntil(next, [&](const auto& estimate) { return estimate.frame() > sunny.frame() + 5; });
  EXPECT_TRUE(HasWarning(held, v1::Warning::LIGHT_HELD));
  EXPECT_EQ(held.sun().irradiance().g(), sunny.sun().irradiance().g());

  ASSERT_EQ(Command("release").status, 0);
  const v1::Estimate free =
      PushUntil(next, [](const auto& estimate) { return !HasWarning(estimate, v1::Warning::LIGHT_HELD); });
  EXPECT_LT(free.sun().irradiance().g(), 0.5 * sunny.sun().irradiance().g());
}

TEST_F(PushedDaemon, RefusesAWrongFrameAndASecondClientAndStaysUp) {
  Start();
  Pusher first(connection_);
  first.Push(ToPushedFrame(demo_.Next()));
  ASSERT_TRUE(Eventually([&] { return connection_.GetStatus().frames() == 1; }));
  EXPECT_THAT(Pusher(connection_).Finish(), HasSubstr("another client"));
  first.Push(ToPushedFrame(NoiseFrame({640, 480})));
  EXPECT_THAT(first.Finish(), HasSubstr("the picture is 640x480, but the rig says 320x240"));

  Pusher oversized(connection_);
  oversized.Push(ToPushedFrame(NoiseFrame({1280, 960})));
  EXPECT_THAT(oversized.Finish(), HasSubstr("larger than max"));
  EXPECT_EQ(connection_.GetStatus().frames(), 1);
}

TEST_F(PushedDaemon, CutsOffAHugeMessageBeforeItHasArrivedAndItsOtherClientsCarryOn) {
  const Daemon daemon(
      {"push", "--rig", rig_file_, "--config",
       scratch_.Write("site.yaml", "limits: {estimate_subscribers: 1, frame_subscribers: 0}")});
  EstimateSubscriber bystander(Connection({.address = daemon.address()}));
  NextOf(bystander);
  const Connection connection({.address = daemon.address()});
  Pusher huge(connection);
  v1::PushedFrame frame;
  frame.mutable_picture()->mutable_data()->resize(200 << 20);
  huge.Push(frame);
  // gRPC's own complaint would mean that it had received all of it.
  EXPECT_THAT(huge.Finish(), AllOf(Not(IsEmpty()), Not(HasSubstr("larger than max"))));

  Frame marked = demo_.Next();
  marked.captured.utc = UtcTime(24h);
  // The daemon frees the pusher's place a moment after the call has ended.
  ASSERT_TRUE(Eventually([&] {
    Pusher modest(connection);
    modest.Push(ToPushedFrame(marked));
    return modest.Finish().empty();
  }));
  NextWhere(bystander, [](const v1::Estimate& estimate) {
    return estimate.has_time() && FromMessage(estimate.time()) < UtcTime(48h);
  });
}

TEST_F(PushedDaemon, RefusesACompressedMessageWhichCouldUnpackToAnySize) {
  Start();
  grpc::ChannelArguments arguments;
  arguments.SetCompressionAlgorithm(GRPC_COMPRESS_GZIP);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const Connection compressing(
      grpc::CreateCustomChannel(daemon_->address(), grpc::InsecureChannelCredentials(), arguments), "");
  EXPECT_THAT(ErrorOf([&] { compressing.GetEstimate(); }), HasSubstr("'gzip' is disabled"));
}

TEST(Daemon, TakesNoPushedFramesUnlessStartedForThem) {
  const Daemon daemon({});
  EXPECT_THAT(Pusher(Connection({.address = daemon.address()})).Finish(),
              HasSubstr("not started with the source push"));
}

TEST(Daemon, AnotherLocalUserGetsTheLightAndOnlyTheRightsThatItIsGiven) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as another user";
  const Scratch scratch;
  std::filesystem::permissions(scratch.path(), std::filesystem::perms::all);
  std::filesystem::copy_file(Program("gnomon"), scratch / "gnomon");
  const auto as_nobody = [&](const Daemon& daemon, Arguments command) {
    command.insert(command.begin(),
                   {"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", scratch / "gnomon"});
    command.insert(command.end(), {"--server", daemon.address()});
    return RunToEnd(command);
  };
  const Daemon daemon({});
  EXPECT_EQ(as_nobody(daemon, {"watch", "--count=1"}).status, 0);
  EXPECT_THAT(as_nobody(daemon, {"reset"}).errors,
              AllOf(HasSubstr("user nobody"), HasSubstr("group gnomon")));
  EXPECT_THAT(as_nobody(daemon, {"inspect", "--output", scratch / "a.png"}).errors,
              HasSubstr("clients.frames"));
  const Arguments record = {"record", "--count=1", "--output", scratch / "take"};
  EXPECT_THAT(as_nobody(daemon, record).errors, HasSubstr("clients.frames"));

  const Daemon generous({"--config", scratch.Write("site.yaml", "clients: {frames: [nobody]}")});
  EXPECT_EQ(as_nobody(generous, record).status, 0);
  EXPECT_THAT(as_nobody(generous, {"hold"}).errors, HasSubstr("clients.control"));
}

TEST(Daemon, OneClientCannotHoldEveryThread) {
  const Daemon daemon({});
  const Connection greedy({.address = daemon.address()});
  grpc::CompletionQueue queue;
  std::list<grpc::ClientContext> contexts;
  std::vector<std::unique_ptr<grpc::GenericClientAsyncReaderWriter>> calls;
  void* tag = nullptr;
  bool ok = false;
  // Each asks for the list of services, hears the answer or its refusal, and stays open.
  const grpc::Slice list_services(std::string("\x3A\x00", 2));
  int answered = 0;
  for (int count = 0; count < 100; ++count) {
    const auto& call = calls.emplace_back(
        grpc::GenericStub(greedy.light_channel())
            .PrepareCall(&contexts.emplace_back(),
                         "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", &queue));
    grpc::ByteBuffer message(&list_services, 1);
    call->StartCall(&tag);
    queue.Next(&tag, &ok);
    call->Write(message, &tag);
    queue.Next(&tag, &ok);
    call->Read(&message, &tag);
    queue.Next(&tag, &ok);
    answered += ok ? 1 : 0;
  }
  EXPECT_EQ(answered, 12);
  EXPECT_EQ(ErrorOf([&] { Connection({.address = daemon.address()}).Reset(); }), "");
  for (grpc::ClientContext& context : contexts) context.TryCancel();
}

TEST(Daemon, OneClientCannotHoldEveryDescriptor) {
  Process daemon({"prlimit", "--nofile=100", Program("gnomond"), "--listen=127.0.0.1:0", "--no-state"});
  const std::string address = daemon.WordInLogAfter("listening on ");
  std::vector<FileDescriptor> idle(150);
  for (FileDescriptor& connection : idle) connection = ConnectTo(address);
  char byte = 0;
  EXPECT_TRUE(Eventually([&] { return recv(idle.back().get(), &byte, 1, MSG_DONTWAIT) == 0; }));
  const auto is_served = [&](const FileDescriptor& connection) {
    return recv(connection.get(), &byte, 1, MSG_DONTWAIT) != 0;
  };
  EXPECT_EQ(std::ranges::count_if(idle, is_served), 100 / 2 * 3 / 4);
  idle.clear();
  EXPECT_TRUE(Eventually([&] {
    return RunToEnd({Program("gnomon"), "status", "--server", address}).status == 0;
  }));
}

TEST(Daemon, APortInUseIsNamed) {
  const Daemon first({});
  for (const std::string flag : {"--listen", "--http", "--metrics"}) {
    Arguments command = {Program("gnomond"), flag, first.address()};
    if (flag != "--listen") command.emplace_back("--listen=127.0.0.1:0");
    const Outcome second = RunToEnd(command);
    EXPECT_EQ(second.status, 1);
    EXPECT_THAT(second.errors, HasSubstr(first.address() + ": the port is already in use"));
  }
}

TEST(Daemon, SigtermEndsItCleanlyWithStreamsOpenAndAWatcherOutlastsTheRestart) {
  Daemon daemon({});
  Process watch({Program("gnomon"), "watch", "--server", daemon.address()});
  Process stalled({Program("gnomon"), "watch", "--server", daemon.address()});
  FrameSubscriber frames(Connection({.address = daemon.address()}), {.in_order = true});
  NextOf(frames);
  ASSERT_TRUE(Eventually([&] { return !watch.output().empty() && !stalled.output().empty(); }));
  stalled.Signal(SIGSTOP);
  daemon.Signal(SIGTERM);
  EXPECT_EQ(daemon.Wait(), 0);

  watch.WordInLogAfter("trying again");
  const Daemon again({"--listen", daemon.address()});
  watch.WordInLogAfter("the daemon is back");
  watch.Signal(SIGINT);
  EXPECT_EQ(watch.Wait(), 0);
}

TEST(Daemon, ARecordingsEndEndsTheDaemonAndItsWatchers) {
  const Scratch scratch;
  DemoSource demo(SmallDemo());
  const std::string recording = RecordDemo(scratch, demo, 3);
  scratch.Write("a recording/timestamps.txt",
                "2026-06-10T07:55:00Z\n2026-06-10T07:55:01Z\n2026-06-10T07:55:04Z\n");
  Daemon daemon({recording});
  const Outcome watched = RunToEnd({Program("gnomon"), "watch", "--json", "--server", daemon.address()});
  EXPECT_EQ(watched.status, 0) << watched.errors;
  EXPECT_EQ(ParseEstimate(WholeLines(watched.output).back()).frame(), 2);
  EXPECT_EQ(daemon.Wait(), 0);
}

TEST(Daemon, TellsSystemdThatItIsReadyAliveAndStoppingEvenWhileItsSourceHangs) {
  const Scratch scratch;
  DemoSource demo(SmallDemo());
  const std::string recording = RecordDemo(scratch, demo, 2);
  const std::string never_written = recording + "/left/000001.png";
  std::filesystem::remove(never_written);
  ASSERT_EQ(mkfifo(never_written.c_str(), 0600), 0);
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  (scratch / "notify").copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  ASSERT_EQ(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  const auto hears = [&](const std::string& word) {
    return Eventually([&] {
      std::array<char, 64> text{};
      return recv(listener, text.data(), text.size() - 1, 0) > 0 && text.data() == word;
    });
  };
  Process daemon(
      {"env", "NOTIFY_SOCKET=" + scratch / "notify", Program("gnomond"), recording, "--listen=127.0.0.1:0"});
  EXPECT_TRUE(hears("READY=1"));
  EXPECT_TRUE(hears("WATCHDOG=1"));
  daemon.Signal(SIGTERM);
  EXPECT_TRUE(hears("STOPPING=1"));
  close(listener);
}

}  // namespace
}  // namespace gnomon
