find_package(nlohmann_json REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(panorama_formats REQUIRED IMPORTED_TARGET GLOBAL OpenEXR stb)

gnomon_embed(blender_script gnomon::analysis::ScriptText blender_scene.py)

gnomon_library(gnomon_analysis
  SOURCES ${blender_script} blender_export.cpp
          commands.cpp drawing.cpp engines.cpp estimate_csv.cpp inspection_sheet.cpp light_ball.cpp
          light_plot.cpp panorama.cpp
  PUBLIC gnomon_cli_support gnomon_engines gnomon_pictures
  PRIVATE absl::strings gnomon_messages gnomon_pipeline nlohmann_json::nlohmann_json opencv_imgproc PkgConfig::panorama_formats
          spdlog::spdlog)
# Small files with large headers: as one translation unit they compile in a third of the time.
set_target_properties(gnomon_analysis PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
