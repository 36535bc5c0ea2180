#include "render/keyer.h"

#include <algorithm>

#include "camera/response.h"

namespace gnomon::render {
namespace {

/// Calls `visit(in_layers, in_picture)` for each pixel that the layers change.
void ForEachChange(const Layers& layers, const auto& visit) {
  for (cv::Point at; at.y < layers.area.height; ++at.y) {
    for (at.x = 0; at.x < layers.area.width; ++at.x) {
      if (layers.Changes(at)) visit(at, at + layers.area.tl());
    }
  }
}

template <typename Value>
LayerPictures BlankLayers(cv::Size size, Value one) {
  return {cv::Mat_<cv::Vec<Value, 4>>(size, cv::Vec<Value, 4>()),
          cv::Mat_<cv::Vec<Value, 3>>(size, cv::Vec<Value, 3>::all(one))};
}

float ShareOf(std::uint8_t level) { return static_cast<float>(level) / 255; }

}  // namespace

LayerPictures EightBitLayers(const Keyed& keyed) {
  LayerPictures pictures = BlankLayers<std::uint8_t>(keyed.composite.size(), 255);
  const Layers& layers = keyed.layers;
  ForEachChange(layers, [&](cv::Point at, cv::Point pixel) {
    auto& fill = pictures.fill.at<cv::Vec4b>(pixel);
    auto& shadow = pictures.shadow.at<cv::Vec3b>(pixel);
    fill[3] = cv::saturate_cast<std::uint8_t>(255 * layers.Alpha(at));
    for (int c = 0; c < 3; ++c) {
      // A fill cannot subtract, so the shadow never leaves more than the composite has.
      const float wanted = keyed.composite(pixel)[c];
      const float uncovered = (1 - ShareOf(fill[3])) * static_cast<float>(keyed.plain(pixel)[c]);
      const float kept = std::min(static_cast<float>(layers.shadow(at)[2 - c]) / Layers::kOne,
                                  (wanted + 0.25F) / (uncovered + 1e-6F));
      shadow[c] = cv::saturate_cast<std::uint8_t>(255 * kept);
      fill[c] = cv::saturate_cast<std::uint8_t>(wanted - uncovered * ShareOf(shadow[c]));
    }
  });
  return pictures;
}

LayerPictures SixteenBitLayers(const Keyed& keyed) {
  LayerPictures pictures = BlankLayers<std::uint16_t>(keyed.composite.size(), 65535);
  ForEachChange(keyed.layers, [&](cv::Point at, cv::Point pixel) {
    const cv::Vec4w& fill = keyed.layers.fill(at);
    const cv::Vec4w& shadow = keyed.layers.shadow(at);
    pictures.fill.at<cv::Vec4w>(pixel) = {fill[2], fill[1], fill[0], fill[3]};
    pictures.shadow.at<cv::Vec3w>(pixel) = {shadow[2], shadow[1], shadow[0]};
  });
  return pictures;
}

LayerPictures LinearLayers(const Keyed& keyed) {
  LayerPictures pictures = BlankLayers<float>(keyed.composite.size(), 1);
  const Layers& layers = keyed.layers;
  const Response srgb;
  ForEachChange(layers, [&](cv::Point at, cv::Point pixel) {
    auto& fill = pictures.fill.at<cv::Vec4f>(pixel);
    fill[3] = layers.Alpha(at);
    for (int c = 0; c < 3; ++c) {
      const float real = ShareOf(keyed.plain(pixel)[c]);
      const float shaded = srgb.Decode(real * static_cast<float>(layers.shadow(at)[2 - c]) / Layers::kOne);
      if (real > 0) pictures.shadow.at<cv::Vec3f>(pixel)[c] = shaded / srgb.Decode(real);
      fill[c] = srgb.Decode(layers.Over(at, 2 - c, real)) - (1 - fill[3]) * shaded;
    }
  });
  return pictures;
}

cv::Mat4w OverlayOf(const Keyed& keyed) {
  cv::Mat4w overlay(keyed.composite.size(), cv::Vec4w());
  ForEachChange(keyed.layers, [&](cv::Point at, cv::Point pixel) {
    // Alpha is the least with which every channel's colour stays within 0..1.
    cv::Vec3f wanted;
    float alpha = 1 / Layers::kOne;
    for (int c = 0; c < 3; ++c) {
      const float real = ShareOf(keyed.plain(pixel)[c]);
      wanted[c] = keyed.layers.Over(at, 2 - c, real);
      alpha = std::clamp(std::max(1 - keyed.layers.Kept(at, 2 - c), (wanted[c] - real) / (1.001F - real)),
                         alpha, 1.0F);
    }
    overlay(pixel)[3] = cv::saturate_cast<std::uint16_t>(Layers::kOne * alpha);
    for (int c = 0; c < 3; ++c) {
      overlay(pixel)[c] = cv::saturate_cast<std::uint16_t>(
          Layers::kOne * (wanted[c] - (1 - alpha) * ShareOf(keyed.plain(pixel)[c])) / alpha);
    }
  });
  return overlay;
}

}  // namespace gnomon::render
