find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

gnomon_library(gnomon_messages
  SOURCES estimate_message.cpp frame_message.cpp frame_wire.cpp tone_message.cpp
  PUBLIC gnomon_proto gnomon_camera_types gnomon_daylight
  PRIVATE fmt::fmt opencv_imgproc)

gnomon_proto_library(gnomon_proto_state ROOT ${CMAKE_CURRENT_SOURCE_DIR} PATHS saved_scene)
target_link_libraries(gnomon_proto_state PUBLIC gnomon_proto)

# A source, the pipeline and gRPC: what gnomond shares with a program that hosts the service.
gnomon_library(gnomon_server
  SOURCES curve_keeper.cpp hosted_service.cpp pending_scene.cpp push_source.cpp
          scene_store.cpp camera_session.cpp statistics.cpp
          publishing/client_quota.cpp publishing/estimate_hub.cpp publishing/frame_hub.cpp publishing/on_air.cpp
          publishing/publication.cpp publishing/subscription.cpp
          rpc/callers.cpp rpc/listen_address.cpp rpc/listener.cpp rpc/local_user.cpp
          rpc/rpc_server.cpp rpc/services.cpp rpc/streams.cpp
  PUBLIC gnomon_client gnomon_messages gnomon_pipeline gnomon_sources
  PRIVATE gnomon_camera gnomon_proto_grpc gnomon_proto_health gnomon_proto_state gRPC::grpc++_reflection
          OpenSSL::SSL spdlog::spdlog ZLIB::ZLIB)
target_compile_definitions(gnomon_server PRIVATE GNOMON_VERSION="${PROJECT_VERSION}")

add_subdirectory(daemon)
