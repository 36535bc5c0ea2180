# The three kinds of target in the project. Each takes SOURCES, and PUBLIC and PRIVATE libraries.

function(gnomon_configure_target name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  target_sources(${name} PRIVATE ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion -Werror -fno-math-errno)
endfunction()

function(gnomon_library name)
  add_library(${name} STATIC)
  gnomon_configure_target(${name} ${ARGN})
endfunction()

function(gnomon_program name)
  add_executable(${name})
  gnomon_configure_target(${name} ${ARGN})
  # Every shared library that is loaded costs start-up time.
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  if(GNOMON_SANITIZER_AID)  # A target of tests/sanitizers, whose functions stand in for those of libraries.
    target_link_libraries(${name} PRIVATE ${GNOMON_SANITIZER_AID})
    set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)
  endif()
endfunction()

function(gnomon_test name)
  gnomon_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main GTest::gmock rapidcheck)
  target_compile_options(${name} PRIVATE -O1)  # Compiles in half the time.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# Sets `variable` to a source file that defines `std::string_view FUNCTION(std::string_view name)`. That gives
# the text of each of the further arguments by its file name, and nothing for any other.
function(gnomon_embed variable function)
  string(REGEX MATCH "^(.*)::([^:]*)$" unused ${function})
  set(text "#include <string_view>\nnamespace ${CMAKE_MATCH_1} {\n// NOLINTNEXTLINE(readability-function-size)\n")
  string(APPEND text "std::string_view ${CMAKE_MATCH_2}(std::string_view name) {\n")
  foreach(path ${ARGN})
    get_filename_component(name ${path} NAME)
    file(READ ${path} content)
    string(APPEND text "  if (name == \"${name}\") return R\"embedded(${content})embedded\";\n")
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${variable}.cpp)
  file(WRITE ${output}.new "${text}  return {};\n}\n}\n")
  file(COPY_FILE ${output}.new ${output} ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

# Depends on every generated source and header, which clang-tidy needs without the rest of the build.
add_custom_target(gnomon_generated)
