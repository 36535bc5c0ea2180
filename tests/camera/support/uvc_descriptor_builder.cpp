#include "tests/camera/support/uvc_descriptor_builder.h"

#include <cmath>

namespace gnomon {
namespace {

constexpr int kClassInterface = 0x24;
constexpr int kVideoEndpoint = 0x81;

struct Number {
  Number(int number, int byte_count = 1) : value(number), bytes(byte_count) {}
  std::int64_t value;
  int bytes;
};

// Puts the length in front.
ByteList Descriptor(std::initializer_list<Number> fields) {
  ByteList bytes(1);
  for (const Number& field : fields) {
    for (int i = 0; i < field.bytes; ++i) bytes.push_back(static_cast<std::uint8_t>(field.value >> (8 * i)));
  }
  bytes[0] = static_cast<std::uint8_t>(bytes.size());
  return bytes;
}

ByteList Joined(const std::vector<ByteList>& parts) {
  ByteList whole;
  for (const ByteList& part : parts) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

int CountOf(const auto& items) { return static_cast<int>(items.size()); }

ByteList VideoInterface(int number, int alternate, int endpoints) {
  return Descriptor({4, number, alternate, endpoints, 14, number + 1, 0, 0});
}

ByteList VideoEndpoint(const DeviceModel& model, int isochronous_bytes) {
  const int type = isochronous_bytes == 0 ? 2 : 5;
  if (model.super_speed) {
    return Joined({Descriptor({5, kVideoEndpoint, type, {1024, 2}, 1}),
                   Descriptor({48, 15, 0, {isochronous_bytes, 2}})});
  }
  const int extra_transactions = isochronous_bytes / 1024 - 1;
  return Descriptor(
      {5, kVideoEndpoint, type, {isochronous_bytes == 0 ? 512 : 1024 | extra_transactions << 11, 2}, 1});
}

}  // namespace

std::vector<int> IsochronousPacketSizes(const DeviceModel& model) {
  return model.super_speed ? std::vector{1024, 16384, 8192} : std::vector{1024, 3072, 2048};
}

ByteList ControlDescriptors(const DeviceModel& model) {
  const ByteList units = Joined({
      Descriptor({kClassInterface, 2, kEmulatedCameraTerminal, {0x0201, 2}, 0, 0, {0, 6}, 3, {0x0A, 3}}),
      Descriptor(
          {kClassInterface, 5, kEmulatedProcessingUnit, kEmulatedCameraTerminal, {0, 2}, 2, {0x1240, 2}, 0}),
      Descriptor({kClassInterface, 3, 3, {0x0101, 2}, 0, kEmulatedProcessingUnit, 0}),
  });
  return Joined(
      {Descriptor(
           {kClassInterface, 1, {model.uvc_version, 2}, {13 + CountOf(units), 2}, {30'000'000, 4}, 1, 1}),
       units});
}

ByteList StreamingDescriptors(const DeviceModel& model) {
  std::vector<ByteList> formats;
  int index = 0;
  for (const CameraMode& mode : model.modes) {
    const bool is_yuyv = mode.format == PixelFormat::kYuyv;
    const int interval = static_cast<int>(std::lround(1e7 / mode.fps));
    ++index;
    formats.push_back(is_yuyv ? Descriptor({kClassInterface,
                                            4,
                                            index,
                                            1,
                                            'Y',
                                            'U',
                                            'Y',
                                            '2',
                                            {0x00100000, 4},
                                            0x80,
                                            0,
                                            0,
                                            0xAA,
                                            {0x719B3800, 4},
                                            16,
                                            1,
                                            {0, 4}})
                              : Descriptor({kClassInterface, 6, index, 1, 1, 1, {0, 4}}));
    // The frame size that it states is wrong, as real cameras' often is.
    formats.push_back(Descriptor({kClassInterface,
                                  is_yuyv ? 5 : 7,
                                  1,
                                  0,
                                  {mode.size.width, 2},
                                  {mode.size.height, 2},
                                  {0, 8},
                                  {1000, 4},
                                  {interval, 4},
                                  1,
                                  {interval, 4}}));
    formats.push_back(Descriptor({kClassInterface, 13, 1, 1, model.yuv.bt709 ? 1 : 4}));
  }
  const ByteList body = Joined(formats);
  return Joined(
      {Descriptor({kClassInterface, 1, index, {13 + CountOf(body), 2}, kVideoEndpoint, 0, 3, 0, 0, 0, 0}),
       body});
}

ByteList DeviceDescriptors(const DeviceModel& model) {
  const bool is_bulk = model.route == Route::kUsbBulk;
  std::vector<ByteList> parts = {Descriptor({11, 0, 2, 14, 3, 0, 0}), VideoInterface(0, 0, 0),
                                 ControlDescriptors(model), VideoInterface(1, 0, is_bulk ? 1 : 0),
                                 StreamingDescriptors(model)};
  if (is_bulk) {
    parts.push_back(VideoEndpoint(model, 0));
  } else {
    int alternate = 0;
    for (const int bytes : IsochronousPacketSizes(model)) {
      parts.push_back(Joined({VideoInterface(1, ++alternate, 1), VideoEndpoint(model, bytes)}));
    }
  }
  const ByteList configuration = Joined(parts);
  return Joined({Descriptor({1,
                             {model.super_speed ? 0x0300 : 0x0200, 2},
                             0xEF,
                             2,
                             1,
                             model.super_speed ? 9 : 64,
                             {model.id.vendor, 2},
                             {model.id.product, 2},
                             {0x0100, 2},
                             0,
                             1,
                             2,
                             1}),
                 Descriptor({2, {9 + CountOf(configuration), 2}, 2, 1, 0, 0x80, 250}), configuration});
}

}  // namespace gnomon
