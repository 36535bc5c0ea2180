#pragma once

#include "estimation/geometry/figures.h"

namespace gnomon {

/// Some figures of one mover, all of one kind, spread along its path.
using Track = std::vector<Figure>;

/// From 0 to 1. Scraps of movers and swaying leaves make short tracks of small figures.
float TrustIn(const Track& track);

/// Follows movers from frame to frame, and keeps the best of the recent tracks.
class FigureTracks {
 public:
  /// Takes a frame's figures.
  void Add(std::vector<Figure> figures, Seconds now);

  /// Shadows from long before the latest are left out, since the sun has moved on.
  std::vector<Track> Tracks() const;

  /// How many figures have ever been kept.
  std::size_t kept_count() const { return kept_count_; }
  /// The sum of the trust in all tracks that have ever ended.
  double ended_trust() const { return ended_trust_; }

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
  std::vector<Track> ended_;
  std::size_t kept_count_ = 0;
  double ended_trust_ = 0;
  Seconds now_{};
};

}  // namespace gnomon
