"""Feeds `gnomond push --rig FILE` from a program: push_frames.py RECORDING [HOST:PORT]

A recording stands in for the camera. With a real one, write `capture` with its maker's library.
"""

import pathlib
import sys
import time
from typing import Any, Iterator

import grpc
import numpy as np
import PIL.Image
from gnomon.v1 import frame_pb2, service_pb2, service_pb2_grpc

FRAMES_PER_SECOND = 10


def image(pixels: Any, pixel_format: str) -> Any:
    height, width = pixels.shape[:2]
    return frame_pb2.Image(width=width, height=height, format=pixel_format, data=pixels.tobytes())


def capture(folder: pathlib.Path) -> Iterator[Any]:
    times = (folder / "timestamps.txt").read_text().splitlines()
    pictures, disparities = sorted(folder.glob("left/*")), sorted(folder.glob("disparity/*"))
    for left, disparity, captured in zip(pictures, disparities, times):
        frame = service_pb2.PushedFrame(
            picture=image(np.asarray(PIL.Image.open(left).convert("RGB")), "RGB8"),
            # For millimetres, as depth cameras give them, say depth= instead.
            disparity=image(np.asarray(PIL.Image.open(disparity), dtype="<u2"), "UINT16"))
        frame.time.FromJsonString(captured)  # A live camera can leave the time out.
        yield frame
        time.sleep(1 / FRAMES_PER_SECOND)


if len(sys.argv) < 2 or not pathlib.Path(sys.argv[1], "disparity").is_dir():
    sys.exit("usage: push_frames.py RECORDING [HOST:PORT], with a recording that has a folder disparity")
address = sys.argv[2] if len(sys.argv) > 2 else "127.0.0.1:50551"
with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
    daemon = service_pb2_grpc.PushServiceStub(channel)
    daemon.PushFrames(capture(pathlib.Path(sys.argv[1])), wait_for_ready=True)
