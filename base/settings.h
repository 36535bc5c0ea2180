#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/quantity.h"

namespace gnomon {

/// One mapping of a YAML file that people write by hand. Every error is a std::runtime_error that names the
/// file, the line and the key.
///
///   const Settings file = Settings::Load("rig.yaml", {"site", "camera"});
///   const Settings site = file.Section("site", {"latitude", "longitude"});
///   const std::optional<double> latitude = site.Number("latitude", -90, 90);
///
/// Keys may be in any case, with spaces or hyphens for underscores. One that is not listed is refused, with
/// the nearest one that is. A key without a value counts as absent.
class Settings {
 public:
  using Words = std::initializer_list<std::string_view>;

  /// Other names that people give keys, each with its key.
  using Synonyms = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  /// Reads a file of up to 1 MiB. An empty one has no keys.
  static Settings Load(const std::filesystem::path& file, Words known_keys);

  /// An absent section has no keys.
  Settings Section(std::string_view key, Words known_keys, Synonyms synonyms = {}) const;

  /// A list of sections; empty if absent.
  std::vector<Settings> Sections(std::string_view key, Words known_keys) const;

  bool Has(std::string_view key) const;

  std::optional<std::string> Text(std::string_view key) const;
  std::optional<bool> Flag(std::string_view key) const;

  /// In `unit`, or with another unit of its kind. `hint` ends the message for a value outside `min`..`max`.
  std::optional<double> Number(std::string_view key, double min, double max, Unit unit = Unit::kNone,
                               std::string_view hint = {}) const;
  std::optional<int> Integer(std::string_view key, int min, int max, Unit unit = Unit::kNone) const;

  /// The index of the value among `choices`, in any case.
  std::optional<int> Choice(std::string_view key, Words choices) const;

  /// A relative path starts from the file's folder, and "~/" from the home folder.
  std::optional<std::filesystem::path> Path(std::string_view key) const;

  /// One value or a list of them; empty if absent.
  std::vector<std::string> Texts(std::string_view key) const;
  std::vector<double> Numbers(std::string_view key, double min, double max, Unit unit = Unit::kNone) const;
  std::vector<std::filesystem::path> Paths(std::string_view key) const;

  /// Throws "file:line: section.key `complaint`".
  [[noreturn]] void Refuse(std::string_view key, std::string_view complaint) const;

 private:
  struct Mapping;

  Settings(std::shared_ptr<const Mapping> mapping, Words known_keys);
  double NumberIn(std::string_view key, const std::string& text, double min, double max, Unit unit,
                  std::string_view hint) const;

  std::shared_ptr<const Mapping> mapping_;
};

/// The key that a typed one stands for.
std::string CanonicalKey(const std::string& typed, Settings::Synonyms synonyms = {});

}  // namespace gnomon
