find_package(assimp REQUIRED)
find_package(embree 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET GLOBAL epoxy)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET GLOBAL OpenEXR)
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET GLOBAL qhull_r)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)

# Models and their shadowing planes; no OpenGL.
gnomon_library(gnomon_models
  SOURCES model/animation.cpp model/import_materials.cpp model/import_scene.cpp model/load_model.cpp model/model.cpp
          model/normals.cpp model/plain_obj.cpp model/solids.cpp model/topology.cpp
          planes/basis_images.cpp planes/cache.cpp planes/cut_surface.cpp planes/geodesic_dome.cpp
          planes/irradiance_map.cpp planes/layout.cpp
          planes/parts.cpp planes/prepared_model.cpp planes/weights.cpp
  PUBLIC gnomon_camera_types gnomon_daylight
  PRIVATE assimp::assimp embree gnomon_pictures PkgConfig::qhull spdlog::spdlog)

file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
set(shader_text ${CMAKE_CURRENT_BINARY_DIR}/shader_text.cpp)
add_custom_command(OUTPUT ${shader_text}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/shaders -DOUTPUT=${shader_text}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/gl/EmbedShaders.cmake
  DEPENDS ${shaders} gl/EmbedShaders.cmake)
add_custom_target(gnomon_shaders DEPENDS ${shader_text})
add_dependencies(gnomon_generated gnomon_shaders)

gnomon_library(gnomon_compositor
  SOURCES compositor.cpp keyer.cpp view.cpp ${shader_text}
          gl/device.cpp gl/headless_context.cpp gl/objects.cpp
          panorama/panorama.cpp panorama/read_radiance.cpp
          passes/actor.cpp passes/actor_light.cpp passes/arrangement.cpp passes/basis_sum.cpp
          passes/camera_tables.cpp passes/cast.cpp passes/composition.cpp
          passes/cuts.cpp passes/depth_of_field.cpp passes/fragment_lists.cpp passes/real_layer.cpp
          passes/stand_ins.cpp passes/sun_shadows.cpp passes/tiles.cpp passes/virtual_layer.cpp
          real/look.cpp real/mover_blobs.cpp real/mover_matte.cpp real/mover_tracker.cpp real/outlines.cpp
          real/real_scene.cpp real/real_shadows.cpp real/receivers.cpp
          real/standing_movers.cpp real/surroundings.cpp real/video_memory.cpp
  PUBLIC gnomon_depth_maps gnomon_models PkgConfig::epoxy opencv_imgproc
  PRIVATE gnomon_pictures PkgConfig::openexr PkgConfig::stb spdlog::spdlog)
add_dependencies(gnomon_compositor gnomon_shaders)

find_package(glfw3 REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET GLOBAL imgui)

# gnomon-render without its flags.
gnomon_library(gnomon_render_app
  SOURCES app/director.cpp app/layer_files.cpp app/orbit.cpp app/read_scene_file.cpp app/recorder.cpp app/run.cpp
          app/scene_shapes.cpp app/service_feed.cpp app/sky_feed.cpp app/staged_scene.cpp app/write_scene_file.cpp
          window/debug_views.cpp window/guides.cpp window/keys.cpp window/miniature.cpp window/overlay.cpp
          window/pointer.cpp window/viewer_state.cpp window/viewer.cpp window/window.cpp
  PUBLIC gnomon_compositor
  PRIVATE gnomon_camera gnomon_client gnomon_messages gnomon_pictures glfw PkgConfig::imgui PkgConfig::openexr
          spdlog::spdlog yaml-cpp)

gnomon_program(gnomon-render SOURCES main.cpp app/source_feed.cpp
  PRIVATE gnomon_camera gnomon_cli_support gnomon_render_app gnomon_server spdlog::spdlog)
target_compile_options(gnomon-render PRIVATE -O0)  # Only flags are parsed here, and CLI11 is slow to optimise.
