#pragma once

#include <deque>

#include "estimation/geometry/figures.h"

namespace gnomon {

/// Some figures of one mover, all of one kind, spread along its path.
using Track = std::vector<Figure>;

/// Follows movers from frame to frame, and keeps the tracks of the latest.
class FigureTracks {
 public:
  /// Takes a frame's figures, and returns those that are like the rest of a track which has gone somewhere.
  std::vector<Figure> Add(std::vector<Figure> figures, Seconds now);

  /// Oldest first. Shadows from long before the latest are left out, since the sun has moved on.
  std::vector<Track> Tracks() const;

  /// How many figures have ever been kept.
  std::size_t kept_count() const { return kept_count_; }
  /// How many tracks have ever ended.
  std::size_t ended_count() const { return ended_count_; }

  /// Moves all into another view of the same camera. What lies far outside it is dropped.
  void Turn(const cv::Matx33d& new_from_old, cv::Size picture);

 private:
  struct OpenTrack {
    Figure latest;
    cv::Point2f velocity_px;  ///< In a second.
    std::vector<Figure> kept;
    float stride = 1;  ///< Doubles each time that the kept figures are thinned out.
  };

  void Extend(OpenTrack& track, const Figure& figure);

  std::vector<OpenTrack> open_;
  std::deque<Track> ended_;
  std::size_t kept_count_ = 0;
  std::size_t ended_count_ = 0;
};

}  // namespace gnomon
