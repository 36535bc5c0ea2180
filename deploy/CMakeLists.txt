# What `cmake --install` and the Debian package hold.

include(CMakePackageConfigHelpers)

set(programs gnomon gnomond gnomon-render)
install(TARGETS ${programs} RUNTIME DESTINATION bin)

set(pages "")
foreach(program ${programs})
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
  add_custom_command(OUTPUT ${page}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man/make-page $<TARGET_FILE:${program}>
            $<IF:$<STREQUAL:${program},gnomon>,--help-all,--help> ${page}
    DEPENDS ${program} man/make-page man/${program}.roff man/common.roff)
  list(APPEND pages ${page})
endforeach()
add_custom_target(gnomon_man_pages ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION share/man/man1)

install(FILES systemd/gnomond@.service DESTINATION lib/systemd/system)
install(FILES udev/70-gnomon.rules DESTINATION lib/udev/rules.d)
install(FILES gnomond.yaml DESTINATION share/gnomon)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/gnomon OPTIONAL)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/gnomon
        PATTERN node_modules EXCLUDE PATTERN __pycache__ EXCLUDE)

# The API: as .proto files, for C++ and for Python.
install(DIRECTORY ../proto/gnomon ${PROJECT_BINARY_DIR}/proto/include/gnomon DESTINATION include
        FILES_MATCHING PATTERN *.proto PATTERN *.h)
install(FILES ../service/client/connection.h ../service/client/endpoint.h ../service/client/subscriber.h
        DESTINATION include/gnomon/service/client)
foreach(library client proto proto_grpc)
  set_target_properties(gnomon_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS gnomon_${library} EXPORT GnomonTargets ARCHIVE DESTINATION lib/gnomon)
endforeach()
install(EXPORT GnomonTargets NAMESPACE Gnomon:: DESTINATION lib/cmake/Gnomon)
write_basic_package_version_file(GnomonConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES GnomonConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/GnomonConfigVersion.cmake
        DESTINATION lib/cmake/Gnomon)
install(DIRECTORY ${PROJECT_BINARY_DIR}/python/gnomon DESTINATION lib/python3/dist-packages
        PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME gnomon)
set(CPACK_PACKAGE_CONTACT "The Gnomon project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A daemon that measures daylight through an outdoor camera and streams it over
gRPC, a renderer that puts virtual objects into the video, a command line, and
the client library.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# OpenGL is loaded at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "ca-certificates, libegl1, libegl-mesa0, libgl1, libgl1-mesa-dri, libopengl0, passwd, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc, python3-grpcio, python3-protobuf")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst
    ${CMAKE_CURRENT_SOURCE_DIR}/debian/postrm
    ${CMAKE_CURRENT_SOURCE_DIR}/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
