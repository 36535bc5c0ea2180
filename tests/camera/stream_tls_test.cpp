#include <gmock/gmock.h>

#include "camera/open_source.h"
#include "camera/video/video_writer.h"
#include "tests/camera/support/folder_server.h"
#include "tests/camera/support/pictures.h"
#include "tests/camera/support/rtsp_server.h"

namespace gnomon {
namespace {

using testing::HasSubstr;

// A camera whose certificate is its own, and for another name than its address.
class StreamTls : public testing::Test {
 protected:
  StreamTls() {
    for (const std::string name : {"camera", "impostor"}) {
      RunToEnd({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
                "-subj", "/CN=ipc", "-keyout", scratch_ / (name + ".key"), "-out",
                scratch_ / (name + ".crt")});
    }
    for (const char* name : {"stream.h264", "segment.ts"}) {
      VideoWriter writer(scratch_ / name, picture_.size(), 10);
      for (int index = 0; index < 20; ++index) writer.Write(picture_);
    }
  }

  // Returns its host and port.
  std::string PutTlsBefore(const std::string& port) {
    front_ = std::make_unique<Process>(
        Arguments{"python3", GNOMON_TLS_FRONT, scratch_ / "camera.crt", scratch_ / "camera.key", port});
    return "127.0.0.1:" + front_->WordInLogAfter("port ");
  }

  std::unique_ptr<FrameSource> Open(const std::string& url, const std::string& keys) const {
    return OpenSource(url, scratch_.Write("rig.yaml", "camera: {" + keys + "}"));
  }

  void ExpectOnlyTheCamerasCertificateOpens(const std::string& url) const {
    for (const char* keys : {"", "certificate: impostor.crt"}) {
      EXPECT_THAT(ErrorOf([&] { Open(url, keys); }), HasSubstr("cannot be verified")) << keys;
    }
    EXPECT_EQ(front_->output(), "");
    for (const char* keys : {"certificate: camera.crt", "verify_certificate: false"}) {
      EXPECT_LT(MeanDifference(AwaitFrame(*Open(url, keys)).left, picture_), 4) << keys;
    }
  }

  const cv::Mat3b picture_ = SmoothPicture({96, 64}, 1);
  Scratch scratch_;
  std::unique_ptr<Process> front_;
};

TEST_F(StreamTls, RtspsSendsNothingToAServerThatIsNotVerified) {
  RtspServer server(scratch_.Read("stream.h264"));
  const std::string url = "rtsps://admin:s3cret@" + PutTlsBefore(std::to_string(server.port())) + "/live";
  ExpectOnlyTheCamerasCertificateOpens(url);

  const auto source = Open(url, "certificate: camera.crt");
  for (const auto fault : {RtspServer::Behaviour::kHangUp, RtspServer::Behaviour::kStall}) {
    server.behaviour = fault;
    AwaitOutage(*source);
    server.behaviour = RtspServer::Behaviour::kServe;
    EXPECT_LT(MeanDifference(AwaitFrame(*source).left, picture_), 4);
  }
}

TEST_F(StreamTls, HlsTakesNoSegmentFromAServerThatIsNotVerified) {
  const FolderServer server(scratch_.path());
  scratch_.Write("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nhttps://" +
                               PutTlsBefore(server.port) + "/segment.ts\n#EXT-X-ENDLIST\n");
  ExpectOnlyTheCamerasCertificateOpens("http://127.0.0.1:" + server.port + "/a.m3u8");
}

TEST_F(StreamTls, AFileOverHttpsPlaysButDashIsRefused) {
  const FolderServer server(scratch_.path());
  const std::string site = "https://" + PutTlsBefore(server.port);
  ExpectOnlyTheCamerasCertificateOpens(site + "/segment.ts");
  scratch_.Write("a.mpd", R"(<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"></MPD>)");
  EXPECT_THAT(ErrorOf([&] { Open(site + "/a.mpd", "certificate: camera.crt"); }), HasSubstr("DASH"));
}

}  // namespace
}  // namespace gnomon
