#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace gnomon {

/// Connected groups of cells, by a rule for which neighbours belong together.
class CellGroups {
 public:
  struct Group {
    int id;
    cv::Rect box;
    int cell_count;
  };

  /// `is_member(cell)` picks the cells; `belong_together(a, b)` is asked of members that touch.
  template <typename IsMember, typename BelongTogether>
  const std::vector<Group>& Find(cv::Size cells, IsMember is_member, BelongTogether belong_together) {
    ids_.create(cells);
    std::fill_n(ids_[0], ids_.total(), 0);
    groups_.clear();
    for (cv::Point seed; seed.y < cells.height; ++seed.y) {
      for (seed.x = 0; seed.x < cells.width; ++seed.x) {
        if (is_member(seed) && ids_(seed) == 0) Grow(seed, is_member, belong_together);
      }
    }
    return groups_;
  }

  /// 0 for a cell in no group.
  int IdOf(cv::Point cell) const { return ids_(cell); }

 private:
  template <typename IsMember, typename BelongTogether>
  void Grow(cv::Point seed, IsMember is_member, BelongTogether belong_together) {
    Group group{static_cast<int>(groups_.size()) + 1, cv::Rect(seed, cv::Size(1, 1)), 0};
    ids_(seed) = group.id;
    for (frontier_ = {seed}; !frontier_.empty(); ++group.cell_count) {
      const cv::Point cell = frontier_.back();
      frontier_.pop_back();
      group.box |= cv::Rect(cell, cv::Size(1, 1));
      const cv::Rect around = cv::Rect(cell - cv::Point(1, 1), cv::Size(3, 3)) & cv::Rect({}, ids_.size());
      for (cv::Point next = around.tl(); next.y < around.br().y; ++next.y) {
        for (next.x = around.x; next.x < around.br().x; ++next.x) {
          if (ids_(next) != 0 || !is_member(next) || !belong_together(cell, next)) continue;
          ids_(next) = group.id;
          frontier_.push_back(next);
        }
      }
    }
    groups_.push_back(group);
  }

  cv::Mat1i ids_;
  std::vector<Group> groups_;
  std::vector<cv::Point> frontier_;
};

}  // namespace gnomon
