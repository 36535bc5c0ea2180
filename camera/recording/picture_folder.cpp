#include "camera/recording/picture_folder.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/fail.h"
#include "base/picture_file.h"

namespace gnomon {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool StartsWithDigit(std::string_view text) { return text.front() >= '0' && text.front() <= '9'; }

// Removes the leading digits of `text`, and returns them without the zeros in front.
std::string_view TakeNumber(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

std::string_view Stem(std::string_view name) { return name.substr(0, name.rfind('.')); }

// The name that follows this one: "in0010.png" after "in0009.png".
std::optional<std::string> NextName(std::string_view name) {
  const size_t end = Stem(name).find_last_of(kDigits) + 1;
  if (end == 0) return std::nullopt;
  const size_t start = name.find_last_not_of(kDigits, end - 1) + 1;
  std::uint64_t number = 0;
  if (std::from_chars(name.data() + start, name.data() + end, number).ec != std::errc()) return std::nullopt;
  return fmt::format("{}{:0{}}{}", name.substr(0, start), number + 1, end - start, name.substr(end));
}

// The parts of a name before and after its "%d" or "%04d".
std::optional<std::pair<std::string, std::string>> SplitPattern(const std::string& name) {
  const size_t start = name.rfind('%');
  const size_t end = start == std::string::npos ? start : name.find_first_not_of(kDigits, start + 1);
  if (end == std::string::npos || name[end] != 'd') return std::nullopt;
  return std::pair(name.substr(0, start), name.substr(end + 1));
}

bool FitsPattern(std::string_view name, const std::string& pattern) {
  const auto parts = SplitPattern(pattern);
  if (!parts || !name.starts_with(parts->first)) return false;
  name.remove_prefix(parts->first.size());
  const size_t digits = std::min(name.find_first_not_of(kDigits), name.size());
  return digits > 0 && name.substr(digits) == parts->second;
}

}  // namespace

std::string FrameFileName(std::int64_t index) { return fmt::format("{:06}.png", index); }

bool IsPicturePattern(const std::filesystem::path& path) {
  std::error_code error;
  return IsPictureName(path) && SplitPattern(path.filename()) && !std::filesystem::exists(path, error);
}

bool NaturallyBefore(std::string_view a, std::string_view b) {
  std::string_view rest_a = a;
  std::string_view rest_b = b;
  while (!rest_a.empty() && !rest_b.empty()) {
    if (StartsWithDigit(rest_a) && StartsWithDigit(rest_b)) {
      const std::string_view number_a = TakeNumber(rest_a);
      const std::string_view number_b = TakeNumber(rest_b);
      if (number_a.size() != number_b.size()) return number_a.size() < number_b.size();
      if (number_a != number_b) return number_a < number_b;
    } else {
      if (rest_a.front() != rest_b.front()) return rest_a < rest_b;
      rest_a.remove_prefix(1);
      rest_b.remove_prefix(1);
    }
  }
  return rest_a.empty() && rest_b.empty() ? a < b : rest_a.empty();
}

PictureFolder::PictureFolder(const std::filesystem::path& pictures) : path(pictures) {
  std::error_code error;
  if (std::filesystem::is_regular_file(pictures, error)) {
    path = pictures.parent_path();
    names = {pictures.filename()};
    return;
  }
  const bool is_pattern = IsPicturePattern(pictures);
  if (is_pattern) path = pictures.has_parent_path() ? pictures.parent_path() : ".";
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    std::string name = entry.path().filename().string();
    if (name.starts_with('.') || !IsPictureName(entry.path())) continue;
    if (is_pattern && !FitsPattern(name, pictures.filename())) continue;
    if (names.size() == kMaxRecordingFrames) {
      Fail("{}: more than the limit of {} pictures", path.string(), kMaxRecordingFrames);
    }
    names.push_back(std::move(name));
  }
  if (error) Fail("{}: {}", path.string(), error.message());
  if (names.empty())
    Fail("{}: no PNG or JPEG pictures {}", pictures.string(),
         is_pattern ? "have such a name" : "in this folder");
  std::ranges::sort(names, NaturallyBefore);
}

std::optional<std::filesystem::path> PictureFolder::FirstGap() const {
  std::optional<std::string> first;
  size_t gaps = 0;
  for (size_t i = 1; i < names.size(); ++i) {
    const std::optional<std::string> next = NextName(names[i - 1]);
    if (!next) return std::nullopt;
    if (Stem(*next) != Stem(names[i]) && gaps++ == 0) first = next;
  }
  // Names with many gaps count something else, such as milliseconds or every tenth frame.
  if (!first || 2 * gaps > names.size() - 1) return std::nullopt;
  return path / *first;
}

void PictureFolder::CheckPairedWith(const PictureFolder& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(names, other.names, {}, Stem, Stem);
  if (mine == names.end() && theirs == other.names.end()) return;
  const bool named_alike = std::ranges::any_of(other.names, [&](const std::string& name) {
    return Stem(name) == Stem(names.front()) || Stem(name) == Stem(names.back());
  });
  if (named_alike) {
    const bool they_lack =
        theirs == other.names.end() || (mine != names.end() && NaturallyBefore(*mine, *theirs));
    Fail("{} is missing: {} has no partner", (they_lack ? other.path / *mine : path / *theirs).string(),
         (they_lack ? path / *mine : other.path / *theirs).string());
  }
  if (names.size() != other.names.size()) {
    Fail("a picture is missing: {} has {}, but {} has {}", path.string(), names.size(), other.path.string(),
         other.names.size());
  }
}

}  // namespace gnomon
