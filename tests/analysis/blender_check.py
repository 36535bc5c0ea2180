"""Lights a grey ball with Gnomon's exports in Blender's Cycles, and compares it with the closed form.

Run by hand, since Blender is too large for the test suite:

    gnomon export demo --output sky.exr && gnomon export demo --output light.json
    blender --background --factory-startup --python-exit-code 1 \\
        --python tests/analysis/blender_check.py -- sky.exr light.json
"""

import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

ALBEDO = 0.5
PIXELS = 32
TOLERANCE = 0.03
# What a matte surface makes of the nine harmonics.
LOBE = [0.886227, 1.023328, 1.023328, 1.023328, 0.858086, 0.858086, 0.247708, 0.858086, 0.429043]


def render_from_above(panorama: Path) -> list[float]:
    """The RGBA pixels, bottom row first, of a ball of radius 1 that just fills the picture."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Gnomon")
    scene.world.use_nodes = True
    sky = scene.world.node_tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.load(str(panorama.resolve()))
    scene.world.node_tree.links.new(sky.outputs[0], scene.world.node_tree.nodes["Background"].inputs[0])

    grey = bpy.data.materials.new("Grey")
    grey.use_nodes = True
    matte = grey.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    matte.inputs[0].default_value = (ALBEDO, ALBEDO, ALBEDO, 1)
    grey.node_tree.links.new(matte.outputs[0], grey.node_tree.nodes["Material Output"].inputs[0])
    bpy.ops.mesh.primitive_uv_sphere_add(segments=256, ring_count=128)
    bpy.context.object.data.materials.append(grey)

    bpy.ops.object.camera_add(location=(0, 0, 5))
    scene.camera = bpy.context.object
    scene.camera.data.type = "ORTHO"
    scene.camera.data.ortho_scale = 2
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 8192
    scene.cycles.filter_width = 0.01
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.resolution_x = scene.render.resolution_y = PIXELS
    scene.render.image_settings.file_format = "OPEN_EXR"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/ball.exr"
        bpy.ops.render.render(write_still=True)
        return list(bpy.data.images.load(scene.render.filepath).pixels)


def closed_form(light: dict[str, Any], x: float, y: float, z: float, channel: int) -> float:
    """The ball's radiance at a normal in the axes of three.js."""
    sun = light["sun"]
    cosine = max(sum(a * b for a, b in zip((x, y, z), sun["towardsSun"])), 0)
    terms = [1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y]
    ambient = sum(lobe * term * rgb[channel] for lobe, term, rgb in zip(LOBE, terms, light["harmonics"]))
    return float(ALBEDO / math.pi * (sun["color"][channel] * sun["intensity"] * cosine + ambient))


def main() -> None:
    panorama, light_file = map(Path, sys.argv[sys.argv.index("--") + 1:])
    light = json.loads(light_file.read_text())
    pixels = render_from_above(panorama)
    errors = []
    for index in range(PIXELS * PIXELS):
        east, north = (2 * (place + 0.5) / PIXELS - 1 for place in (index % PIXELS, index // PIXELS))
        if math.hypot(east, north) < 0.95:
            up = math.sqrt(1 - east * east - north * north)
            errors += [abs(pixels[4 * index + channel] / closed_form(light, east, up, -north, channel) - 1)
                       for channel in range(3)]
    mean = sum(errors) / len(errors)
    print(f"error of the ball: mean {100 * mean:.2f} %, worst pixel {100 * max(errors):.2f} %")
    if mean > TOLERANCE:
        raise AssertionError("the ball differs from the closed form")


main()
