# Builds the shared library and the manual page, and describes the installation and the .deb.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The shared library holds all of the engine, and what library.cpp needs from rangeline_input.
add_library(rangeline_shared SHARED library.cpp $<TARGET_OBJECTS:rangeline_engine>)
add_library(rangeline::rangeline ALIAS rangeline_shared)
target_link_libraries(rangeline_shared PRIVATE rangeline_input)
target_compile_features(rangeline_shared PUBLIC cxx_std_20)
target_include_directories(rangeline_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(rangeline_shared PRIVATE
  LINKER:--as-needed,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(rangeline_shared PROPERTIES
  OUTPUT_NAME rangeline
  EXPORT_NAME rangeline
  VERSION ${PROJECT_VERSION}
  # A minor release may add fields to the public structs, so the soname includes the minor version.
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

set(manual ${CMAKE_CURRENT_BINARY_DIR}/rangeline.1.gz)
add_custom_command(OUTPUT ${manual}
  COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:rangeline_app> -Dversion=${PROJECT_VERSION}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
  DEPENDS rangeline_app manual.cmake rangeline.1.in)

# This target builds everything that is installed.
add_custom_target(rangeline_product ALL DEPENDS rangeline_app rangeline_shared ${manual})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rangeline)
write_basic_package_version_file(rangeline-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS rangeline_app)
install(TARGETS rangeline_shared EXPORT rangeline-config)
install(EXPORT rangeline-config NAMESPACE rangeline:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rangeline-config-version.cmake
  DESTINATION ${package_folder})
install(DIRECTORY ../core/include/rangeline TYPE INCLUDE)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
if(RANGELINE_WINDOW)
  install(FILES rangeline.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES rangeline.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()
install(FILES ../assets/demo-rig.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/rangeline)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ../docs ../assets TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The rangeline project")
  string(CONCAT CPACK_PACKAGE_DESCRIPTION
    "Turns a webcam and a line laser into a rangefinder. Holds the program, with its\n"
    "web page and calibration, and the C++ library with its headers.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # These are loaded at run time, so dpkg-shlibdeps cannot find them in the binaries.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
  if(RANGELINE_WINDOW)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libgl1")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-inter)
    string(APPEND CPACK_PACKAGE_DESCRIPTION " The program also\nhas a window.")
  else()
    string(APPEND CPACK_PACKAGE_DESCRIPTION " This build has\nno window.")
  endif()
  include(CPack)
endif()
