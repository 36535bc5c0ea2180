#include "camera/usb/uvc_stream.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/fail.h"
#include "camera/usb/uvc_payloads.h"

namespace gnomon {
namespace {

// Linux lends all programs together 16 MiB for transfers.
constexpr size_t kMostBytesInFlight = size_t{13} << 20;
constexpr size_t kFewestTransfers = 2;
constexpr size_t kMostTransfers = 1024;

constexpr double kQueuedSeconds = 0.05;     // For which this thread may be held up without a loss.
constexpr size_t kPacketsPerTransfer = 32;  // 4 ms of an isochronous stream.
constexpr size_t kIsochronousTransfers = 16;

// A compressed frame is taken to be no larger than an uncompressed one. Each frame ends a transfer.
size_t BulkTransfers(const CameraMode& mode, size_t payload_bytes) {
  const size_t per_frame = 2 * static_cast<size_t>(mode.size.area()) / payload_bytes + 1;
  return static_cast<size_t>(std::ceil(kQueuedSeconds * mode.fps * static_cast<double>(per_frame))) +
         kFewestTransfers;
}

// The transfers that are in flight on one endpoint. libusb calls back on the thread that calls Pump.
class TransferQueue {
 public:
  TransferQueue(const UvcCamera& camera, size_t payload_bytes, size_t packets, size_t transfers)
      : context_(camera.info().context.get()) {
    const size_t bytes = payload_bytes * std::max<size_t>(packets, 1);
    slots_.resize(
        std::clamp(std::min(transfers, kMostBytesInFlight / bytes), kFewestTransfers, kMostTransfers));
    for (Slot& slot : slots_) {
      slot.buffer.resize(bytes);
      slot.transfer.reset(libusb_alloc_transfer(static_cast<int>(packets)));
      if (!slot.transfer) throw std::bad_alloc();
      libusb_fill_iso_transfer(slot.transfer.get(), camera.handle(), camera.info().streaming.endpoint,
                               slot.buffer.data(), static_cast<int>(bytes), static_cast<int>(packets),
                               &OnReturned, this, 0);
      libusb_set_iso_packet_lengths(slot.transfer.get(), static_cast<unsigned>(payload_bytes));
      if (packets == 0) slot.transfer->type = LIBUSB_TRANSFER_TYPE_BULK;
    }
  }

  TransferQueue(const TransferQueue&) = delete;
  TransferQueue& operator=(const TransferQueue&) = delete;

  // A transfer may be freed only once it has come back, which the kernel guarantees after cancelling it.
  ~TransferQueue() {
    for (const Slot& slot : slots_) libusb_cancel_transfer(slot.transfer.get());
    while (in_flight_ > returned_.size()) WaitForEvents();
  }

  void SubmitAll() {
    for (const Slot& slot : slots_) {
      const int result = libusb_submit_transfer(slot.transfer.get());
      if (result == LIBUSB_ERROR_NO_MEM && in_flight_ >= kFewestTransfers)
        return;  // Other cameras have the rest.
      CountSubmitted(result);
    }
  }

  // Passes each transfer that has come back to `read`, and sends it out again.
  template <typename Read>
  void Pump(const Read& read) {
    WaitForEvents();
    while (!returned_.empty()) {
      libusb_transfer& transfer = *returned_.front();
      returned_.pop_front();
      --in_flight_;
      read(transfer);
      CountSubmitted(libusb_submit_transfer(&transfer));
    }
  }

 private:
  struct Slot {
    std::vector<std::uint8_t> buffer;
    std::unique_ptr<libusb_transfer, decltype(&libusb_free_transfer)> transfer{nullptr,
                                                                               &libusb_free_transfer};
  };

  static void OnReturned(libusb_transfer* transfer) {
    static_cast<TransferQueue*>(transfer->user_data)->returned_.push_back(transfer);
  }

  void CountSubmitted(int result) {
    CheckUsb(result, "cannot stream from it");
    ++in_flight_;
  }

