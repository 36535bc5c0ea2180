#include "render/real/mover_tracker.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "render/real/real_scene.h"

namespace gnomon::render {
namespace {

/// A track claims a part of a blob only once it has been seen alone this often, and is as tall as this.
constexpr int kFewestFramesAlone = 3;
constexpr float kLowestMoverM = 1;
constexpr float kLeastShareInside = 0.2F;  ///< Of a mover, in the blob that it belongs to.
constexpr int kMostFramesUnseen = 12;
constexpr std::size_t kMostTracks = 64;

/// A walker who seems to have shrunk to this share, with the head where it was, has the feet hidden.
constexpr float kFeetHiddenShare = 0.9F;
constexpr float kWalkersAspect = 1.5F;
constexpr float kTallestStature = 0.8F;
constexpr float kMostHiddenFactor = 3;

/// The pixels of a blob within a box, as a share of the mover's own area.
float ShareInside(const MoverBlob& blob, const cv::Rect2f& box, float area) {
  const cv::Rect both = blob.box & cv::Rect(box);
  return both.empty() ? 0 : static_cast<float>(cv::countNonZero(blob.matte(both - blob.box.tl()))) / area;
}

/// Whether what was followed as one mover, with this box and area, has turned out to be `blob` and another.
bool HasParted(const cv::Rect2f& box, float area, const MoverBlob& blob, std::span<const MoverBlob> all) {
  constexpr float kPartedShare = 0.75F;
  return area > 0 && static_cast<float>(cv::countNonZero(blob.matte)) < kPartedShare * area &&
         std::ranges::any_of(all, [&](const MoverBlob& other) {
           return &other != &blob && ShareInside(other, box, area) > kLeastShareInside;
         });
}

/// 1 within a box, and less and less outside it.
float Closeness(const cv::Rect2f& box, cv::Point2f pixel) {
  const float across = std::max({box.x - pixel.x, pixel.x - box.br().x, 0.0F}) / (0.25F * box.width + 1);
  const float down = std::max({box.y - pixel.y, pixel.y - box.br().y, 0.0F}) / (0.06F * box.height + 1);
  return std::exp(-across * across - down * down) + 1e-6F;
}

}  // namespace

std::size_t MoverTracker::Track::BinOf(const cv::Vec3b& bgr, int row) const {
  int bin = static_cast<float>(row) > box.y + box.height / 2 ? 1 : 0;
  for (const std::uint8_t level : bgr.val) bin = bin * kLevels + level * kLevels / 256;
  return static_cast<std::size_t>(bin);
}

void MoverTracker::Track::MoveTo(const cv::Rect2f& seen, float trust) {
  // Arms and legs swing the sides of a box, so its middle and its top tell the motion.
  const cv::Point2f miss(seen.x + seen.width / 2 - box.x - box.width / 2, seen.y - box.y);
  step += miss * (frames_alone == 1 ? 1 : 0.4F * trust);
  box = {std::lerp(box.x, seen.x, trust), std::lerp(box.y, seen.y, trust),
         std::lerp(box.width, seen.width, trust), std::lerp(box.height, seen.height, trust)};
  frames_unseen = 0;
}

void MoverTracker::Learn(const Shot& shot, MoverBlob& blob, Track& track) {
  cv::Rect2f seen = blob.box;
  const GroundNearness ground(shot);
  const int middle = blob.box.x + blob.box.width / 2;
  const float at_top = ground(middle, blob.box.y);
  const float at_bottom = std::max(ground(middle, blob.box.br().y), 1e-6F);
  const float stature = 1 - at_top / at_bottom;
  const bool has_same_top =
      blob.box.y > 0 && std::abs(seen.y - track.box.y) < (1 - kFeetHiddenShare) * track.box.height;
  // Where the head is level with the camera, it does not tell how far away the feet are.
  const bool has_hidden_feet =
      track.frames_alone >= kFewestFramesAlone && has_same_top && track.stature < kTallestStature &&
      stature < kFeetHiddenShare * track.stature && track.box.height > kWalkersAspect * track.box.width;
  if (has_hidden_feet) {
    seen.height *=
        std::min((at_top / (1 - track.stature) - at_top) / (at_bottom - at_top), kMostHiddenFactor);
    blob.foot_rows = cv::Mat1w(blob.box.size(), cv::saturate_cast<std::uint16_t>(seen.br().y));
  }
  if (!has_same_top) track.stature = stature;  // What was measured was another head.
  track.stature = std::lerp(
      track.stature, stature,
      std::max(1 / static_cast<float>(track.frames_alone + 1), 0.1F) * (has_hidden_feet ? 0.05F : 1));
  track.MoveTo(seen, 1);
  track.area = static_cast<float>(cv::countNonZero(blob.matte));
  const float rate = std::max(1 / static_cast<float>(track.frames_alone + 1), 0.3F);
  track.frames_alone = std::min(track.frames_alone + 1, 1000);
  for (float& share : track.colours) share *= 1 - rate;
  for (cv::Point at; at.y < blob.box.height; ++at.y) {
    for (at.x = 0; at.x < blob.box.width; ++at.x) {
      if (blob.matte(at) >= kMostlyCovered)
        track.colours[track.BinOf(shot.picture(at + blob.box.tl()), at.y + blob.box.y)] += rate / track.area;
    }
  }
}

void MoverTracker::Share(const Shot& shot, std::span<Track* const> tracks, MoverBlob& blob) {
  constexpr float kUnseenColourShare = 1e-3F;
  const cv::Size size = blob.box.size();
  cv::Mat1f best(size, -1e9F);
  cv::Mat1b owners(size, 0);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const Track& track = *tracks[i];
    cv::Mat1f fit(size, 0.0F);
    for (cv::Point at; at.y < size.height; ++at.y) {
      for (at.x = 0; at.x < size.width; ++at.x) {
        if (blob.matte(at) == 0) continue;
        const cv::Point pixel = at + blob.box.tl();
        fit(at) = std::log((track.colours[track.BinOf(shot.picture(pixel), pixel.y)] + kUnseenColourShare) *
                           Closeness(track.box, pixel));
      }
    }
    cv::blur(fit, fit, {5, 5});
    // The tracks come from far to near, and where both fit the nearer hides the other.
    constexpr float kNearerBonusLog = 0.5F;
    const cv::Mat wins = fit + kNearerBonusLog > best;
    owners.setTo(static_cast<double>(i), wins);
    fit.copyTo(best, wins);
  }

