#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "camera/usb/uvc_payloads.h"
#include "tests/camera/fuzz/uvc_invariants.h"
#include "tests/camera/support/uvc_descriptor_builder.h"

namespace gnomon {
namespace {

using testing::ElementsAre;

DeviceModel TwoModeCamera() {
  DeviceModel model;
  model.uvc_version = 0x0150;
  model.modes = {{PixelFormat::kYuyv, {2560, 720}, 60}, {PixelFormat::kMjpeg, {1344, 376}, 100}};
  return model;
}

TEST(UvcDescriptors, GiveUnitsAndModes) {
  const auto control =
      uvc::ParseControlInterface(ControlDescriptors(TwoModeCamera())).value_or(uvc::ControlInterface());
  EXPECT_THAT(control,
              testing::FieldsAre(0x0150, ElementsAre(1), kEmulatedCameraTerminal, kEmulatedProcessingUnit));
  const auto streaming =
      uvc::ParseStreamingInterface(StreamingDescriptors(TwoModeCamera())).value_or(uvc::StreamingInterface());
  EXPECT_EQ(streaming.endpoint, 0x81);
  EXPECT_THAT(streaming.settings, ElementsAre(testing::FieldsAre(false, 2560, 720, 1, 1, 166667, false, 1),
                                              testing::FieldsAre(true, 1344, 376, 2, 1, 100000, false, 1)));
}

TEST(UvcDescriptors, SkipAFormatThatIsNotYuyv) {
  ByteList bytes = StreamingDescriptors(TwoModeCamera());
  *std::ranges::find(bytes, 'Y') = 'Z';
  EXPECT_THAT(uvc::ParseStreamingInterface(bytes).value_or(uvc::StreamingInterface()).settings,
              ElementsAre(testing::Field(&uvc::FrameSetting::is_mjpeg, true)));
}

RC_GTEST_PROP(UvcDescriptors, SurviveDamage,
              (const std::vector<std::pair<std::uint16_t, std::uint8_t>>& changes)) {
  ByteList bytes = DeviceDescriptors(TwoModeCamera());
  for (const auto& [place, value] : changes) bytes[place % bytes.size()] = value;
  RC_ASSERT(DescriptorsKeepInvariants(bytes));
}

RC_GTEST_PROP(UvcPayloads, SurviveAnyBytes, (const ByteList& bytes)) {
  RC_ASSERT(PayloadsKeepInvariants(bytes));
}

// Each payload is its flags as a digit or letter (1: frame id, 2: end, p: error), then its data.
std::vector<std::string> Assembled(std::initializer_list<std::string> payloads) {
  std::vector<std::string> events;
  uvc::FrameAssembler assembler(
      4, [&](uvc::Bytes frame, auto) { events.emplace_back(frame.begin(), frame.end()); },
      [&] { events.emplace_back("lost"); });
  for (const std::string& text : payloads) {
    ByteList payload(text.begin(), text.end());
    payload.insert(payload.begin(), 2);
    assembler.Add(payload, {});
  }
  return events;
}

TEST(UvcPayloads, EndAFrameByEitherSign) {
  EXPECT_THAT(Assembled({"0ab", "2cd", "0", "1ef", "3"}), ElementsAre("abcd", "ef"));
  EXPECT_THAT(Assembled({"0ab", "0cd", "1ef", "0g"}), ElementsAre("abcd", "ef"));
  EXPECT_THAT(Assembled({"0ab", "2cd", "2ef"}), ElementsAre("abcd", "ef"));
}

TEST(UvcPayloads, LoseOnlyTheFrameThatIsBad) {
  EXPECT_THAT(Assembled({"0ab", "pc", "2d", "3ef"}), ElementsAre("lost", "ef"));
  EXPECT_THAT(Assembled({"0abc", "0def", "0gh", "1ij", "3kl"}), ElementsAre("lost", "ijkl"));
}

TEST(UvcPayloads, SkipAMalformedHeaderAndKeepTheFrame) {
  std::string whole;
  uvc::FrameAssembler assembler(
      4, [&](uvc::Bytes frame, auto) { whole.assign(frame.begin(), frame.end()); }, [] {});
  for (const ByteList& payload : {ByteList{2, 0, 'a'}, {0, 0}, {12, 0, 0}, {2, 2, 'b'}})
    assembler.Add(payload, {});
  EXPECT_EQ(whole, "ab");
}

}  // namespace
}  // namespace gnomon
