#pragma once

#include <filesystem>

#include "base/atomic_file.h"
#include "estimation/estimate.h"

namespace gnomon::analysis {

/// Writes a row for each estimate, at once. What is unknown is an empty field. Throws if it cannot write.
class EstimateCsv {
 public:
  /// A new file grows as the rows come. An old one is replaced only by Finish.
  explicit EstimateCsv(std::filesystem::path file);

  void Add(const Estimate& estimate);
  void Finish() { file_.Commit(); }

 private:
  AtomicFile file_;
};

}  // namespace gnomon::analysis
