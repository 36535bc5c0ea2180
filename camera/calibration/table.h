#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gnomon {

/// A calibration file of any format, flattened to lower-case keys such as "cam0.intrinsics" or
/// "left_cam_hd.fx". A matrix is its numbers, row by row.
class CalibrationTable {
 public:
  explicit CalibrationTable(const std::filesystem::path& file);

  /// Adds the keys of another file of the same calibration.
  void Merge(const CalibrationTable& other);

  /// The files' names, for an error.
  const std::string& name() const { return name_; }

  bool Has(const std::string& key) const { return values_.contains(key); }
  std::string Word(const std::string& key, const std::string& if_absent) const;

  /// Each throws if the key is missing or holds anything else.
  std::vector<double> Numbers(const std::string& key) const;
  std::vector<double> Numbers(const std::string& key, size_t count) const;
  double Number(const std::string& key) const { return Numbers(key, 1).front(); }

  double Number(const std::string& key, double if_absent) const { return Has(key) ? Number(key) : if_absent; }

 private:
  std::string name_;
  std::map<std::string, std::string> values_;
};

}  // namespace gnomon
