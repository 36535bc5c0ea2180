#include "render/passes/cuts.h"

#include "base/fail.h"

namespace gnomon::render {
namespace {

/// The picture is done in bands of this many samples, so that the lists stay small at any size.
constexpr int kSamplesABand = 1 << 17;
constexpr std::size_t kCrossingsASample = 32;

int MaskOf(const Cut& cut, Operation operation) {
  int mask = 0;
  for (std::size_t i = 0; i < cut.operations.size(); ++i) mask |= cut.operations[i] == operation ? 1 << i : 0;
  return mask;
}

/// `project` makes the program current that puts the solids' surfaces into the lists.
void ResolveCut(gl::Device& device, FragmentLists& lists, const Actor& actor, gl::Target target,
                const std::function<gl::Program&()>& project) {
  const Cut& cut = actor.model().mesh.cut;
  const cv::Rect area = target.area.value_or(cv::Rect({}, target.size));
  const int rows = std::max(kSamplesABand / std::max(area.width, 1), 1);
  for (int top = area.y; top < area.br().y; top += rows) {
    const cv::Rect band = cv::Rect(area.x, top, area.width, rows) & area;
    const bool has_room = lists.Clear(band, kCrossingsASample);
    device.Begin({.colours = {}, .depth = target.depth, .size = target.size, .area = band});
    gl::Program& insert = project();
    lists.Set(insert);
    for (const Batch& batch : actor.model().mesh.batches) {
      insert.Set("operand", static_cast<int>(batch.operand));
      actor.gpu->DrawBare(batch);
    }
    if (!has_room || lists.Overflowed())
      Fail("the solids of a cut lie more than {} surfaces deep, which is the limit", kCrossingsASample);

    target.area = band;
    device.Begin(target);
    if (target.colours.empty()) glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
    lists.Set(device.UseOnPixels("cut_resolve.frag", target.colours.empty() ? "DEPTH" : "")
                  .Set("added", MaskOf(cut, Operation::kAdd))
                  .Set("subtracted", MaskOf(cut, Operation::kSubtract))
                  .Set("intersected", MaskOf(cut, Operation::kIntersect))
                  .Set("ground", MaskOf(cut, Operation::kGround)));
    device.Fill();
  }
}

}  // namespace

void ResolveCutInView(gl::Device& device, FragmentLists& lists, const View& view, gl::Texture& depth,
                      Actor& actor) {
  if (std::exchange(actor.cut_view, view) == view) return;
  device.Begin({.colours = {&actor.cut_surface}, .size = view.size});
  gl::Device::ClearColour(0, Eigen::Vector4f::Zero());
  const gl::Target target{.colours = {&actor.cut_surface},
                          .depth = &depth,
                          .size = view.size,
                          .area = view.Bounds(Corners(actor.bounds, actor.world_from_model))};
  ResolveCut(device, lists, actor, target, [&]() -> gl::Program& {
    return device.Use("solid.vert", "cut_insert.frag")
        .Set(view)
        .Set("world_from_model", actor.world_from_model);
  });
}

void ResolveCutFromSun(gl::Device& device, FragmentLists& lists, int side, Actor& actor) {
  ResolveCut(device, lists, actor, {.colours = {}, .depth = &actor.sun_map.depth, .size = {side, side}},
             [&]() -> gl::Program& {
               glEnable(GL_DEPTH_CLAMP);  // An operand may reach beyond the result.
               glFrontFace(GL_CCW);       // The sun's map is not mirrored.
               return device.Use("from_sun.vert", "cut_insert.frag")
                   .Set("sun_from_model", actor.sun_map.sun_from_model);
             });
}

}  // namespace gnomon::render
