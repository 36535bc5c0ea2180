#pragma once

#include "render/window/viewer_state.h"

namespace gnomon::render {

/// Each key or gesture, and what it does.
inline constexpr std::array<std::array<const char*, 2>, 25> kKeyList = {{
    {"drag", "move a model, or orbit in a panorama"},
    {"right drag", "turn a model"},
    {"wheel", "scale a model, or zoom in a panorama"},
    {"Tab", "select the next model or solid"},
    {"Q E", "turn it"},
    {"Z X", "shrink or enlarge it"},
    {"B", "add a stand-in"},
    {"N", "add an excavation"},
    {"K", "cut a box out of it"},
    {"Delete", "remove it"},
    {"Space", "pause"},
    {", . Home", "a frame back, on, or to the start"},
    {"G", "ground grid"},
    {"arrows", "move the sun"},
    {"T Y", "half an hour earlier or later"},
    {"R", "back to the real sun"},
    {"L", "spot light"},
    {"F", "depth of field"},
    {"M", "miniature"},
    {"D", "next debug view"},
    {"C", "controls"},
    {"S", "save the scene"},
    {"P", "save a still"},
    {"H", "this list"},
    {"Esc", "quit"},
}};

/// Acts on one of GLFW's keys. `picture` is the one in the window.
void PressKey(int key, const cv::Mat3b& picture, ViewerState& state);

}  // namespace gnomon::render
