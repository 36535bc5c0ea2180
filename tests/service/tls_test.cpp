#include <gmock/gmock.h>

#include "tests/service/support/fixtures.h"
#include "tests/service/support/pusher.h"

namespace gnomon {
namespace {

using ::testing::HasSubstr;

/// Certificates made by the commands of docs/security.md, and a daemon that demands them.
class Tls : public ::testing::Test {
 protected:
  void SetUp() override {
    Issue("authority", "", {"basicConstraints=critical,CA:TRUE,pathlen:0"});
    Issue("daemon", "authority", {"extendedKeyUsage=serverAuth", "subjectAltName=IP:127.0.0.1"});
    Issue("studio", "authority", {"extendedKeyUsage=clientAuth"});
    Issue("viewer", "authority", {"extendedKeyUsage=clientAuth"});
  }

  void Issue(const std::string& name, const std::string& signer, const Arguments& extensions) const {
    Arguments command = {"openssl",
                         "req",
                         "-x509",
                         "-newkey",
                         "ec",
                         "-pkeyopt",
                         "ec_paramgen_curve:P-256",
                         "-noenc",
                         "-subj",
                         "/CN=" + name,
                         "-keyout",
                         scratch_ / (name + ".key"),
                         "-out",
                         scratch_ / (name + ".crt")};
    if (!signer.empty()) {
      command.insert(command.end(),
                     {"-CA", scratch_ / (signer + ".crt"), "-CAkey", scratch_ / (signer + ".key"), "-addext",
                      "basicConstraints=critical,CA:FALSE"});
    }
    for (const std::string& extension : extensions) command.insert(command.end(), {"-addext", extension});
    const Outcome outcome = RunToEnd(command);
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
  }

  Connection As(const std::string& name, const Daemon& daemon) const {
    return Connection({daemon.address(),
                       {scratch_ / "authority.crt", scratch_ / (name + ".crt"), scratch_ / (name + ".key")}});
  }

  const Scratch scratch_;
  const std::string config_ =
      scratch_.Write("site.yaml",
                     "tls: {authority: authority.crt, certificate: daemon.crt, key: daemon.key}\n"
                     "clients: {frames: [studio], control: studio}\n");
};

TEST_F(Tls, AClientGetsTheLightAndOnlyTheRightsThatItIsGiven) {
  const Daemon daemon({"--config", config_});
  const Connection viewer = As("viewer", daemon);
  EstimateSubscriber light(viewer);
  EXPECT_NE(NextOf(light).status(), v1::Estimate::STATUS_UNSPECIFIED);
  FrameSubscriber refused(viewer);
  EXPECT_THAT(ErrorOf([&] { NextOf(refused); }),
              HasSubstr("\"viewer\" is not listed in the daemon's clients.frames"));
  EXPECT_THAT(ErrorOf([&] { viewer.Inspect(); }), HasSubstr("clients.frames"));
  EXPECT_THAT(ErrorOf([&] { viewer.Hold(); }), HasSubstr("clients.control"));
  EXPECT_THAT(ErrorOf([&] { viewer.Release({}); }), HasSubstr("clients.control"));
  EXPECT_THAT(ErrorOf([&] { viewer.Reset(); }), HasSubstr("clients.control"));

  const Connection studio = As("studio", daemon);
  FrameSubscriber frames(studio);
  EXPECT_EQ(NextOf(frames).picture().width(), 640);
  EXPECT_EQ(ErrorOf([&] { studio.Reset(); }), "");
  EXPECT_THAT(Pusher(studio).Finish(), HasSubstr("clients.push"));

  const Outcome status = RunToEnd(
      {"env", "GNOMON_TLS_AUTHORITY=" + scratch_ / "authority.crt", Program("gnomon"), "status", "--server",
       daemon.address(), "--tls-certificate", scratch_ / "viewer.crt", "--tls-key", scratch_ / "viewer.key"});
  EXPECT_EQ(status.status, 0) << status.errors;
}

TEST_F(Tls, AClientWithoutACertificateOfTheAuthorityGetsNothing) {
  const Daemon daemon({"--config", config_});
  EXPECT_THAT(ErrorOf([&] { Connection({.address = daemon.address()}).GetEstimate(); }),
              HasSubstr("cannot reach"));
  Issue("studio", "", {});
  EXPECT_THAT(ErrorOf([&] { As("studio", daemon).GetEstimate(); }), HasSubstr("cannot reach"));
  Issue("studio", "viewer", {});
  scratch_.Write("studio.crt", scratch_.Read("studio.crt") + scratch_.Read("viewer.crt"));
  EXPECT_THAT(ErrorOf([&] { As("studio", daemon).GetEstimate(); }), HasSubstr("cannot reach"));
}

TEST_F(Tls, AKeyThatDoesNotFitIsNamed) {
  const Outcome outcome =
      RunToEnd({Program("gnomond"), "--check", "--config", config_, "--tls-key", scratch_ / "viewer.key"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("viewer.key: not the key of the TLS certificate"));

  const Daemon daemon({"--config", config_});
  scratch_.Write("studio.key", scratch_.Read("viewer.key"));
  EXPECT_THAT(ErrorOf([&] { As("studio", daemon).GetEstimate(); }), HasSubstr("is the TLS key that of"));
}

}  // namespace
}  // namespace gnomon
