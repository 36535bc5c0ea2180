# Highway compiles a kernel file once for each instruction set, so each is a target of its own. Without fused
# multiply-adds, all sets round alike.
gnomon_library(gnomon_stereo_paths SOURCES path_kernel.cpp PRIVATE hwy::hwy opencv_core)
gnomon_library(gnomon_stereo_rows SOURCES row_kernels.cpp PRIVATE hwy::hwy)

gnomon_library(gnomon_stereo
  SOURCES eye_rows.cpp matcher.cpp refiner.cpp row_alignment.cpp semi_global_matcher.cpp
  PUBLIC gnomon_camera_types
  PRIVATE gnomon_stereo_paths gnomon_stereo_rows opencv_calib3d)

foreach(target gnomon_stereo gnomon_stereo_paths gnomon_stereo_rows)
  target_compile_options(${target} PRIVATE -O3 -ffp-contract=off -fno-trapping-math)
  target_compile_options(${target} PRIVATE -Wno-unknown-pragmas)  # clang-tidy does not know GCC's loop hints.
endforeach()
