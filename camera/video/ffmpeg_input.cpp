#include "camera/video/ffmpeg_input.h"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <vector>

#include "base/fail.h"
#include "base/picture_size.h"

namespace gnomon {
namespace {

// FFmpeg gives one error code for all that can go wrong in a handshake.
constexpr const char* kUnverified =
    "the TLS handshake failed, or the server's certificate cannot be verified; if the camera has its own, "
    "name that as camera.certificate in the rig";
constexpr const char* kUnverifiable =
    "the TLS servers of DASH and rtmpts cannot be verified; use HLS, rtsps or rtmps, or set "
    "camera.verify_certificate: false in the rig";

// A camera's own certificate seldom names the address that the camera has, so this name is expected of it.
std::string NameIn(const std::filesystem::path& file) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new_file(file.c_str(), "r"), &BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      text ? PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr) : nullptr, &X509_free);
  if (!certificate) Fail("{}: not a certificate in PEM form", file.string());
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> names(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(certificate.get(), NID_subject_alt_name, nullptr, nullptr)),
      &GENERAL_NAMES_free);
  char name[256] = {};
  for (int index = 0; index < sk_GENERAL_NAME_num(names.get()); ++index) {
    int type = 0;
    const auto* value =
        static_cast<ASN1_STRING*>(GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(names.get(), index), &type));
    if (type == GEN_DNS)
      return {reinterpret_cast<const char*>(value->data), static_cast<size_t>(value->length)};
    if (type == GEN_IPADD && (value->length == sizeof(in_addr) || value->length == sizeof(in6_addr))) {
      return inet_ntop(value->length == sizeof(in_addr) ? AF_INET : AF_INET6, value->data, name, sizeof name);
    }
  }
  if (X509_NAME_get_text_by_NID(X509_get_subject_name(certificate.get()), NID_commonName, name,
                                sizeof name) <= 0) {
    Fail("{}: the certificate names no host", file.string());
  }
  return name;
}

bool UsesTls(std::string_view address) {
  const std::string_view scheme = address.substr(0, address.find(':'));
  return scheme.ends_with("https") || scheme == "rtsps" || scheme == "rtmps" || scheme == "tls";
}

}  // namespace

FfmpegInput::FfmpegInput(const std::string& address, StreamTrust trust, const Interruption& interrupted)
    : trust_(std::move(trust)), interrupted_(interrupted) {
  const bool is_remote = !address.starts_with("file:");
  if (is_remote && !trust_.certificate.empty()) certified_name_ = NameIn(trust_.certificate);
  if (trust_.verify && address.starts_with("rtmpts:")) Fail("{}", kUnverifiable);
  const std::string target =
      trust_.verify && address.starts_with("rtsps:") ? ThroughTunnel(address) : address;
  FfmpegOptions options;
  if (is_remote) options.Set("rtsp_flags", "prefer_tcp");  // UDP loses packets of large frames.
  if (tunnel_) {
    options.Set("rtsp_transport", "tcp");
    options.Set("protocol_whitelist", "tcp");  // A redirect must not lead to TLS outside the tunnel.
  }

  AVFormatContext* format = avformat_alloc_context();
  format->opaque = this;
  format->interrupt_callback.opaque = this;
  format->interrupt_callback.callback = [](void* self) {
    const Interruption& is_over = static_cast<FfmpegInput*>(self)->interrupted_;
    return is_over && is_over() ? 1 : 0;
  };
  if (is_remote) format->max_analyze_duration = AV_TIME_BASE / 5;
  if (is_remote && trust_.verify) open_part_ = std::exchange(format->io_open, &OpenPart);
  CheckOpened(avformat_open_input(&format, target.c_str(), nullptr, options.address()));
  format_.reset(format);

  // Probing decodes a frame, so it must know the limit as well.
  std::vector<AVDictionary*> limits(format->nb_streams);
  for (AVDictionary*& limit : limits) av_dict_set_int(&limit, "max_pixels", kMaxPicturePixels, 0);
  const int probed = avformat_find_stream_info(format, limits.data());
  for (AVDictionary*& limit : limits) av_dict_free(&limit);
  CheckFfmpeg(probed, "cannot read it");
  interrupted_ = nullptr;
}

FfmpegInput::~FfmpegInput() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  interrupted_ = [deadline] { return std::chrono::steady_clock::now() > deadline; };
}

int FfmpegInput::Read(AVPacket& packet, const Interruption& interrupted) {
  interrupted_ = interrupted;
  const int result = av_read_frame(format_.get(), &packet);
  if (result < 0) CheckInterruption();
  return result;
}

// FFmpeg opens the address itself through this, and each playlist, segment and key of HLS.
int FfmpegInput::OpenPart(AVFormatContext* format, AVIOContext** part, const char* address, int flags,
                          AVDictionary** options) {
  FfmpegInput& self = *static_cast<FfmpegInput*>(format->opaque);
  FfmpegOptions own;
  if (options == nullptr) options = own.address();
  self.AddTrust(options);
  const int result = self.open_part_(format, part, address, flags, options);
  if (!UsesTls(address)) return result;
  if (result == AVERROR(EIO)) self.refusal_ = kUnverified;
  if (result < 0 || format->iformat != nullptr) return result;

  // The reader of DASH would open its segments by another way.
  const AVInputFormat* kind = nullptr;
  const int probed = av_probe_input_buffer2(*part, &kind, address, nullptr, 0, 0);
  if (probed >= 0 && std::string_view(kind->name) != "dash") return result;
  if (probed >= 0) self.refusal_ = kUnverifiable;
  avio_closep(part);
  return AVERROR_INVALIDDATA;
}

void FfmpegInput::AddTrust(AVDictionary** options) const {
  av_dict_set(options, "tls_verify", "1", 0);
  if (trust_.certificate.empty()) return;
  av_dict_set(options, "ca_file", trust_.certificate.c_str(), 0);
  av_dict_set(options, "verifyhost", certified_name_.c_str(), 0);
}

std::string FfmpegInput::ThroughTunnel(const std::string& address) {
  constexpr int kRtspsPort = 322;
  char login[1024];
  char host[1024];
  char path[4096];
  int port = 0;
  av_url_split(nullptr, 0, login, sizeof login, host, sizeof host, &port, path, sizeof path, address.c_str());
  const std::string name = host;
  FfmpegOptions options;
  AddTrust(options.address());
  const int result = tunnel_.emplace().Open(
      fmt::format("tls://{}:{}", name.find(':') == std::string::npos ? name : '[' + name + ']',
                  port < 0 ? kRtspsPort : port),
      options, interrupted_);
  if (result == AVERROR(EIO)) refusal_ = kUnverified;
  CheckOpened(result);
  return fmt::format("rtsp://{}{}127.0.0.1:{}{}", +login, login[0] == '\0' ? "" : "@", tunnel_->port(),
                     +path);
}

void FfmpegInput::CheckOpened(int result) const {
  if (result >= 0) return;
  CheckInterruption();
  if (refusal_ != nullptr) Fail("{}", refusal_);
  if (result == AVERROR_INVALIDDATA) Fail("not a video, or a damaged one");
  CheckFfmpeg(result, "cannot open it");
}

// FFmpeg reports a wait that was ended as bad data, or as the end.
void FfmpegInput::CheckInterruption() const {
  if (interrupted_ && interrupted_()) Fail("no answer in time");
}

}  // namespace gnomon
