#pragma once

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

/// The PNG and JPEG files of a folder, but for hidden ones, in natural order.
struct PictureFolder {
  explicit PictureFolder(std::filesystem::path folder);

  std::filesystem::path File(size_t index) const { return path / names[index]; }

  /// The first file that is missing from names that otherwise count up by one.
  std::optional<std::filesystem::path> FirstGap() const;

  /// Throws, naming the missing picture, unless each picture has its partner in `other`.
  void CheckPairedWith(const PictureFolder& other) const;

  std::filesystem::path path;
  std::vector<std::string> names;
};

}  // namespace gnomon
