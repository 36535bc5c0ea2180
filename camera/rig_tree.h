#pragma once

#include "base/settings.h"
#include "base/yaml_file.h"

namespace gnomon {

/// A rig's keys, by their proper names, however the user has typed them. It changes some and leaves the rest.
class RigTree {
 public:
  explicit RigTree(const YAML::Node& root) : root_(root.IsNull() ? YAML::Node(YAML::NodeType::Map) : root) {}

  void Remove(const std::string& section, Settings::Words keys) {
    for (const std::string_view key : keys) {
      const std::string typed_section = TypedKey(root_, section);
      if (!root_[typed_section].IsMap()) return;
      YAML::Node values = root_[typed_section];
      values.remove(TypedKey(values, key));
      if (values.size() == 0) root_.remove(typed_section);
    }
  }

  void Set(const std::string& section, const std::string& key, const YAML::Node& value) {
    YAML::Node values = root_[TypedKey(root_, section)];
    values[TypedKey(values, key)] = value;
  }

  std::string Text() const { return YAML::Dump(root_) + "\n"; }

 private:
  static std::string TypedKey(const YAML::Node& mapping, std::string_view key) {
    for (const auto& entry : mapping) {
      if (CanonicalKey(entry.first.Scalar()) == key) return entry.first.Scalar();
    }
    return std::string(key);
  }

  YAML::Node root_;
};

}  // namespace gnomon
