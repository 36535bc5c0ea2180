#include "service/cli/analysis/inspection_sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "base/text.h"
#include "base/utc_text.h"
#include "service/cli/analysis/drawing.h"
#include "service/cli/analysis/light_ball.h"

namespace gnomon::analysis {
namespace {

constexpr int kTilesAcross = 4;
constexpr int kTileWidth = 512;
constexpr int kLeastTileHeight = 270;
constexpr int kMostTileHeight = 640;
constexpr int kMargin = 10;
constexpr int kLineHeight = 21;

const cv::Vec3b kCandidateInk(40, 150, 255);
const cv::Vec3b kAcceptedInk(255, 220, 40);

struct Tile {
  std::string title;
  cv::Mat3b picture;    ///< Of any size. Empty if there is none,
  std::string absence;  ///< and then this says why.
};

Tile DisparityTile(const DisparityMap& disparity) {
  if (disparity.empty()) return {"Disparity", {}, "a single camera has no depth"};
  std::vector<std::uint16_t> values;
  std::copy_if(disparity.begin(), disparity.end(), std::back_inserter(values),
               [](std::uint16_t value) { return value > 0; });
  if (values.empty()) return {"Disparity", {}, "no pixel has a disparity"};
  // A few false matches must not take up the scale.
  const auto highest = values.begin() + std::ssize(values) * 995 / 1000;
  std::nth_element(values.begin(), highest, values.end());

  cv::Mat1b levels;
  disparity.convertTo(levels, CV_8U, 235.0 / *highest, 20);
  cv::Mat3b picture;
  cv::applyColorMap(levels, picture, cv::COLORMAP_TURBO);
  picture.setTo(0, disparity == 0);
  return {fmt::format("Disparity: blue 0 to red {:.1f} px, black none ({}% valid)",
                      static_cast<float>(*highest) / kDisparityUnitsPerPixel,
                      100 * values.size() / disparity.total()),
          picture, ""};
}

Tile NormalsTile(const cv::Mat3f& normals) {
  if (normals.empty()) return {"Normals", {}, "they need depth and a ground plane"};
  cv::Mat3b picture;
  normals.convertTo(picture, CV_8U, 127.5, 127.5);
  cv::cvtColor(picture, picture, cv::COLOR_RGB2BGR);
  cv::Mat1b unknown;
  cv::inRange(normals, cv::Scalar::all(0), cv::Scalar::all(0), unknown);
  picture.setTo(0, unknown);
  return {"Normals: red east, green north, blue up", picture, ""};
}

Tile ShadowsTile(const cv::Mat3b& frame, const Inspection& inspection) {
  cv::Mat1b grey;
  cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
  cv::Mat3b picture;
  cv::cvtColor(grey * 0.6, picture, cv::COLOR_GRAY2BGR);
  const auto paint = [&picture](const cv::Mat1b& mask, const cv::Vec3b& ink) {
    if (mask.size() != picture.size()) return 0;
    picture.setTo(ink, mask);
    return cv::countNonZero(mask);
  };
  const int candidates = paint(inspection.candidates, kCandidateInk);
  const int accepted = paint(inspection.shadows, kAcceptedInk);
  return {fmt::format("Shadows: {} candidates (orange), {} accepted (blue)", candidates, accepted), picture,
          ""};
}

Tile SunlitTile(const cv::Mat1b& sunlit) {
  cv::Mat3b picture;
  if (!sunlit.empty()) cv::cvtColor(sunlit, picture, cv::COLOR_GRAY2BGR);
  return {"Share of the sun that reaches each pixel", picture, "it is not known"};
}

/// The bars of the votes, and a line at the value that was reported.
void DrawHistogram(cv::Mat3b cell, const VoteHistogram& votes, const cv::Vec3b& ink, const std::string& name,
                   std::optional<float> reported) {
  cell = kPaper;
  WriteText(cell, reported ? fmt::format("{} {:.3g}", name, *reported) : name, {5, 15}, ink);
  const cv::Rect bars(5, 22, cell.cols - 10, cell.rows - 42);
  const float peak = votes.weights.empty() ? 0 : std::ranges::max(votes.weights);
  if (!(peak > 0 && votes.lowest > 0 && votes.highest > votes.lowest)) {
    WriteText(cell, "no votes", {cell.cols / 2, cell.rows / 2}, kFaintInk, Align::kCentre);
    return;
  }
  // Only the bins with votes are shown, and a few to either side.
  constexpr int kSpareBins = 6;
  const auto counts = [peak](float weight) { return weight > 0.01F * peak; };
  const auto bins = static_cast<int>(votes.weights.size());
  const int first = std::max(
      static_cast<int>(std::ranges::find_if(votes.weights, counts) - votes.weights.begin()) - kSpareBins, 0);
  const int end =
      std::min(static_cast<int>(votes.weights.rend() -
                                std::find_if(votes.weights.rbegin(), votes.weights.rend(), counts)) +
                   kSpareBins,
               bins);
  const double bins_per_fold = bins / std::log(double{votes.highest} / votes.lowest);
  const auto column_of = [&](double bin) {
    return bars.x + cvRound((bin - first) * bars.width / (end - first));
  };
  const auto label_of = [&](int bin) {
    return fmt::format("{:.2g}", votes.lowest * std::exp(bin / bins_per_fold));
  };

  const int floor = bars.br().y;
  for (int bin = first; bin < end; ++bin) {
    const int height =
        cvRound(votes.weights[static_cast<size_t>(bin)] / peak * static_cast<float>(bars.height));
    cv::rectangle(cell, {column_of(bin), floor - height}, {column_of(bin + 1), floor}, ink, cv::FILLED);
  }
  if (reported && *reported > 0) {
    const int column = column_of(std::log(*reported / votes.lowest) * bins_per_fold);
    cv::line(cell, {column, bars.y}, {column, floor + 3}, kInk);
  }
  WriteText(cell, label_of(first), {bars.x, floor + 16}, kFaintInk);
  WriteText(cell, label_of(end), {bars.br().x, floor + 16}, kFaintInk, Align::kRight);
}

Tile VotesTile(const Snapshot& snapshot, cv::Size size) {
  constexpr int kGap = 4;
  cv::Mat3b picture(size, kPanel);
  const cv::Size cell((size.width - 4 * kGap) / 3, (size.height - 3 * kGap) / 2);
  const std::optional<SunAndSky>& light = snapshot.estimate.light;
  for (const bool sun : {true, false}) {
    for (int channel = 0; channel < 3; ++channel) {
      const auto index = static_cast<size_t>(channel);
      const cv::Point corner(kGap + channel * (cell.width + kGap), sun ? kGap : 2 * kGap + cell.height);
      DrawHistogram(picture(cv::Rect(corner, cell)),
                    (sun ? snapshot.inspection.sun_votes : snapshot.inspection.sky_votes)[index],
                    kChannelInks[index], fmt::format("{} {}", sun ? "sun" : "sky", "RGB"[index]),
                    light ? std::optional((sun ? light->sun : light->sky)[channel]) : std::nullopt);
    }
  }
  return {"Votes for irradiance, log scale; white line: reported", picture, ""};
}

Tile BallTile(const Snapshot& snapshot, cv::Size size) {
  const std::string title = "A grey ball under the estimated light";
  const std::optional<Environment> environment = EnvironmentOf(snapshot.estimate);
  if (!environment) return {title, {}, "there is no estimate of sun and sky"};
  const std::optional<double> heading = snapshot.estimate.pose.heading_deg;
  return {title + (heading ? "" : ", looking north"),
          DrawLightBall(*environment, heading.value_or(0), snapshot.maps.camera.response, size), ""};
}

/// Pixel value against linear light, beside sRGB.
Tile CurveTile(const Snapshot& snapshot, cv::Size size) {
  constexpr int kStops = 10;
  const Response& response = snapshot.maps.camera.response;
  cv::Mat3b picture(size, kPanel);
  const cv::Rect area(45, 12, size.width - 70, size.height - 40);
  const float top_stop = std::ceil(std::log2(std::max(response.Decode(1), 1.0F)));
  for (int stop = 0; stop <= kStops; stop += 2) {
    const int x = area.br().x - stop * area.width / kStops;
    cv::line(picture, {x, area.y}, {x, area.br().y}, kFaintInk * 0.45);
    WriteText(picture, fmt::format("{:.2g}", std::exp2(top_stop - static_cast<float>(stop))),
              {x, area.br().y + 18}, kFaintInk, Align::kCentre);
  }
  for (const int level : {0, 64, 128, 192, 255}) {
    const int y = area.br().y - level * area.height / 255;
    cv::line(picture, {area.x, y}, {area.br().x, y}, kFaintInk * 0.45);
    WriteText(picture, std::to_string(level), {area.x - 6, y + 4}, kFaintInk, Align::kRight);
  }
  for (const auto& [curve, ink] : {std::pair(Response(), kFaintInk), std::pair(response, kAcceptedInk)}) {
    std::vector<cv::Point> points;
    for (int x = 0; x <= area.width; x += 4) {
      const float light =
          std::exp2(top_stop + kStops * (static_cast<float>(x) / static_cast<float>(area.width) - 1));
      points.emplace_back(area.x + x,
                          area.br().y - cvRound(curve.Encode(light) * static_cast<float>(area.height)));
    }
    cv::polylines(picture, points, false, ink, 1, cv::LINE_AA);
  }
  return {"Tone curve in use (blue) and sRGB: level over light", picture, ""};
}

std::string CameraLine(const Snapshot& snapshot) {
  constexpr const char* kOrigins[] = {"inferred", "inferred from the stream's tag", "measured", "stated"};
  const CameraModel& camera = snapshot.maps.camera;
  return fmt::format("tone curve {}, nearest gamma {:.2f}    glare {:.1f}%    vignetting {:.0f}%",
                     kOrigins[static_cast<int>(snapshot.rig.response_origin)], camera.response.NearestGamma(),
                     100 * camera.glare, 100 * camera.vignetting);
}

std::string RgbText(const Rgb& rgb) { return fmt::format("{:.3f} {:.3f} {:.3f}", rgb[0], rgb[1], rgb[2]); }

/// Frame, pose, light, camera and warnings.
std::vector<std::string> CaptionLines(const Snapshot& snapshot, int width) {
  const Estimate& estimate = snapshot.estimate;
  std::string first = fmt::format("frame {}", estimate.frame);
  if (estimate.moment.utc) first += "    " + FormatUtcTime(*estimate.moment.utc).substr(0, 23) + "Z";
  if (estimate.confidence) first += fmt::format("    confidence {:.2f}", *estimate.confidence);
  if (estimate.age)
    first += fmt::format("    age {:.1f} s", std::chrono::duration<double>(*estimate.age).count());
  const auto add = [&first](const char* name, std::optional<double> value, const char* unit) {
    if (value) first += fmt::format("    {} {:.1f}{}", name, *value, unit);
  };
  add("heading", estimate.pose.heading_deg, "");
  add("pitch", estimate.pose.pitch_deg, "");
  add("roll", estimate.pose.roll_deg, "");
  add("height", estimate.pose.height_m, " m");

  std::string light;
  if (estimate.light)
    light += fmt::format("sun {}    sky {}    ", RgbText(estimate.light->sun), RgbText(estimate.light->sky));
  if (estimate.shadow) light += fmt::format("shadow {}    ", RgbText(*estimate.shadow));
  if (const auto& sun = estimate.sun_direction)
    light += fmt::format("azimuth {:.1f}    elevation {:.1f}", sun->azimuth_deg, sun->elevation_deg);

  std::string camera = CameraLine(snapshot);
  if (const auto& factors = estimate.uncertainty) {
    camera += fmt::format("    uncertain by a factor of {:.2f} in shadow and {:.2f} in strength",
                          factors->shadow, factors->strength);
  }

  std::vector<std::string> lines = {first, light, camera};
  for (const Warning& warning : estimate.warnings) {
    lines.emplace_back("Warning:");
    for (const std::string_view piece : Split(warning.sentence, " ")) {
      // The font has only ASCII.
      std::string word(piece);
      if (const size_t sign = word.find("°"); sign != std::string::npos)
        word.replace(sign, sizeof("°") - 1, " deg");
      if (TextWidth(lines.back() + " " + word) > width) lines.emplace_back("   ");
      lines.back() += " " + word;
    }
  }
  return lines;
}

void PlaceTile(cv::Mat3b& sheet, const Tile& tile, const cv::Rect& place) {
  WriteText(sheet, tile.title, place.tl() - cv::Point(0, 6));
  sheet(place) = kPanel;
  const cv::Point middle = (place.tl() + place.br()) / 2;
  if (tile.picture.empty()) {
    WriteText(sheet, tile.absence, middle, kFaintInk, Align::kCentre);
    return;
  }
  const double scale =
      std::min(1.0 * place.width / tile.picture.cols, 1.0 * place.height / tile.picture.rows);
  const cv::Size fitted(std::max(cvRound(tile.picture.cols * scale), 1),
                        std::max(cvRound(tile.picture.rows * scale), 1));
  const cv::Point corner = place.tl() + cv::Point(place.size() - fitted) / 2;
  cv::resize(tile.picture, sheet(cv::Rect(corner, fitted)), fitted, 0, 0, cv::INTER_AREA);
}

}  // namespace

cv::Mat3b DrawInspectionSheet(const Snapshot& snapshot) {
  const cv::Mat3b& frame = snapshot.frame.left;
  const cv::Size size(kTileWidth,
                      std::clamp(kTileWidth * frame.rows / frame.cols, kLeastTileHeight, kMostTileHeight));
  const std::array<Tile, 8> tiles = {Tile{fmt::format("Frame, {} x {}", frame.cols, frame.rows), frame, ""},
                                     DisparityTile(snapshot.frame.disparity),
                                     NormalsTile(snapshot.inspection.normals),
                                     ShadowsTile(frame, snapshot.inspection),
                                     SunlitTile(snapshot.maps.sunlit),
                                     CurveTile(snapshot, size),
                                     VotesTile(snapshot, size),
                                     BallTile(snapshot, size)};

  constexpr int kStatusWidth = 110;
  const cv::Size step(size.width + kMargin, size.height + kMargin + kLineHeight);
  const std::vector<std::string> lines = CaptionLines(snapshot, kTilesAcross * kTileWidth - kStatusWidth);
  const int caption_height = static_cast<int>(lines.size()) * kLineHeight + 2 * kMargin;
  cv::Mat3b sheet(caption_height + 2 * step.height, kMargin + kTilesAcross * step.width, kPaper);

  WriteText(sheet, StatusName(snapshot.estimate.status), {kMargin, kLineHeight + 3},
            StatusColour(snapshot.estimate.status));
  cv::Point pen(kStatusWidth, 3);
  for (const std::string& line : lines) WriteText(sheet, line, pen += cv::Point(0, kLineHeight));
  for (int index = 0; index < std::ssize(tiles); ++index) {
    const cv::Point corner(kMargin + index % kTilesAcross * step.width,
                           caption_height + kLineHeight + index / kTilesAcross * step.height);
    PlaceTile(sheet, tiles[static_cast<size_t>(index)], {corner, size});
  }
  return sheet;
}

}  // namespace gnomon::analysis
