"""Builds a shot that `gnomon export` has measured: camera, video, shadow catcher, sun and sky.

Keep it beside the folder of its frames. It replaces the open scene.

    blender --python shot.py
    blender --background --python shot.py -- shot.blend
"""

import base64
import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

SHOT: dict[str, Any] = json.loads(base64.b64decode("@SHOT@"))

SENSOR_MM = 36
SUN_DIAMETER_DEG = 0.53
GROUND_SIDE_M = 1000
# The sky's glows, as in the message SkyShape.
AUREOLE_FALLOFF = 3
HORIZON_DEPTH = 0.32
CORONA_FALLOFF = 12


def animate(owner: Any, name: str, values: list[Any]) -> None:
    """Gives a property one of the values at each of the shot's keys."""
    setattr(owner, name, values[0])
    if all(value == values[0] for value in values):
        return
    for key, value in zip(SHOT["keys"], values):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=key["frame"])


def keyed(name: str) -> list[Any]:
    return [key[name] for key in SHOT["keys"]]


def opaque(colours: list[list[float]]) -> list[list[float]]:
    return [[*rgb, 1] for rgb in colours]


def add_node(tree: Any, kind: str, *inputs: Any, **settings: Any) -> Any:
    """Each input is another node's output, a constant, or None for the default."""
    node = tree.nodes.new(kind)
    node.location = (220 * (len(tree.nodes) % 8), -260 * (len(tree.nodes) // 8))
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, source in zip(node.inputs, inputs):
        if isinstance(source, bpy.types.NodeSocket):
            tree.links.new(source, socket)
        elif source is not None:
            socket.default_value = source
    return node


def add_object(name: str, data: Any) -> Any:
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def turn(thing: Any, rotations: list[Any]) -> None:
    for before, rotation in zip(rotations, rotations[1:]):
        rotation.make_compatible(before)
    thing.rotation_mode = "QUATERNION"
    animate(thing, "rotation_quaternion", rotations)


def upright_along(directions: list[list[float]]) -> list[Any]:
    return [Vector((0, 0, 1)).rotation_difference(Vector(direction)) for direction in directions]


def add_camera(scene: Any, video: Any) -> None:
    lens = bpy.data.cameras.new("Camera")
    lens.sensor_fit = "HORIZONTAL"
    lens.sensor_width = SENSOR_MM
    lens.clip_end = GROUND_SIDE_M
    width, height = SHOT["width"], SHOT["height"]
    animate(lens, "lens", [SENSOR_MM * fx / width for fx, _, _, _ in keyed("lens")])
    animate(lens, "shift_x", [((width - 1) / 2 - cx) / width for _, _, cx, _ in keyed("lens")])
    animate(lens, "shift_y", [(cy - (height - 1) / 2) * fx / fy / width for fx, fy, _, cy in keyed("lens")])
    fx, fy, _, _ = keyed("lens")[-1]
    scene.render.pixel_aspect_x, scene.render.pixel_aspect_y = max(fy / fx, 1), max(fx / fy, 1)

    lens.show_background_images = True
    backdrop = lens.background_images.new()
    backdrop.image = video
    backdrop.alpha = 1
    backdrop.image_user.frame_duration = SHOT["frames"]

    scene.camera = add_object("Camera", lens)
    animate(scene.camera, "location", [(0, 0, metres) for metres in keyed("height")])
    # Ours looks along z with y down, and Blender's along -z with y up.
    axes = [(Vector(xyz[:3]), -Vector(xyz[3:6]), -Vector(xyz[6:])) for xyz in keyed("camera_axes")]
    turn(scene.camera, [Matrix(rows).transposed().to_quaternion() for rows in axes])


def add_sun() -> None:
    light = bpy.data.lights.new("Sun", "SUN")
    light.angle = math.radians(SUN_DIAMETER_DEG)
    animate(light, "energy", [max(rgb) for rgb in keyed("sun")])
    animate(light, "color", [[value / max(*rgb, 1e-9) for value in rgb] for rgb in keyed("sun")])
    turn(add_object("Sun", light), upright_along(keyed("towards_sun")))


def add_sky(scene: Any) -> None:
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    tree = scene.world.node_tree

    def number(operation: str, *inputs: Any) -> Any:
        return add_node(tree, "ShaderNodeMath", *inputs, operation=operation).outputs[0]

    def plus(total: Any, glow: Any, colours: list[list[float]]) -> Any:
        node = add_node(tree, "ShaderNodeVectorMath", glow, None, total, operation="MULTIPLY_ADD")
        animate(node.inputs[1], "default_value", colours)
        return node.outputs[0]

    direction = add_node(tree, "ShaderNodeTexCoord").outputs["Generated"]
    up = add_node(tree, "ShaderNodeSeparateXYZ", direction).outputs["Z"]
    cosine = add_node(tree, "ShaderNodeVectorMath", direction, operation="DOT_PRODUCT")
    animate(cosine.inputs[1], "default_value", keyed("towards_sun"))
    from_sun = number("ARCCOSINE", number("MINIMUM", cosine.outputs["Value"], 1))
    haze = number("EXPONENT", number("DIVIDE", -HORIZON_DEPTH, number("MAXIMUM", up, 1e-3)))
    glows = [1,
             number("EXPONENT", number("MULTIPLY", from_sun, -AUREOLE_FALLOFF)),
             number("SUBTRACT", 1, haze),
             number("EXPONENT", number("MULTIPLY", from_sun, -CORONA_FALLOFF))]

    def scaled_part(key: dict[str, Any], part: int) -> list[float]:
        angle = math.acos(min(key["towards_sun"][2], 1))
        overhead = [1, math.exp(-AUREOLE_FALLOFF * angle), 1 - math.exp(-HORIZON_DEPTH),
                    math.exp(-CORONA_FALLOFF * angle)]
        return [value / overhead[part] for value in key["sky_parts_overhead"][3 * part:3 * part + 3]]

    above = number("GREATER_THAN", up, 0)
    radiance = plus((0, 0, 0), number("SUBTRACT", 1, above), keyed("ground_radiance"))
    for part, glow in enumerate(glows):
        colours = [scaled_part(key, part) for key in SHOT["keys"]]
        radiance = plus(radiance, number("MULTIPLY", glow, above), colours)
    tree.links.new(radiance, tree.nodes["Background"].inputs["Color"])


def add_ground() -> None:
    bpy.ops.mesh.primitive_plane_add(size=GROUND_SIDE_M)
    ground = bpy.context.object
    ground.name = "Shadow catcher"
    ground.is_shadow_catcher = True
    ground.display_type = "WIRE"
    turn(ground, upright_along(keyed("ground_normal")))
    paving = bpy.data.materials.new("Ground")
    paving.use_nodes = True
    matte = add_node(paving.node_tree, "ShaderNodeBsdfDiffuse")
    animate(matte.inputs["Color"], "default_value", opaque(keyed("ground_albedo")))
    paving.node_tree.links.new(matte.outputs[0], paving.node_tree.nodes["Material Output"].inputs[0])
    ground.data.materials.append(paving)


def through_curve(tree: Any, picture: Any, points: list[tuple[float, float]]) -> Any:
    """Maps each channel through the points, unless they change nothing."""
    if all(abs(before - after) < 1e-4 for before, after in points):
        return picture
    node = add_node(tree, "CompositorNodeCurveRGB", 1, picture)
    node.mapping.use_clip = False
    curve = node.mapping.curves[3].points
    curve[0].location, curve[1].location = points[0], points[-1]
    for point in points[1:-1]:
        curve.new(*point)
    for handle in curve:
        handle.handle_type = "VECTOR"
    node.mapping.update()
    return node.outputs[0]


def add_compositing(scene: Any, video: Any) -> None:
    """Undoes the camera's curve and glare, puts the shadows and the models in, and applies both again."""
    scene.view_layers[0].cycles.use_pass_shadow_catcher = True
    scene.use_nodes = True
    tree = scene.node_tree
    tree.nodes.clear()

    def mix(blend: str, first: Any, second: Any) -> Any:
        return add_node(tree, "CompositorNodeMixRGB", 1, first, second, blend_type=blend).outputs[0]

    def srgb(level: int) -> float:
        return level / 255 / 12.92 if level <= 10 else math.pow((level / 255 + 0.055) / 1.055, 2.4)

    linear = SHOT["linear"]
    curve = [(srgb(level), linear[level]) for level in range(0, 256, 5)
             if level == 255 or linear[level] < linear[level + 5]]
    layers = add_node(tree, "CompositorNodeRLayers")
    plate = add_node(tree, "CompositorNodeImage", image=video, frame_duration=SHOT["frames"], frame_offset=0)
    veil = add_node(tree, "CompositorNodeRGB").outputs[0]
    animate(veil, "default_value", opaque(keyed("veil")))
    scenery = mix("SUBTRACT", through_curve(tree, plate.outputs[0], curve), veil)
    shaded = mix("MULTIPLY", scenery, layers.outputs["Shadow Catcher"])
    whole = add_node(tree, "CompositorNodeAlphaOver", 1, shaded, layers.outputs["Image"]).outputs[0]
    encoded = through_curve(tree, mix("ADD", whole, veil), [(light, shown) for shown, light in curve])
    add_node(tree, "CompositorNodeComposite", encoded)


def main() -> None:
    frames = Path(__file__).resolve().parent / SHOT["folder"]
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end = SHOT["frames"]
    scene.render.fps = max(round(SHOT["fps"]), 1)
    scene.render.fps_base = scene.render.fps / SHOT["fps"]
    scene.render.resolution_x, scene.render.resolution_y = SHOT["width"], SHOT["height"]
    scene.render.engine = "CYCLES"
    scene.render.film_transparent = True
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples = 256
    scene.cycles.use_denoising = False  # Debian's Blender has no denoiser.

    video = bpy.data.images.load(str(frames / "000001.jpg"))
    video.source = "SEQUENCE"
    add_camera(scene, video)
    add_sun()
    add_sky(scene)
    add_ground()
    add_compositing(scene, video)
    scene.frame_set(1)
    if "--" in sys.argv:
        saved = Path(sys.argv[sys.argv.index("--") + 1]).resolve()
        video.filepath_raw = bpy.path.relpath(str(frames / "000001.jpg"), start=str(saved.parent))
        bpy.ops.wm.save_as_mainfile(filepath=str(saved), relative_remap=False)


main()