  blob.foot_rows = cv::Mat1w(size, 0);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    Track& track = *tracks[i];
    const cv::Mat own = (owners == static_cast<double>(i)) & blob.matte;
    const cv::Moments moments = cv::moments(own, true);
    const float share_seen = std::min(static_cast<float>(moments.m00) / track.area, 1.0F);
    if (share_seen > 0.1F) {
      // Only an end that is about where it was expected is the mover's own.
      const cv::Rect2f seen = cv::boundingRect(own) + blob.box.tl();
      const auto near = [&](float row, float expected) {
        return std::abs(row - expected) < 0.12F * track.box.height ? row : expected;
      };
      const float top = near(seen.y, track.box.y);
      const float middle = static_cast<float>(moments.m10 / moments.m00 + blob.box.x);
      track.MoveTo({middle - track.box.width / 2, top, track.box.width,
                    near(seen.br().y, top + track.box.height) - top},
                   0.8F * share_seen);
    }
    blob.foot_rows.setTo(track.box.br().y, owners == static_cast<double>(i));
  }
}

void MoverTracker::Follow(const Shot& shot, std::span<MoverBlob> blobs) {
  const GroundNearness ground(shot);
  const auto is_established = [&](const Track* track) {
    const cv::Point foot = track->box.br();
    return track->frames_alone >= kFewestFramesAlone &&
           track->box.height > kLowestMoverM * shot.view.fy * ground(foot.x, foot.y);
  };
  std::vector<std::vector<Track*>> tracks_in(blobs.size());
  std::ranges::sort(tracks_, {}, [](const Track& track) { return track.box.br().y; });
  for (Track& track : tracks_) {
    track.box += track.step;
    ++track.frames_unseen;
    const auto share = [&](const MoverBlob& blob) { return ShareInside(blob, track.box, track.area); };
    const auto blob = std::ranges::max_element(blobs, {}, share);
    if (blob != blobs.end() && share(*blob) > kLeastShareInside)
      tracks_in[static_cast<std::size_t>(blob - blobs.begin())].push_back(&track);
  }

  std::vector<Track> kept;
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    std::vector<Track*>& tracks = tracks_in[i];
    const auto largest = std::ranges::max_element(tracks, {}, &Track::area);
    Track only = largest != tracks.end() ? **largest : Track{blobs[i].box};
    std::erase_if(tracks, std::not_fn(is_established));
    if (tracks.size() == 1) only = *tracks[0];
    if (tracks.size() < 2) {
      if (HasParted(only.box, only.area, blobs[i], blobs)) only = Track{blobs[i].box};
      Learn(shot, blobs[i], only);
      kept.push_back(only);
      continue;
    }
    Share(shot, tracks, blobs[i]);
    for (const Track* track : tracks) {
      if (track->frames_unseen <= kMostFramesUnseen) kept.push_back(*track);
    }
  }
  std::ranges::sort(kept, std::greater(), &Track::area);
  kept.resize(std::min(kept.size(), kMostTracks));
  tracks_ = std::move(kept);
}

}  // namespace gnomon::render