  void WaitForEvents() {
    timeval moment{.tv_sec = 0, .tv_usec = 100'000};
    libusb_handle_events_timeout(context_, &moment);
  }

  libusb_context* context_;
  std::vector<Slot> slots_;
  std::deque<libusb_transfer*> returned_;
  size_t in_flight_ = 0;  // Those in returned_ included.
};

class UvcStream final : public CameraConnection {
 public:
  UvcStream(std::unique_ptr<UvcCamera> camera, const CameraMode& mode, const CaptureSettings& settings)
      : camera_(std::move(camera)),
        mode_(mode),
        assembler_(
            MaxFrameBytes(mode), [this](uvc::Bytes frame, SteadyTime time) { OnFrame(frame, time); },
            [this] { sink_->Drop(1); }) {
    const UsbCameraInfo& info = camera_->info();
    const std::vector<CameraMode> modes = info.Modes();
    const auto index = static_cast<size_t>(std::ranges::find(modes, mode) - modes.begin());
    if (index == modes.size()) FailForLostMode(mode);
    if (info.pipes.empty()) Fail("it has no endpoint for video");
    yuv_ = settings.yuv.Over({.bt709 = info.streaming.settings[index].bt709});

    const size_t payload_bytes = camera_->Negotiate(info.streaming.settings[index]);
    // The narrowest pipe that is wide enough, which leaves the most of the bus to others.
    const UsbPipe pipe =
        *std::find_if(info.pipes.begin(), info.pipes.end() - 1, [&](const UsbPipe& candidate) {
          return payload_bytes > 0 && candidate.packet_bytes >= payload_bytes;
        });
    if (pipe.alternate_setting != 0) {
      CheckUsb(
          libusb_set_interface_alt_setting(camera_->handle(), info.streaming_interface,
                                           pipe.alternate_setting),
          "cannot get bandwidth for it (try another port, a smaller mode or camera.pixel_format: mjpeg)");
    }
    is_bulk_ = !pipe.isochronous;
    const size_t bytes = is_bulk_ ? BulkBytes(payload_bytes, pipe) : pipe.packet_bytes;
    transfers_ = is_bulk_ ? std::make_unique<TransferQueue>(*camera_, bytes, 0, BulkTransfers(mode, bytes))
                          : std::make_unique<TransferQueue>(*camera_, bytes, kPacketsPerTransfer,
                                                            kIsochronousTransfers);
    transfers_->SubmitAll();
  }

  ~UvcStream() override {
    transfers_.reset();
    // A bulk camera takes this as the signal to stop.
    if (is_bulk_) libusb_clear_halt(camera_->handle(), camera_->info().streaming.endpoint);
  }

  CameraControls* controls() override { return camera_.get(); }

  void Poll(CaptureSink& sink) override {
    sink_ = &sink;
    transfers_->Pump([this](const libusb_transfer& transfer) { ReadTransfer(transfer); });
  }

 private:
  // Each bulk transfer is one payload, which is never larger than a frame with its header.
  size_t BulkBytes(size_t payload_bytes, const UsbPipe& pipe) const {
    constexpr size_t kLongestHeader = 255;
    const size_t whole_frame =
        ((MaxFrameBytes(mode_) + kLongestHeader) / pipe.packet_bytes + 1) * pipe.packet_bytes;
    return payload_bytes == 0 ? whole_frame : std::min(payload_bytes, whole_frame);
  }

  void ReadTransfer(const libusb_transfer& transfer) {
    if (transfer.status == LIBUSB_TRANSFER_NO_DEVICE) CheckUsb(LIBUSB_ERROR_NO_DEVICE, {});
    if (transfer.status == LIBUSB_TRANSFER_STALL) Fail("the camera stopped its stream");
    const SteadyTime now = std::chrono::steady_clock::now();
    if (transfer.status != LIBUSB_TRANSFER_COMPLETED) {
      assembler_.AddLoss();
    } else if (is_bulk_) {
      assembler_.Add({transfer.buffer, static_cast<size_t>(transfer.actual_length)}, now);
    } else {
      const std::uint8_t* data = transfer.buffer;
      for (int i = 0; i < transfer.num_iso_packets; ++i) {
        const libusb_iso_packet_descriptor& packet = transfer.iso_packet_desc[i];
        if (packet.status == LIBUSB_TRANSFER_COMPLETED) {
          assembler_.Add({data, std::min(packet.actual_length, packet.length)}, now);
        } else {
          assembler_.AddLoss();
        }
        data += packet.length;
      }
    }
  }

  void OnFrame(uvc::Bytes frame, SteadyTime time) {
    if (std::optional<RawPicture> picture = CopyFrame(frame, 0, mode_, yuv_)) {
      sink_->Deliver(std::move(*picture), time);
    } else {
      sink_->Drop(1);
    }
  }

  std::unique_ptr<UvcCamera> camera_;
  CameraMode mode_;
  YuvEncoding yuv_;
  uvc::FrameAssembler assembler_;
  CaptureSink* sink_ = nullptr;
  bool is_bulk_ = false;
  std::unique_ptr<TransferQueue> transfers_;
};

}  // namespace

std::unique_ptr<CameraConnection> StartUvcStream(std::unique_ptr<UvcCamera> camera, const CameraMode& mode,
                                                 const CaptureSettings& settings) {
  return std::make_unique<UvcStream>(std::move(camera), mode, settings);
}

}  // namespace gnomon
