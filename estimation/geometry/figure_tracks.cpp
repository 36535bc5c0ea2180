#include "estimation/geometry/figure_tracks.h"

#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

float SizeOf(const Figure& figure) { return ToFloat(std::max(figure.box.width, figure.box.height)); }

/// The figures of the commoner kind, with their motion. Empty if they are few, or have gone nowhere.
Track TrackOf(Track figures) {
  if (figures.size() < 3) return {};
  const bool is_person =
      2 * std::ranges::count(figures, Figure::Kind::kPerson, &Figure::kind) >= std::ssize(figures);
  std::erase_if(figures,
                [&](const Figure& figure) { return (figure.kind == Figure::Kind::kPerson) != is_person; });
  if (figures.size() < 3) return {};
  float travel = 0;
  for (size_t i = 0; i < figures.size(); ++i) {
    figures[i].motion_px =
        figures[std::min(i + 1, figures.size() - 1)].centre - figures[std::max<size_t>(i, 1) - 1].centre;
    travel = std::max(travel, ToFloat(cv::norm(figures[i].centre - figures[0].centre)) / SizeOf(figures[i]));
  }
  return travel > kFigure.least_travel ? figures : Track();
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

void FigureTracks::Extend(OpenTrack& track, const Figure& figure) {
  if (figure.seen_at > track.latest.seen_at)
    track.velocity_px =
        (figure.centre - track.latest.centre) / (figure.seen_at - track.latest.seen_at).count();
  track.latest = figure;
  if (figure.kind == Figure::Kind::kOther) return;
  const bool is_near_kept = std::ranges::any_of(track.kept, [&](const Figure& kept) {
    return cv::norm(figure.centre - kept.centre) < track.stride * kFigure.least_stride * SizeOf(figure);
  });
  if (is_near_kept) return;
  if (track.kept.size() == kFigure.most_per_track) {
    // The later of each two is kept: the background knows more by then.
    for (size_t i = 0; i < track.kept.size() / 2; ++i) track.kept[i] = track.kept[2 * i + 1];
    track.kept.resize(track.kept.size() / 2);
    track.stride *= 2;
  }
  track.kept.push_back(figure);
  ++kept_count_;
}

std::vector<Figure> FigureTracks::Add(std::vector<Figure> figures, Seconds now) {
  std::erase_if(open_, [&](const OpenTrack& open) {
    if (now - open.latest.seen_at <= kFigure.longest_gap) return false;
    if (Track track = TrackOf(open.kept); !track.empty()) {
      ended_.push_back(std::move(track));
      ++ended_count_;
    }
    if (ended_.size() > kFigure.most_tracks) ended_.pop_front();
    return true;
  });
  std::ranges::sort(figures, std::greater(), &Figure::area_px);
  std::vector<Figure> followed;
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
    if (const Track so_far = TrackOf(track->kept); !so_far.empty() && so_far[0].kind == figure.kind)
      followed.push_back(figure);
  }
  return followed;
}

std::vector<Track> FigureTracks::Tracks() const {
  std::vector<Track> tracks(ended_.begin(), ended_.end());
  for (const OpenTrack& open : open_) {
    if (Track track = TrackOf(open.kept); !track.empty()) tracks.push_back(std::move(track));
  }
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
  std::deque<Track> ended;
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
