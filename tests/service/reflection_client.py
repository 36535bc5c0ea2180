"""Does what grpcurl does: learns the daemon's messages by reflection, and calls it with them."""

# Debian's protobuf has no type stubs.
# mypy: disable-error-code="import"

import subprocess
import sys
import tempfile
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

REFLECTION = "grpc.reflection.v1alpha.ServerReflection.ServerReflectionInfo"

pool: Any = descriptor_pool.DescriptorPool()
factory: Any = message_factory.MessageFactory(pool)


def call(channel: Any, method_name: str, **fields: Any) -> list[Any]:
    """Sends one request to a method of any kind, and returns its replies."""
    method = pool.FindMethodByName(method_name)
    request = factory.GetPrototype(method.input_type)(**fields)
    stream = channel.stream_stream(f"/{method.containing_service.full_name}/{method.name}")
    replies = stream(iter([request.SerializeToString()]), timeout=100)
    return [factory.GetPrototype(method.output_type).FromString(reply) for reply in replies]


def learn(channel: Any, symbol: str) -> None:
    reply, = call(channel, REFLECTION, file_containing_symbol=symbol)
    files = [descriptor_pb2.FileDescriptorProto.FromString(file)
             for file in reply.file_descriptor_response.file_descriptor_proto]
    by_name = {file.name: file for file in files}

    def add(name: str) -> None:
        for dependency in by_name[name].dependency:
            add(dependency)
        pool.Add(by_name[name])

    add(files[0].name)


def learn_reflection() -> None:
    with tempfile.NamedTemporaryFile() as descriptors:
        subprocess.run(["protoc", "-I/usr/share/grpc-proto", f"-o{descriptors.name}",
                        "grpc/reflection/v1alpha/reflection.proto"], check=True)
        pool.Add(descriptor_pb2.FileDescriptorSet.FromString(descriptors.read()).file[0])


learn_reflection()
with grpc.insecure_channel(sys.argv[1], options=[("grpc.enable_http_proxy", 0)]) as daemon:
    learn(daemon, "grpc.health.v1.Health")
    health, = call(daemon, "grpc.health.v1.Health.Check")
    print("health:", health.ServingStatus.Name(health.status))
    learn(daemon, "gnomon.v1.FrameService")
    frames = call(daemon, "gnomon.v1.FrameService.SubscribeFrames")
    print(f"frames: {len(frames)} of {frames[0].picture.width}x{frames[0].picture.height}")
