#include "estimation/geometry/figure_tracks.h"

#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

float SizeOf(const Figure& figure) { return ToFloat(std::max(figure.box.width, figure.box.height)); }

/// A mover's size in the picture changes in proportion as it comes down the picture, under any camera. This
/// keeps the most figures that lie on one such line. The others are hidden in part, or joined to something.
void KeepSteadyFigures(Track& figures) {
  constexpr float kSteepestGrowth = 2.5F;  // Under a camera at the height of the knees.
  const auto size_of = [](const Figure& figure) {
    return figure.kind == Figure::Kind::kPerson ? figure.foot.y - figure.head.y : std::sqrt(figure.area_px);
  };
  struct Line {
    float y, size, growth;
  };
  const auto strays = [&](const Line& line, const Figure& figure) {
    return std::abs(line.size + line.growth * (figure.centre.y - line.y) - size_of(figure)) >
           1 + kFigure.size_tolerance * size_of(figure);
  };
  Line best{};
  float most = 0;
  for (const Figure& one : figures) {
    for (const Figure& other : std::span(figures.data(), &one)) {
      const float growth = (size_of(one) - size_of(other)) / (one.centre.y - other.centre.y + 1e-3F);
      const Line line{one.centre.y, size_of(one), std::clamp(growth, 0.0F, kSteepestGrowth)};
      // Parts are lost more often than gained, so large figures count more.
      float support = 0;
      for (const Figure& figure : figures) support += strays(line, figure) ? 0 : Square(size_of(figure));
      if (support > most) std::tie(best, most) = std::pair(line, support);
    }
  }
  std::erase_if(figures, [&](const Figure& figure) { return strays(best, figure); });
}

/// The steady figures of the commoner kind, with their motion. Empty if they are few.
Track TrackOf(Track figures) {
  const size_t count = figures.size();
  const bool is_person =
      2 * std::ranges::count(figures, Figure::Kind::kPerson, &Figure::kind) >= std::ssize(figures);
  std::erase_if(figures,
                [&](const Figure& figure) { return (figure.kind == Figure::Kind::kPerson) != is_person; });
  KeepSteadyFigures(figures);
  if (figures.size() < 2 || 3 * figures.size() < count) return {};
  for (size_t i = 0; i < figures.size(); ++i) {
    figures[i].motion_px =
        figures[std::min(i + 1, figures.size() - 1)].centre - figures[std::max<size_t>(i, 1) - 1].centre;
  }
  return figures;
}

/// Drops all but the tracks that are worth the most: the trusted and recent ones.
void KeepBestTracks(std::vector<Track>& tracks, Seconds now) {
  if (tracks.size() <= kFigure.most_tracks) return;
  std::ranges::sort(tracks, std::greater(), [&](const Track& track) {
    return std::log(TrustIn(track)) - (now - track.back().seen_at) / kFigure.shadow_life;
  });
  tracks.resize(kFigure.most_tracks);
}

/// Returns false if it then lies far outside the picture.
bool TurnFigure(const cv::Matx33d& new_from_old, cv::Size picture, Figure& figure) {
  const cv::Rect2f around(-ToFloat(picture.width), -ToFloat(picture.height), 3 * ToFloat(picture.width),
                          3 * ToFloat(picture.height));
  const auto depth_of = [&](cv::Point2f pixel) { return (new_from_old * cv::Point2d(pixel)).z; };
  const auto turned = [&](cv::Point2f pixel) {
    const cv::Point3d point = new_from_old * cv::Point2d(pixel);
    return cv::Point2f(cv::Point2d(point.x, point.y) / point.z);
  };
  const cv::Point2f centre = turned(figure.centre);
  if (!(depth_of(figure.centre) > 0 && around.contains(centre))) return false;
  figure.area_px *= ToFloat(cv::determinant(new_from_old) / std::pow(depth_of(figure.centre), 3));
  figure.motion_px = turned(figure.centre + figure.motion_px) - centre;
  figure.box += cv::Point(centre - figure.centre);
  figure.centre = centre;
  figure.head = turned(figure.head);
  figure.foot = turned(figure.foot);
  if (figure.tip) figure.tip = turned(*figure.tip);
  return true;
}

}  // namespace

