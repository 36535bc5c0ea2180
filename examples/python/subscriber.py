"""Prints the light twice a second: subscriber.py [HOST:PORT]"""

import sys

import grpc
from gnomon.v1 import service_pb2, service_pb2_grpc

address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50551"
options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 1000)]
light = service_pb2_grpc.LightServiceStub(grpc.insecure_channel(address, options))
request = service_pb2.Subscription(max_rate=2, smoothing={"seconds": 1})
while True:
    try:
        for estimate in light.SubscribeEstimates(request, wait_for_ready=True):
            if estimate.HasField("relative"):  # What is unknown is absent.
                sun = estimate.relative.sun
                print(f"azimuth {estimate.sun.azimuth:.1f}, elevation {estimate.sun.elevation:.1f},",
                      f"sun {sun.r:.2f} {sun.g:.2f} {sun.b:.2f}", flush=True)
        break  # The recording is over.
    except grpc.RpcError as error:
        if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):  # A restart.
            raise
