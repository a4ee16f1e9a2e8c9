# libFuzzer needs Clang and instrumented code, so this program compiles the parsers for itself.
set(parsers
  core/base/*.cpp core/files/atomic_file.cpp core/files/input_file.cpp
  core/files/picture_headers.cpp core/files/rig_*.cpp core/files/yaml*.cpp
  core/ranging/line_text.cpp core/ranging/rig_check.cpp core/ranging/setting_table.cpp
  core/recording/frame_note.cpp core/recording/samples.cpp calib/files/*.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB sources CONFIGURE_DEPENDS ${parsers} targets/*.cpp libfuzzer_main.cpp)

add_executable(rangeline-fuzz ${sources})
target_link_libraries(rangeline-fuzz PRIVATE
  rangeline_options fmt::fmt yaml-cpp tinyxml2::tinyxml2 PkgConfig::libav)
target_compile_definitions(rangeline-fuzz PRIVATE
  RANGELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" _GLIBCXX_ASSERTIONS)
target_compile_options(rangeline-fuzz PRIVATE
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -O1 -gline-tables-only)
target_link_options(rangeline-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