float TrustIn(const Track& track) {
  const float area_px = track[track.size() / 2].area_px;
  return Ramp(ToFloat(track.size()), 1, kFigure.trusted_figures) * area_px /
         (area_px + kFigure.half_trusted_pixels);
}

void FigureTracks::Extend(OpenTrack& track, const Figure& figure) {
  if (figure.seen_at > track.latest.seen_at)
    track.velocity_px =
        (figure.centre - track.latest.centre) / (figure.seen_at - track.latest.seen_at).count();
  track.latest = figure;
  if (figure.kind == Figure::Kind::kOther) return;
  const auto near = std::ranges::find_if(track.kept, [&](const Figure& kept) {
    return cv::norm(figure.centre - kept.centre) < track.stride * kFigure.least_stride * SizeOf(figure);
  });
  if (near != track.kept.end()) {
    // Where a mover comes by again, the background has since learned what lies behind it.
    if (figure.seen_at - near->seen_at < kFigure.revisit || near + 1 == track.kept.end()) return;
    *near = figure;
    ++kept_count_;
    return;
  }
  if (track.kept.size() == kFigure.most_per_track) {
    // The later of each two is kept: the background knows more by then.
    for (size_t i = 0; i < track.kept.size() / 2; ++i) track.kept[i] = track.kept[2 * i + 1];
    track.kept.resize(track.kept.size() / 2);
    track.stride *= 2;
  }
  track.kept.push_back(figure);
  ++kept_count_;
}

void FigureTracks::Add(std::vector<Figure> figures, Seconds now) {
  std::erase_if(open_, [&](const OpenTrack& open) {
    if (now - open.latest.seen_at <= kFigure.longest_gap) return false;
    if (Track track = TrackOf(open.kept); !track.empty()) {
      ended_trust_ += TrustIn(track);
      ended_.push_back(std::move(track));
    }
    return true;
  });
  std::ranges::sort(figures, std::greater(), &Figure::area_px);
  KeepBestTracks(ended_, now);
  now_ = now;
  for (Figure& figure : figures) {
    figure.seen_at = now;
    const auto overlap = [&](const OpenTrack& open) {
      if (open.latest.seen_at == now) return 0.0F;
      const cv::Rect expected =
          open.latest.box + cv::Point(open.velocity_px * (now - open.latest.seen_at).count());
      const int shared = (expected & figure.box).area();
      return ToFloat(shared) / ToFloat(expected.area() + figure.box.area() - shared);
    };
    auto track = std::ranges::max_element(open_, {}, overlap);
    if (track == open_.end() || overlap(*track) < kFigure.least_overlap)
      track = open_.insert(open_.end(), OpenTrack{.latest = figure, .velocity_px = {}, .kept = {}});
    Extend(*track, figure);
  }
}

std::vector<Track> FigureTracks::Tracks() const {
  std::vector<Track> tracks = ended_;
  for (const OpenTrack& open : open_) {
    if (Track track = TrackOf(open.kept); !track.empty()) tracks.push_back(std::move(track));
  }
  KeepBestTracks(tracks, now_);
  Seconds latest_shadow{};
  for (const Track& track : tracks) {
    for (const Figure& figure : track) {
      if (figure.HasShadow()) latest_shadow = std::max(latest_shadow, figure.seen_at);
    }
  }
  for (Track& track : tracks) {
    for (Figure& figure : track) {
      if (latest_shadow - figure.seen_at <= kFigure.shadow_life) continue;
      figure.tip.reset();
      figure.overhang.reset();
    }
  }
  return tracks;
}

void FigureTracks::Turn(const cv::Matx33d& new_from_old, cv::Size picture) {
  const auto turn_all = [&](std::span<Figure> figures) {
    return std::ranges::all_of(figures,
                               [&](Figure& figure) { return TurnFigure(new_from_old, picture, figure); });
  };
  std::vector<Track> ended;
  for (Track& track : ended_) {
    if (turn_all(track)) ended.push_back(std::move(track));
  }
  ended_ = std::move(ended);
  std::vector<OpenTrack> open;
  for (OpenTrack& track : open_) {
    if (turn_all({&track.latest, 1}) && turn_all(track.kept)) open.push_back(std::move(track));
  }
  open_ = std::move(open);
}

}  // namespace gnomon
