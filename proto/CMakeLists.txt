find_package(Protobuf REQUIRED GLOBAL)
find_package(gRPC CONFIG REQUIRED GLOBAL)

# Compiles the .proto files at PATHS under ROOT into a library. Its headers count as a system's, since
# generated code is not held to our warnings.
function(gnomon_proto_library name)
  cmake_parse_arguments(ARG "GRPC" "ROOT" "PATHS" ${ARGN})
  set(out ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${out})
  if(ARG_GRPC)
    set(suffix .grpc.pb)
    set(generator --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  else()
    set(suffix .pb)
    set(generator --cpp_out=${out})
  endif()
  list(TRANSFORM ARG_PATHS REPLACE "(.+)" "${ARG_ROOT}/\\1.proto" OUTPUT_VARIABLE inputs)
  list(TRANSFORM ARG_PATHS REPLACE "(.+)" "${out}/\\1${suffix}.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM ARG_PATHS REPLACE "(.+)" "${out}/\\1${suffix}.h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers}
    COMMAND protobuf::protoc -I ${ARG_ROOT} -I ${PROJECT_SOURCE_DIR}/proto ${generator} ${inputs}
    DEPENDS ${inputs})
  add_custom_target(${name}_sources DEPENDS ${sources} ${headers})
  add_dependencies(gnomon_generated ${name}_sources)

  add_library(${name} STATIC ${sources})
  add_dependencies(${name} ${name}_sources)
  # Without a unity file, clang-tidy leaves it alone.
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${name} PRIVATE -O1)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${out}> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf)
endfunction()

gnomon_proto_library(gnomon_proto ROOT ${CMAKE_CURRENT_SOURCE_DIR}
  PATHS gnomon/v1/estimate gnomon/v1/frame gnomon/v1/service)

gnomon_proto_library(gnomon_proto_grpc GRPC ROOT ${CMAKE_CURRENT_SOURCE_DIR} PATHS gnomon/v1/service)
target_link_libraries(gnomon_proto_grpc PUBLIC gnomon_proto gRPC::grpc++)

# gRPC serves the health calls itself, but reflection describes only what is linked in.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)
gnomon_proto_library(gnomon_proto_health ROOT ${GRPC_PROTO_DIR} PATHS grpc/health/v1/health)

# The same API as the Python package gnomon.v1.
set(python_folder ${PROJECT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${python_folder})
set(contract gnomon/v1/estimate.proto gnomon/v1/frame.proto gnomon/v1/service.proto)
add_custom_command(OUTPUT ${python_folder}/gnomon/v1/service_pb2_grpc.py
  COMMAND protobuf::protoc -I . --python_out=${python_folder} ${contract}
  COMMAND protobuf::protoc -I . --grpc_out=${python_folder}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_python_plugin> gnomon/v1/service.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${contract})
add_custom_target(gnomon_python ALL DEPENDS ${python_folder}/gnomon/v1/service_pb2_grpc.py)
