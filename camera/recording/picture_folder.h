#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gnomon {

/// The most frames in a recording: four days at 30 frames a second.
inline constexpr size_t kMaxRecordingFrames = 10'000'000;

/// The order in which people count: "9.png" before "10.png".
bool NaturallyBefore(std::string_view a, std::string_view b);

/// "000007.png": what every program calls the picture that it writes for a frame.
std::string FrameFileName(std::int64_t index);

/// Whether the last part of the path stands for numbered pictures, as "IMG_%04d.JPG" does.
bool IsPicturePattern(const std::filesystem::path& path);

/// The PNG and JPEG files of a folder, but for hidden ones, in natural order.
struct PictureFolder {
  /// Takes a folder, a pattern for some of its pictures, or one picture.
  explicit PictureFolder(const std::filesystem::path& pictures);

  std::filesystem::path File(size_t index) const { return path / names[index]; }

  /// The first file that is missing from names that otherwise count up by one.
  std::optional<std::filesystem::path> FirstGap() const;

  /// Throws, naming the missing picture, unless each picture has its partner in `other`.
  void CheckPairedWith(const PictureFolder& other) const;

  std::filesystem::path path;
  std::vector<std::string> names;
};

}  // namespace gnomon
