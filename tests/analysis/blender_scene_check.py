"""Renders a model in an exported Blender scene, and compares it with gnomon-render's picture of the same.

Run by hand, since Blender is too large for the test suite. The model is an OBJ of matte grey, albedo 0.5:

    gnomon export clip.mp4 --output shot.blend
    gnomon-render clip.mp4 --model pawn.obj --at=-1,5 --output ours --layers layers
    blender --background shot.blend --python-exit-code 1 \\
        --python tests/analysis/blender_scene_check.py -- pawn.obj -1 5 FRAME
"""

import sys
from pathlib import Path

import bpy

ALBEDO = 0.5
TOLERANCE_LEVELS = 8


def pixels_of(file: Path) -> list[list[float]]:
    """Red, green, blue and alpha, in levels."""
    image = bpy.data.images.load(str(file.resolve()))
    image.alpha_mode = "CHANNEL_PACKED"
    values = [255 * value for value in image.pixels]
    return [values[start:start + 4] for start in range(0, len(values), 4)]


def render(model: str, east: float, north: float, frame: int, file: Path) -> None:
    bpy.ops.wm.obj_import(filepath=model)
    pawn = bpy.context.selected_objects[0]
    pawn.location = (east, north, 0)
    tree = pawn.active_material.node_tree
    matte = tree.nodes.new("ShaderNodeBsdfDiffuse")
    matte.inputs[0].default_value = (ALBEDO, ALBEDO, ALBEDO, 1)
    tree.links.new(matte.outputs[0], tree.nodes["Material Output"].inputs[0])
    scene = bpy.context.scene
    scene.frame_set(frame + 1)
    scene.cycles.samples = 64
    scene.render.filepath = str(file.resolve())
    bpy.ops.render.render(write_still=True)


def main() -> None:
    model, east, north, frame = sys.argv[sys.argv.index("--") + 1:]
    render(model, float(east), float(north), int(frame), Path("blender.png"))
    name = f"{int(frame):06}.png"
    errors: dict[str, list[float]] = {"model": [], "shadow": [], "rest": []}
    files = (Path("blender.png"), Path("ours", name), Path("layers/fill", name), Path("layers/shadow", name))
    for theirs, ours, fill, shadow in zip(*map(pixels_of, files)):
        part = "model" if fill[3] > 254 else "shadow" if fill[3] < 1 and shadow[1] < 200 else "rest"
        errors[part] += [abs(theirs[channel] - ours[channel]) for channel in range(3)]
    means = {part: sum(values) / len(values) for part, values in errors.items()}
    print("mean difference in levels:", ", ".join(f"{part} {mean:.1f}" for part, mean in means.items()))
    if max(means.values()) > TOLERANCE_LEVELS:
        raise AssertionError("the pictures differ")


main()
