# Finds the libraries that the build needs. A check that fails adds its Debian package to
# missing_packages, so that one message at the end can name them all.
set(missing_packages "")

# need_package(DEBIAN_PACKAGE NAME ARGUMENT...) calls find_package(NAME ARGUMENT...).
macro(need_package debian name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${debian})
  endif()
endmacro()

# need_modules(TARGET MODULE=DEBIAN_PACKAGE...) finds pkg-config modules, as PkgConfig::TARGET.
macro(need_modules target)
  set(modules "")
  foreach(pair ${ARGN})
    string(REGEX MATCH "(.*)=(.*)" pair ${pair})
    list(APPEND modules ${CMAKE_MATCH_1})
    execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --exists ${CMAKE_MATCH_1} RESULT_VARIABLE absent)
    if(absent)
      list(APPEND missing_packages ${CMAKE_MATCH_2})
    endif()
  endforeach()
  pkg_check_modules(${target} QUIET IMPORTED_TARGET ${modules})
endmacro()

# Debian ships OpenCV's CMake files only with libopencv-dev, which pulls in every module and
# several hundred megabytes with them. Each module is found by itself instead.
macro(find_opencv module required)
  find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4)
  find_library(OPENCV_${module}_LIBRARY opencv_${module})
  if(OPENCV_INCLUDE_DIR AND OPENCV_${module}_LIBRARY)
    add_library(opencv::${module} UNKNOWN IMPORTED)
    set_target_properties(opencv::${module} PROPERTIES
      IMPORTED_LOCATION ${OPENCV_${module}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${OPENCV_INCLUDE_DIR})
  elseif(${required})
    list(APPEND missing_packages libopencv-${module}-dev)
  endif()
endmacro()

# Ubuntu 22.04's Cyclone DDS has no pkg-config file. So the library is found by itself, and its
# version is read from its header.
macro(find_cyclone_dds)
  find_path(DDS_INCLUDE_DIR dds/version.h)
  find_library(DDS_LIBRARY ddsc)
  if(DDS_INCLUDE_DIR AND DDS_LIBRARY)
    add_library(dds::ddsc UNKNOWN IMPORTED)
    set_target_properties(dds::ddsc PROPERTIES
      IMPORTED_LOCATION ${DDS_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${DDS_INCLUDE_DIR})
    file(STRINGS ${DDS_INCLUDE_DIR}/dds/version.h dds_VERSION REGEX "#define DDS_VERSION \"")
    string(REGEX MATCH "[0-9.]+" dds_VERSION "${dds_VERSION}")
  else()
    list(APPEND missing_packages cyclonedds-dev)
  endif()
endmacro()

find_package(Threads REQUIRED)
need_package(ocl-icd-opencl-dev OpenCL)
need_package(libeigen3-dev Eigen3 NO_MODULE)
# The version is compared here, because find_package(Eigen3 3.4) would refuse Eigen 5.
if(Eigen3_VERSION VERSION_LESS 3.4)
  list(APPEND missing_packages libeigen3-dev)
endif()
find_file(OPENCL_HPP CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT OPENCL_HPP)
  list(APPEND missing_packages opencl-clhpp-headers)
endif()

if(RANGELINE_ENGINE_ONLY)
  find_opencv(core OFF)
  find_opencv(imgproc OFF)
  find_package(JPEG QUIET)
else()
  find_opencv(core ON)
  find_opencv(imgproc ON)
  need_package(libjpeg-dev JPEG)
  need_package(pkg-config PkgConfig)
  need_package(libfmt-dev fmt)
  need_package(libyaml-cpp-dev yaml-cpp)
  need_package(libnanoflann-dev nanoflann)
  need_modules(libav libavformat=libavformat-dev libavcodec=libavcodec-dev libavutil=libavutil-dev
    libswscale=libswscale-dev)
  need_modules(formats icu-uc=libicu-dev exiv2=libexiv2-dev
    libmagic=libmagic-dev libtiff-4=libtiff-dev zlib=zlib1g-dev)
  find_library(CSV_LIBRARY csv)
  if(NOT CSV_LIBRARY)
    list(APPEND missing_packages libcsv-dev)
  endif()
endif()

if(program_wanted)
  find_opencv(features2d ON)
  find_opencv(calib3d ON)
  need_package(libcli11-dev CLI11)
  need_modules(tinyxml2 tinyxml2=libtinyxml2-dev)  # Ubuntu 22.04 has no CMake files for it.
  need_modules(modbus libmodbus=libmodbus-dev)
  need_modules(httplib cpp-httplib=libcpp-httplib-dev)
  need_package(nlohmann-json3-dev nlohmann_json)
  find_cyclone_dds()
  if(RANGELINE_WINDOW)
    need_package(libglfw3-dev glfw3)
    need_package(libgl-dev OpenGL)
    need_modules(imgui imgui=libimgui-dev stb=libstb-dev)
  endif()
endif()

if(SKBUILD OR (RANGELINE_TESTS AND program_wanted))
  if(NOT SKBUILD)
    # The tests use the system's Python, because NumPy is installed for that one.
    find_program(Python_EXECUTABLE python3 PATHS /usr/bin NO_DEFAULT_PATH)
  endif()
  need_package(python3-dev Python 3.9 COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    need_package(pybind11-dev pybind11 CONFIG)
  endif()
endif()
if(RANGELINE_TESTS)
  need_package(libgtest-dev GTest)
endif()

if(missing_packages)
  list(REMOVE_DUPLICATES missing_packages)
  list(JOIN missing_packages " " missing_packages)
  set(way_out "")
  if(missing_packages MATCHES "lib(glfw3|gl|imgui|stb)-dev")
    set(way_out "With -DRANGELINE_WINDOW=OFF, it needs no GLFW, OpenGL, Dear ImGui or stb.\n")
  endif()
  message(FATAL_ERROR "rangeline needs system packages that are missing. On Debian and Ubuntu:\n"
    "  sudo apt-get install ${missing_packages}\n" "${way_out}")
endif()
