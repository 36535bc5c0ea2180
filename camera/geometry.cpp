#include "camera/geometry.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "base/fail.h"
#include "base/picture_size.h"
#include "camera/limits.h"
#include "camera/tone/tone_mapper.h"

namespace gnomon {
namespace {

bool IsStereo(const RigFile& file) {
  return file.calibration ? file.calibration->views.front().right.has_value()
                          : file.rig.baseline_m.has_value();
}

// The calibration's views that may describe the pictures, at the size that the rig gives them.
std::vector<CalibratedView> CandidateViews(const RigFile& file, const Calibration& calibration,
                                           DepthInput depth) {
  std::vector<CalibratedView> views = calibration.views;
  const std::optional<bool> rectified = depth == DepthInput::kDisparity ? true : file.rectified;
  if (rectified)
    std::erase_if(views, [&](const CalibratedView& view) { return view.rectified != *rectified; });
  if (views.empty() && rectified == true) {
    Fail(
        "it describes raw pictures only; for rectified ones give camera.fx, fy, cx, cy and baseline instead");
  }
  if (views.empty()) Fail("it describes rectified pictures only, but camera.rectified is false");
  if (!file.calibration_size) return views;

  if (views.front().size == views.back().size) {
    for (CalibratedView& view : views) view.size = file.calibration_size;
  }
  std::erase_if(views, [&](const CalibratedView& view) { return view.size != file.calibration_size; });
  if (views.empty()) Fail("it has nothing for camera.calibration_size {}", SizeText(*file.calibration_size));
  return views;
}

// The size of a picture that has the principal point at its centre.
cv::Size SizeAround(const Intrinsics& k) { return {cvRound(2 * k.cx + 1), cvRound(2 * k.cy + 1)}; }

// Of a stereo rig whose file states no layout.
bool LooksSideBySide(const RigFile& file, cv::Size picture) {
  const cv::Size half(picture.width / 2, picture.height);
  if (!file.rig.size.empty()) return HasSameShape(file.rig.size, half);
  if (file.rig.intrinsics && HasSameShape(SizeAround(*file.rig.intrinsics), half)) return true;
  constexpr double kWidestEye = 2.4;  // Width over height; two eyes of 4:3 have 2.67.
  if (file.centred_lens) return picture.aspectRatio() > kWidestEye;
  if (file.calibration_size) return HasSameShape(*file.calibration_size, half);
  if (file.calibration && file.calibration->views.front().size) {
    return std::ranges::any_of(file.calibration->views, [&](const CalibratedView& view) {
      return HasSameShape(view.size.value_or(picture), half);
    });
  }
  const std::optional<Intrinsics> pinhole =
      file.calibration ? file.calibration->views.front().left.pinhole : file.rig.intrinsics;
  return pinhole && std::abs(pinhole->cx - picture.width / 4.0) < std::abs(pinhole->cx - picture.width / 2.0);
}

// A file without a size is taken to be made for these pictures if its principal point is near their centre.
void CheckCentred(const CalibratedView& view, cv::Size size) {
  constexpr double kFarthestShareOfSide = 0.07;
  const Intrinsics& left = view.left.pinhole;
  const Intrinsics right = view.right.value_or(view.left).pinhole;
  const cv::Point2d principal((left.cx + right.cx) / 2, (left.cy + right.cy) / 2);
  if (std::max(std::abs(principal.x / size.width - 0.5), std::abs(principal.y / size.height - 0.5)) >
      kFarthestShareOfSide) {
    Fail(
        "it states no picture size, and its principal point ({:.0f}, {:.0f}) is far from the centre of {}; "
        "give the size at which it was made as camera.calibration_size: [WIDTH, HEIGHT]",
        principal.x, principal.y, SizeText(size));
  }
}

CalibratedView ChooseView(std::vector<CalibratedView> views, cv::Size size) {
  std::vector<std::string> sizes;
  for (const CalibratedView& view : views) {
    if (!view.size) CheckCentred(view, size);
    if (view.size.value_or(size) == size) return view;
    sizes.push_back(SizeText(view.size.value_or(size)));
  }
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  std::erase_if(views,
                [&](const CalibratedView& view) { return !HasSameShape(view.size.value_or(size), size); });
  if (views.empty()) {
    Fail(
        "it is for pictures of {}, and these are {}, another shape; use that resolution (camera.width, "
        "camera.height), or see camera.layout",
        fmt::join(sizes, ", "), SizeText(size));
  }
  if (views.front().size != views.back().size) {
    Fail(
        "it is for pictures of {}; say which of them were scaled to {} by camera.calibration_size: [WIDTH, "
        "HEIGHT]",
        fmt::join(sizes, ", "), SizeText(size));
  }
  return views.front();
}

Intrinsics Scaled(const Intrinsics& k, cv::Size from, cv::Size to) {
  if (from == to) return k;
  const double across = static_cast<double>(to.width) / from.width;
  const double down = static_cast<double>(to.height) / from.height;
  return {k.fx * across, k.fy * down, (k.cx + 0.5) * across - 0.5, (k.cy + 0.5) * down - 0.5};
}

void Rescale(Lens& lens, cv::Size from, cv::Size to) {
  Intrinsics& k = lens.pinhole;
  if (k.cx < 0 || k.cx > from.width || k.cy < 0 || k.cy > from.height) {
    Fail(
        "its principal point ({:.0f}, {:.0f}) lies outside its pictures of {}; if it was made at another "
        "size, give that as camera.calibration_size: [WIDTH, HEIGHT]",
        k.cx, k.cy, SizeText(from));
  }
  k = Scaled(k, from, to);
}

// Makes sure that the second camera stands to the right of the first.
void SettleArrangement(const RigFile& file, CalibratedView& view) {
  cv::Vec3d& shift = view.left_in_right;
  if (cv::norm(shift) == 0) {
    if (!file.rig.baseline_m) {
      Fail(
          "the baseline is zero, so this is no stereo calibration; make one with `gnomon calibrate`, give "
          "camera.baseline if the cameras are parallel, or use one of them with camera.layout: single");
    }
    shift[0] = -1;
  }
  if (std::abs(shift[0]) < std::max(std::abs(shift[1]), std::abs(shift[2]))) {
    Fail(
        "this is a vertical rig, or one camera stands behind the other (T is {:.3g}, {:.3g}, {:.3g}), and "
        "depth needs them side by side; to use the first camera alone, set camera.layout: single",
        shift[0], shift[1], shift[2]);
  }
  if (shift[0] < 0 || !view.right) return;
  if (!file.swap_eyes) {
    Fail(
        "its first camera is the right one; set camera.swap_eyes to true if the source's first picture is "
        "the right eye's too, or to false if it is the left eye's");
  }
  std::swap(view.left, *view.right);
  view.right_from_left = view.right_from_left.t();
  shift = -(view.right_from_left * shift);
}

double SettleBaseline(const RigFile& file, const Calibration& calibration, const CalibratedView& view) {
  if (file.rig.baseline_m) return *file.rig.baseline_m;
  constexpr std::string_view kWayOut =
      "give the distance between the lenses as camera.baseline, or the length of the file's unit (a "
      "checkerboard square, say) as camera.calibration_unit, in metres";
  if (!calibration.doubt.empty() && !file.metres_per_calibration_unit)
    Fail("{} {}", calibration.doubt, kWayOut);
  const double baseline = cv::norm(view.left_in_right) * file.metres_per_calibration_unit.value_or(1);
  if (!(baseline >= kMinBaseline && baseline <= kMaxBaseline)) {
    Fail("the baseline comes out as {:.4g} m, outside {}..{}: {}", baseline, kMinBaseline, kMaxBaseline,
         kWayOut);
  }
  return baseline;
}

void ApplyLenses(CalibratedView view, Geometry& geometry) {
  const cv::Size size = geometry.rig.size;
  const cv::Size calibrated_size = view.size.value_or(size);
  geometry.rescaled = geometry.rescaled || calibrated_size != size;
  Rescale(view.left, calibrated_size, size);
  if (view.right) Rescale(*view.right, calibrated_size, size);
  geometry.rig.intrinsics = geometry.rectification.emplace(Rectify(view, size)).pinhole;
}

void ApplyCalibration(const RigFile& file, const Calibration& calibration, DepthInput depth, bool stereo,
                      Geometry& geometry) {
  CalibratedView view = At(calibration.name, [&] {
    return ChooseView(CandidateViews(file, calibration, depth), geometry.rig.size);
  });
  try {
    if (stereo && view.right) {
      SettleArrangement(file, view);
      geometry.rig.baseline_m = SettleBaseline(file, calibration, view);
    } else if (depth == DepthInput::kRightPicture) {
      Fail("it describes one camera only; list both files, or set camera.layout: single");
    } else {
      view.right.reset();
    }
    ApplyLenses(view, geometry);
  } catch (const std::runtime_error& error) {
    throw UnusableCalibration(fmt::format("{}: {}", calibration.name, error.what()));
  }
}

Intrinsics CentredPinhole(const FocalLength& lens, cv::Size size) {
  const double pixels = lens.unit == FocalLength::Unit::kPictureWidths ? size.width
                        : lens.unit == FocalLength::Unit::kPictureDiagonals
                            ? std::hypot(size.width, size.height)
                            : 1;
  return {lens.across * pixels, lens.down * pixels, (size.width - 1) / 2.0, (size.height - 1) / 2.0};
}

// Brings all that the file gives in pixels to the size of the eye.
void ScaleToEye(const RigFile& file, Geometry& geometry) {
  Rig& rig = geometry.rig;
  const cv::Size described = DescribedSize(file, rig.size);
  if (!HasSameShape(described, rig.size)) {
    Fail("{}: camera.width and camera.height give a size of {}, but {} {}, another shape", file.Name(),
         SizeText(described), geometry.side_by_side ? "each eye is" : "the pictures are", SizeText(rig.size));
  }
  geometry.rescaled = described != rig.size;
  if (file.centred_lens) rig.intrinsics = CentredPinhole(*file.centred_lens, described);
  if (rig.intrinsics) rig.intrinsics = Scaled(*rig.intrinsics, described, rig.size);
  const double scale = static_cast<double>(rig.size.width) / described.width;
  const cv::Point2d corner_shift = cv::Point2d(1, 1) * ((scale - 1) / 2);
  for (KnownLength& known : rig.known_lengths) {
    for (cv::Point2d* end : {&known.from_px, &known.to_px}) {
      *end = *end * scale + corner_shift;
      *end = {std::max(end->x, 0.0), std::max(end->y, 0.0)};
    }
  }
  if (rig.reference_patch) {
    cv::Rect& region = rig.reference_patch->region;
    region = {region.tl() * scale, region.br() * scale};
    region.width = std::max(region.width, 1);
    region.height = std::max(region.height, 1);
  }
  if (!rig.ignore.empty() && rig.ignore.size() != rig.size && HasSameShape(rig.ignore.size(), rig.size)) {
    cv::Mat1b scaled;
    cv::resize(rig.ignore, scaled, rig.size, 0, 0, cv::INTER_AREA);
    rig.ignore = cv::Mat1b(scaled > 0);
  }
}

void CheckInsidePicture(const RigFile& file, const Rig& rig) {
  const cv::Rect picture({}, rig.size);
  if (const auto& k = rig.intrinsics;
      k && !file.calibration && (k->cx > rig.size.width || k->cy > rig.size.height)) {
    Fail("{}: camera.cx and camera.cy lie outside the pictures of {}", file.Name(), SizeText(rig.size));
  }
  if (rig.reference_patch && (rig.reference_patch->region & picture) != rig.reference_patch->region) {
    Fail("{}: scene.grey_card reaches outside the pictures of {}", file.Name(), SizeText(rig.size));
  }
  for (const KnownLength& known : rig.known_lengths) {
    if (std::max(known.from_px.x, known.to_px.x) > rig.size.width ||
        std::max(known.from_px.y, known.to_px.y) > rig.size.height) {
      Fail("{}: one of scene.{} reaches outside the pictures of {}", file.Name(),
           known.is_height ? "heights" : "distances", SizeText(rig.size));
    }
  }
  if (!rig.ignore.empty() && rig.ignore.size() != rig.size) {
    Fail("{}: the size of scene.ignore is {}, but that of the pictures is {}", file.Name(),
         SizeText(rig.ignore.size()), SizeText(rig.size));
  }
}

}  // namespace

bool HasSameShape(cv::Size a, cv::Size b) {
  constexpr double kRoundingShare = 0.01;  // 854x480 has the shape of 1280x720.
  return std::abs(a.aspectRatio() / b.aspectRatio() - 1) < kRoundingShare;
}

// Where the file states no size, a principal point that
// is off centre by one factor in both directions shows that these pictures are a scaled copy.
cv::Size DescribedSize(const RigFile& file, cv::Size eye) {
  if (!file.rig.size.empty()) return file.rig.size;
  if (!file.rig.intrinsics) return eye;
  constexpr double kLeastScaling = 1.15;  // A real lens is centred better than that.
  constexpr double kSameFactor = 1.1;
  const cv::Size around = SizeAround(*file.rig.intrinsics);
  const auto exceeds = [](double ratio, double factor) {
    return std::abs(std::log(ratio)) > std::log(factor);
  };
  if (!exceeds(static_cast<double>(around.width) / eye.width, kLeastScaling) ||
      exceeds(around.aspectRatio() / eye.aspectRatio(), kSameFactor)) {
    return eye;
  }
  // Some put the centre of 640 pixels at 320, not 319.5.
  if (HasSameShape(around, eye)) return {around.width & ~1, around.height & ~1};
  Fail(
      "{}: camera.cx and camera.cy suggest pictures of about {}, and these are {}; give the size that the "
      "numbers are for as camera.width and camera.height",
      file.Name(), SizeText(around), SizeText(eye));
}

cv::Size DisplayedSize(const RawPicture& picture) {
  const cv::Size stored = picture.pixels.size();
  if (picture.pixel_aspect == 1) return stored;
  // The side that was squeezed is stretched, so that no detail is lost.
  const auto stretched = [](int side, double factor) {
    return 2 * cvRound(std::min<double>(side * factor, 2 * kMaxPictureSide) / 2);
  };
  if (picture.pixel_aspect > 1) return {stretched(stored.width, picture.pixel_aspect), stored.height};
  return {stored.width, stretched(stored.height, 1 / picture.pixel_aspect)};
}

cv::Size WorkingSize(const RigFile& file, const RawPicture& picture) {
  const cv::Size stored = picture.pixels.size();
  const cv::Size displayed = DisplayedSize(picture);
  CheckPictureSize(displayed.width, displayed.height);
  cv::Size described = file.rig.size;
  if (described.empty() && file.calibration) {
    const CalibratedView& view = file.calibration->views.front();
    described = file.calibration_size.value_or(view.size.value_or(SizeAround(view.left.pinhole)));
  }
  if (described.empty())
    described = file.rig.intrinsics ? SizeAround(*file.rig.intrinsics) : file.rig.ignore.size();
  if (described.empty()) return displayed;
  const int eyes = (file.layout ? file.layout == EyeLayout::kSideBySide : IsStereo(file)) ? 2 : 1;
  const auto misfit = [&](cv::Size size) {
    return std::abs(std::log(size.aspectRatio() / eyes / described.aspectRatio()));
  };
  return misfit(stored) < misfit(displayed) ? stored : displayed;
}

Geometry FitGeometry(const RigFile& file, cv::Size picture_size, DepthInput depth) {
  Geometry geometry;
  geometry.picture_size = picture_size;
  geometry.swap_eyes = file.swap_eyes.value_or(false);
  geometry.side_by_side =
      depth == DepthInput::kNone && (file.layout ? file.layout == EyeLayout::kSideBySide
                                                 : IsStereo(file) && LooksSideBySide(file, picture_size));
  if (geometry.side_by_side && picture_size.width % 2 != 0) {
    Fail("pictures of {} cannot hold two eyes side by side, since their width is odd",
         SizeText(picture_size));
  }
  Rig& rig = geometry.rig = file.rig;
  rig.size = {picture_size.width / (geometry.side_by_side ? 2 : 1), picture_size.height};
  rig.response = WithBlackLevel(rig.response, file.black_level);
  geometry.tone_mapper = file.tone_mapper;
  ScaleToEye(file, geometry);

  const bool stereo = depth != DepthInput::kNone || (geometry.side_by_side && IsStereo(file));
  if (!stereo) rig.baseline_m.reset();
  if (file.calibration) ApplyCalibration(file, *file.calibration, depth, stereo, geometry);
  if (stereo && !(rig.intrinsics && rig.baseline_m)) {
    Fail(
        "{}: depth needs {}, or camera.calibration; to use the left picture alone, set camera.layout: single",
        file.Name(), rig.intrinsics ? "camera.baseline" : "camera.fx, fy, cx, cy and baseline");
  }
  CheckInsidePicture(file, rig);
  return geometry;
}

void AdoptTransfer(const RigFile& file, Transfer tagged, Geometry& geometry) {
  if (tagged == Transfer::kUnstated || file.rig.response_origin != ResponseOrigin::kUnknown) return;
  geometry.rig.response = WithBlackLevel(ResponseOf(tagged), file.black_level);
  geometry.rig.response_origin = ResponseOrigin::kTagged;
  if (IsHdr(tagged)) geometry.tone_mapper = std::make_shared<ToneMapper>(tagged);
}

}  // namespace gnomon
