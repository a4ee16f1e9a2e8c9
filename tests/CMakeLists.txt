# rangeline_test(NAME FOLDERS ... LINKS ... [WITHIN SCRIPT]): one GoogleTest program, build/test-NAME.
function(rangeline_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINKS;WITHIN")
  rangeline_sources(sources ${arg_FOLDERS})
  if(NOT sources)
    return()
  endif()
  add_executable(test-${name} ${sources})
  target_link_libraries(test-${name} PRIVATE ${arg_LINKS} GTest::gmock GTest::gtest_main)
  target_compile_definitions(test-${name} PRIVATE
    RANGELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RANGELINE_BINARY_DIR="${PROJECT_BINARY_DIR}")
  # Optimising test bodies costs more build time than it saves in running them.
  target_compile_options(test-${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${arg_WITHIN} $<TARGET_FILE:test-${name}> --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endfunction()

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh)
rangeline_test(engine FOLDERS base image engine LINKS rangeline_sim)
# As on a small GPU.
add_test(NAME small-groups COMMAND test-engine --gtest_brief=1 --gtest_filter=Seeded/*Shapes*/1:LongLines/*Shapes*/0)
set_tests_properties(small-groups PROPERTIES ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=64)
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT RANGELINE_SANITIZE)
  # It finds the accesses out of bounds and the races that a real driver forgives. It is slow, so it
  # takes each format in both directions, and a case or two of the rest.
  set(cases Seeded/*Stripe*/? Seeded/*Stripe*/1? Seeded/*Stripe*/20 Seeded/*Stripe*/37
    Seeded/*Classic*/? Seeded/*Shapes*/3 Inspector.Renders*  *AnySize Triangulation.MeetsThePlane
    Detector.ClassicFindsAPointer Shapes.Agree*)
  list(JOIN cases : filter)
  add_test(NAME oclgrind COMMAND ${OCLGRIND} --data-races --check-api
    $<TARGET_FILE:test-engine> --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(oclgrind PROPERTIES TIMEOUT 900
    FAIL_REGULAR_EXPRESSION "Invalid (read|write)|data race|Unaligned|divergence|error detected|FATAL")
endif()
rangeline_test(sim FOLDERS sim LINKS rangeline_sim)

if(NOT RANGELINE_ENGINE_ONLY)
  rangeline_test(files FOLDERS files sources pipeline LINKS rangeline_io)
  add_library(rangeline_fake_camera STATIC support/fake_camera.cpp)
  target_link_libraries(rangeline_fake_camera PUBLIC rangeline_io)
  rangeline_test(live FOLDERS camera recording LINKS rangeline_fake_camera)
  rangeline_test(strobe FOLDERS strobe LINKS rangeline_fake_camera)
  rangeline_test(sinks FOLDERS sinks library gauge LINKS rangeline_io)
  rangeline_test(calib FOLDERS calib LINKS rangeline_calib)
  rangeline_library(rangeline_grading FOLDERS accuracy/grading LINKS rangeline_io)
  add_executable(rangeline-accuracy accuracy/main.cpp)
  target_link_libraries(rangeline-accuracy PRIVATE rangeline_grading)
  rangeline_test(accuracy FOLDERS accuracy/guard LINKS rangeline_grading)
  rangeline_test(ui FOLDERS ui LINKS rangeline_ui)
  add_dependencies(test-ui rangeline_app)
  rangeline_test(parsers FOLDERS fuzz/targets fuzz/seeded LINKS rangeline_calib)
  if(RANGELINE_FUZZ)
    add_subdirectory(fuzz)
  endif()
  rangeline_test(cli FOLDERS cli LINKS rangeline_io)
  add_subdirectory(ros)
  if(NOT RANGELINE_SANITIZE)
    add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/python)
    set_tests_properties(python PROPERTIES TIMEOUT 900
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;RANGELINE=$<TARGET_FILE:rangeline_app>")
  endif()
  add_executable(test-release-1.0.0 release-1.0.0/program.cpp)
  target_link_libraries(test-release-1.0.0 PRIVATE rangeline::rangeline rangeline_options)
  add_test(NAME release-1.0.0 COMMAND test-release-1.0.0
    ${CMAKE_CURRENT_SOURCE_DIR}/release-1.0.0 ${CMAKE_CURRENT_BINARY_DIR})
  if(NOT RANGELINE_SANITIZE) # A sanitized library does not load into an ordinary program.
    add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_install.sh
      ${PROJECT_BINARY_DIR})
  endif()

  # It needs the virtual machine of `./run test camera`.
  rangeline_test(vivid FOLDERS vivid LINKS rangeline_io)
  set_tests_properties(vivid PROPERTIES DISABLED ON)
  add_dependencies(test-vivid rangeline_app)

  add_subdirectory(bench/live)
endif()

if(TARGET opencv::imgproc AND TARGET rangeline_jpeg)
  rangeline_sources(bench_sources bench/engine)
  add_executable(rangeline-bench ${bench_sources})
  target_link_libraries(rangeline-bench PRIVATE rangeline_sim rangeline_jpeg opencv::imgproc opencv::core)
  # The baseline's loops get the compiler's best, as a user's would.
  set_source_files_properties(bench/engine/baseline.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
