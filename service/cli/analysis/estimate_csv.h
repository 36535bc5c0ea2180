#pragma once

#include <filesystem>

#include "estimation/estimate.h"

namespace gnomon::analysis {

/// Writes a row for each estimate, at once. What is unknown is an empty field. Throws if it cannot write.
class EstimateCsv {
 public:
  /// Replaces the file with the header row.
  explicit EstimateCsv(std::filesystem::path file);

  void Add(const Estimate& estimate);

 private:
  std::filesystem::path file_;
};

}  // namespace gnomon::analysis
