# The option RANGELINE_FUZZ has already instrumented every library for libFuzzer.
rangeline_sources(sources targets)
add_executable(rangeline-fuzz ${sources} libfuzzer_main.cpp)
target_link_libraries(rangeline-fuzz PRIVATE rangeline_web)
target_compile_definitions(rangeline-fuzz PRIVATE RANGELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_options(rangeline-fuzz PRIVATE -fsanitize=fuzzer)
