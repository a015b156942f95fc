# SPDX-License-Identifier: MIT
"""The geometry, uniforms and texture of each scene, which Vulkan and OpenGL ES draw alike."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

VULKAN_PREAMBLE = "#version 450\n"
STAGES = "vert", "frag"

# The picture and the texture are squares. No driver may ask for a coarser offset of uniforms.
PICTURE_SIDE, TEXTURE_SIDE, DRAW_STRIDE_B = 256, 128, 256

# Drivers may round differently, which shows in a channel's last bits, and where surfaces meet.
CHANNEL_TOLERANCES, STRAY_SHARE = {"highp": 2, "mediump": 8}, 0.001


def pack(*parts):
    """Floats end to end, each matrix by columns."""
    return np.concatenate([np.ravel(part, "F") for part in parts]).astype(np.float32).tobytes()


@dataclass
class Scene:
    """Binding 0 is the frame's uniforms, 1 is the draw's, and 2 is the texture."""

    name: str
    attributes: list
    indices: np.ndarray
    frame_uniforms: bytes
    draws: list
    side: int = PICTURE_SIDE

    # Of the fragment shader. For Vulkan, mediump becomes RelaxedPrecision.
    precision: str = "highp"

    def sources(self, version):
        return [f"{version}precision {precision} float;\nprecision {precision} sampler2D;\n"
                + Path(__file__).with_name(f"{self.name}.{stage}").read_text()
                for stage, precision in zip(STAGES, ("highp", self.precision))]

    @property
    def streams(self):
        """Each attribute's number of components, and its data at 16 bytes for a vertex."""
        return [(array.shape[1], pack(np.pad(array, ((0, 0), (0, 4 - array.shape[1]))).T))
                for array in self.attributes]

    @property
    def index_data(self):
        return self.indices.astype(np.uint16).tobytes()

    @property
    def draw_uniforms(self):
        return b"".join(uniforms.ljust(DRAW_STRIDE_B, b"\0") for uniforms in self.draws)

    @property
    def texels(self):
        y, x = np.mgrid[:TEXTURE_SIDE, :TEXTURE_SIDE]
        checks = (x // 16 + y // 16) % 2
        channels = [60 + 150 * checks, 40 + x, 220 - y - 60 * checks, np.full_like(x, 255)]
        return np.stack(channels, axis=-1).astype(np.uint8).tobytes()

    def check(self, picture, reference):
        ours, theirs = (np.frombuffer(pixels, np.uint8).reshape(-1, 4).astype(int)
                        for pixels in (picture, reference))
        assert theirs.any(axis=1).mean() > 0.25, f"{self.name} leaves the picture nearly empty"
        tolerance = CHANNEL_TOLERANCES[self.precision]
        strays = np.count_nonzero(abs(ours - theirs).max(axis=1) > tolerance)
        assert strays <= STRAY_SHARE * len(ours), f"{strays} pixels of {self.name} differ"


def place(position, turn=0.0, tilt=0.0, scale=1.0):
    (cy, sy), (cx, sx) = ((np.cos(angle), np.sin(angle)) for angle in (turn, tilt))
    matrix = np.eye(4)
    matrix[:3, :3] = scale * (np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
                              @ np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]]))
    matrix[:3, 3] = position
    return matrix


def perspective(near=1.0, far=20.0, zoom=2.0):
    """Depths lie between 0 and 1, which neither API clips."""
    return np.array([[zoom, 0, 0, 0], [0, zoom, 0, 0],
                     [0, 0, far / (near - far), near * far / (near - far)], [0, 0, -1, 0]])


def triangles_of(a, b, c, d):
    return np.stack([a, b, c, a, c, d], axis=-1).ravel()


def mesh():
    """One draw of a torus, with 4,096 triangles."""
    u, v = np.meshgrid(np.linspace(0, 1, 65), np.linspace(0, 1, 33))
    around, across = 2 * np.pi * u.ravel(), 2 * np.pi * v.ravel()
    ring = np.stack([np.cos(around), np.sin(around), 0 * around], axis=-1)
    normals = ring * np.cos(across)[:, None] + np.outer(np.sin(across), [0, 0, 1])
    grid = np.arange(u.size).reshape(u.shape)

    eye = np.array([0, 0, 3.4])
    lights = [pack(position, 7, colour, 1.1) for position, colour in (
        ((2, 2, 2), (1, 0.9, 0.8)), ((-2, 1, 3), (0.3, 0.4, 1)),
        ((0, -3, 1), (1, 0.3, 0.2)), ((0, 0, 0), (0.2, 0.6, 0.3)))]
    return Scene("mesh", [ring + 0.45 * normals, normals, np.stack([u.ravel(), v.ravel()], -1)],
                 triangles_of(grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]),
                 pack(eye, 24, [0.1] * 4) + b"".join(lights),
                 [pack(perspective(), place(-eye), place(0, 0.4, 0.7), (3, 1))])


def crowd():
    """256 draws of a cube of about 150 pixels, each with its own place and colour."""
    faces = [sign * np.roll(np.eye(3), axis, 1) for axis in range(3) for sign in (1, -1)]
    corners = [(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)]
    rng = np.random.default_rng(1)
    draws = [pack(place((x - 7.5, y - 7.5, 0), *rng.uniform(0, np.pi, 2), 0.33),
                  rng.uniform(0.3, 1, 3), 1) for y in range(16) for x in range(16)]
    return Scene("crowd", [np.concatenate([corners @ face for face in faces]),
                           np.repeat([face[0] for face in faces], 4, axis=0)],
                 triangles_of(*np.arange(24).reshape(6, 4).T),
                 pack(perspective() @ place((0, 0, -16.5)), (1, 2, 3, 0.25)), draws)


def filter_():
    """One triangle over the whole picture, with 17 samples for each pixel."""
    distances, angles = np.sqrt((np.arange(16) + 0.5) / 16), 2.4 * np.arange(16)
    taps = [distances * np.cos(angles), distances * np.sin(angles), np.exp(-distances), 0 * angles]
    return Scene("filter", [np.array([(-1, -1), (3, -1), (-1, 3)])], np.arange(3),
                 pack((6, 0.4, 1.5, 2.2), taps), [b""])


SCENES = {scene.name: scene for scene in (mesh(), crowd(), filter_())}
