#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <string>

namespace gnomon {

/// Parses the text of `file`. A syntax error becomes a std::runtime_error with the file and line.
YAML::Node ParseYaml(const std::string& typed, const std::filesystem::path& file);

}  // namespace gnomon
