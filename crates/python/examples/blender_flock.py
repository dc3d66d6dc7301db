"""Brings a flock into Blender from a PLY cache, as points that Cycles can light. Blender need not have throng.

    throng render baitball -o cache/%05d.ply --fps 24
    blender --python blender_flock.py -- cache
    blender --background --python blender_flock.py -- cache picture.png

The last renders the cache's last frame. The points follow the timeline for as long as Blender stays open.
"""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

#: NumPy's name for each type that a cache uses.
TYPES = {"float": "<f4", "int": "<i4", "uchar": "u1"}


def read_frame(path: Path) -> NDArray[np.void]:
    """Returns a row for each agent, with the cache's columns."""
    header, _, body = path.read_bytes().partition(b"end_header\n")
    properties = [line.split() for line in header.decode().splitlines() if line.startswith("property")]
    return np.frombuffer(body, [(name, TYPES[kind]) for _, kind, name in properties])


def upright(agents: NDArray[np.void], prefix: str = "") -> NDArray[np.float32]:
    """Returns positions, or with the prefix `v` velocities, on Blender's axes. Its z is up, and throng's y is down."""
    return np.stack([agents[prefix + "x"], agents[prefix + "z"], -agents[prefix + "y"]], axis=1)


def linear_colors(agents: NDArray[np.void]) -> NDArray[np.float64]:
    levels = np.stack([agents[name] for name in ("red", "green", "blue")], axis=1) / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return np.column_stack([light, agents["alpha"] / 255])


def fill(mesh: Any, agents: NDArray[np.void]) -> None:
    """Replaces the vertices of a mesh with agents. Cycles takes its motion blur from an attribute called `velocity`."""
    mesh.clear_geometry()
    mesh.vertices.add(len(agents))
    mesh.vertices.foreach_set("co", upright(agents).ravel())
    attributes: list[tuple[str, str, str, NDArray[Any]]] = [
        ("velocity", "FLOAT_VECTOR", "vector", upright(agents, "v")),
        # Cycles keeps the name `color` for itself.
        ("tint", "FLOAT_COLOR", "color", linear_colors(agents)),
        ("half_size", "FLOAT", "value", agents["size"] / 2),
        ("age", "FLOAT", "value", agents["age"]),
        ("id", "INT", "value", agents["id"]),
    ]
    for name, kind, field, values in attributes:
        mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, np.ascontiguousarray(values).ravel())
    mesh.update()


def colored_material() -> Any:
    material = bpy.data.materials.new("flock")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    color = nodes.new("ShaderNodeAttribute")
    color.attribute_name = "tint"
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    material.node_tree.links.new(color.outputs["Color"], surface.inputs["Base Color"])
    return material


def vertices_to_points() -> Any:
    """Returns geometry nodes that turn each vertex into a ball of its size and colour."""
    group = bpy.data.node_groups.new("flock", "GeometryNodeTree")
    if bpy.app.version >= (4, 0):
        for way in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    else:
        for sockets in (group.inputs, group.outputs):
            sockets.new("NodeSocketGeometry", "Geometry")
    kinds = ["NodeGroupInput", "GeometryNodeMeshToPoints", "GeometryNodeSetMaterial", "NodeGroupOutput"]
    first, points, paint, last = (group.nodes.new(kind) for kind in kinds)
    for source, target in [(first, points), (points, paint), (paint, last)]:
        group.links.new(source.outputs[0], target.inputs[0])
    radius = group.nodes.new("GeometryNodeInputNamedAttribute")
    radius.inputs["Name"].default_value = "half_size"
    group.links.new(next(output for output in radius.outputs if output.enabled), points.inputs["Radius"])
    paint.inputs["Material"].default_value = colored_material()
    return group


def add_flock(scene: Any, frames: dict[int, Path]) -> None:
    """Adds an object that shows the file of the scene's present frame."""
    mesh = bpy.data.meshes.new("flock")
    flock = bpy.data.objects.new("flock", mesh)
    flock.modifiers.new("points", "NODES").node_group = vertices_to_points()
    scene.collection.objects.link(flock)

    def show_frame(scene: Any, *_: object) -> None:
        if scene.frame_current in frames:
            fill(mesh, read_frame(frames[scene.frame_current]))

    bpy.app.handlers.frame_change_pre.append(show_frame)
    # A handler may change a mesh during a render only while the interface is locked.
    scene.render.use_lock_interface = True
    scene.frame_start, scene.frame_end = min(frames), max(frames)
    scene.frame_set(scene.frame_end)


def add_camera_and_sun(scene: Any, positions: NDArray[np.float32]) -> None:
    """Frames most of the agents from the front, under a sun and a blue sky."""
    middle = Vector(np.median(positions, axis=0))
    reach = float(np.median(np.linalg.norm(positions - np.array(middle), axis=1)))
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.camera.location = middle + Vector((0, -7, 1.5)) * reach
    scene.camera.rotation_euler = (middle - scene.camera.location).to_track_quat("-Z", "Y").to_euler()
    scene.camera.data.clip_end = 100 * reach
    sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
    sun.data.energy = 4
    sun.rotation_euler = (0.8, 0.5, 0)
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    sky = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value = (0.25, 0.4, 0.6, 1)
    for thing in (scene.camera, sun):
        scene.collection.objects.link(thing)


def main(folder: str, picture: str | None = None) -> None:
    frames = {int(path.stem): path for path in Path(folder).glob("*.ply") if path.stem.isdigit()}
    if not frames:
        sys.exit(f"{folder} has no files named like 00000.ply")
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    add_flock(scene, frames)
    add_camera_and_sun(scene, upright(read_frame(frames[max(frames)])))
    if picture:
        scene.cycles.samples = 16
        scene.cycles.use_denoising = False
        scene.render.resolution_percentage = 50
        scene.render.filepath = str(Path(picture).absolute())
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1 :])
