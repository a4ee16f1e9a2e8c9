add_library(rangeline_test_main STATIC support/test_main.cpp)
target_link_libraries(rangeline_test_main PUBLIC rangeline_startup GTest::gmock)

# rangeline_test(NAME FOLDERS ... [EXCEPT FOLDER] LINKS ... [WITHIN SCRIPT])
# Builds the sources in the folders as the GoogleTest program build/test-NAME, and registers it with
# ctest. With WITHIN, ctest starts the program through that script.
function(rangeline_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "FOLDERS;LINKS;WITHIN")
  rangeline_sources(sources ${arg_FOLDERS} EXCEPT ${arg_EXCEPT})
  if(NOT sources)
    return()
  endif()
  add_executable(test-${name} ${sources})
  target_link_libraries(test-${name} PRIVATE ${arg_LINKS} rangeline_test_main)
  target_compile_definitions(test-${name} PRIVATE
    RANGELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RANGELINE_BINARY_DIR="${PROJECT_BINARY_DIR}")
  # Optimising test bodies costs more build time than it saves in running them.
  target_compile_options(test-${name} PRIVATE -O0)
  # The linker keeps the first copy of a template's code. With the libraries first, they use their
  # optimised copies of Eigen's functions, and not the test's.
  set(first_libraries ${arg_LINKS} rangeline_sim rangeline_engine)
  if(TARGET rangeline_sweep AND NOT arg_LINKS STREQUAL rangeline_sim)
    list(APPEND first_libraries rangeline_sweep)
  endif()
  list(REMOVE_DUPLICATES first_libraries)
  list(TRANSFORM first_libraries REPLACE ".+" "$<TARGET_FILE:\\0>")
  list(JOIN first_libraries , first_libraries)
  target_link_options(test-${name} PRIVATE
    "LINKER:--whole-archive,${first_libraries},--no-whole-archive")
  add_test(NAME ${name} COMMAND ${arg_WITHIN} $<TARGET_FILE:test-${name}> --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endfunction()

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh)
rangeline_test(engine FOLDERS base image engine LINKS rangeline_sim)
# This test fills PoCL's kernel cache. It starts first, beside the test oclgrind, which does not use
# PoCL, so that no other test compiles the same kernels at the same time.
set_tests_properties(engine PROPERTIES COST 300)
# Runs the GPU's kernels with work-groups of at most 64 items, as a small GPU would.
add_test(NAME small-groups COMMAND test-engine --gtest_brief=1 --gtest_filter=Seeded/*Shapes*/1:LongLines/*Shapes*/0)
set_tests_properties(small-groups PROPERTIES ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=64)
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT RANGELINE_SANITIZE)
  # Oclgrind finds out-of-bounds accesses and data races that real drivers let pass. It is slow, so
  # the usual tests give it only a few cases in each shape of the kernels. `./run test oclgrind` adds
  # each pixel format along columns and along rows, and some of the other tests.
  function(oclgrind_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "CASES;CONFIGURATIONS")
    list(JOIN arg_CASES : filter)
    add_test(NAME ${name} CONFIGURATIONS ${arg_CONFIGURATIONS} COMMAND ${OCLGRIND} --data-races
      --check-api $<TARGET_FILE:test-engine> --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900
      FAIL_REGULAR_EXPRESSION "Invalid (read|write)|data race|Unaligned|divergence|error detected|FATAL")
  endfunction()
  oclgrind_test(oclgrind CASES Seeded/*Stripe*/0 Seeded/*Stripe*/11 Seeded/*Stripe*/37
    Seeded/*Classic*/0 Seeded/*Shapes*/3)
  set_tests_properties(oclgrind PROPERTIES COST 200)
  oclgrind_test(oclgrind-slow CONFIGURATIONS slow CASES Seeded/*Stripe*/? Seeded/*Stripe*/1?
    Seeded/*Stripe*/20 Seeded/*Classic*/? Inspector.Renders* Detector.ClassicFindsAPointer
    Shapes.AgreeOnA* *AnySize Triangulation.MeetsThePlane Shapes.AgreeOnTwoLasers*)
endif()
rangeline_test(sim FOLDERS sim LINKS rangeline_sim)

if(NOT RANGELINE_ENGINE_ONLY)
  rangeline_test(files FOLDERS files sources pipeline LINKS rangeline_io)
  add_library(rangeline_fake_camera STATIC support/fake_camera.cpp)
  target_link_libraries(rangeline_fake_camera PUBLIC rangeline_io)
  rangeline_test(live FOLDERS camera recording LINKS rangeline_fake_camera)
  rangeline_test(strobe FOLDERS strobe LINKS rangeline_fake_camera)
  rangeline_test(sinks FOLDERS sinks library gauge LINKS rangeline_io)
  rangeline_test(sweep FOLDERS sweep LINKS rangeline_input)
  add_library(rangeline_analytic_belt STATIC support/analytic_belt.cpp)
  target_link_libraries(rangeline_analytic_belt PUBLIC rangeline_sweep)
  rangeline_test(belt FOLDERS belt surface LINKS rangeline_analytic_belt rangeline_input)
  rangeline_test(calib FOLDERS calib LINKS rangeline_calib)
  rangeline_library(rangeline_grading FOLDERS accuracy/grading LINKS rangeline_io)
  add_executable(rangeline-accuracy accuracy/main.cpp)
  target_link_libraries(rangeline-accuracy PRIVATE rangeline_grading rangeline_startup)
  rangeline_test(accuracy FOLDERS accuracy/regression LINKS rangeline_grading)
  if(RANGELINE_WINDOW)
    rangeline_test(ui FOLDERS ui LINKS rangeline_ui rangeline_fake_camera)
  else()
    rangeline_test(ui FOLDERS ui EXCEPT ui/window LINKS rangeline_model rangeline_fake_camera)
    add_test(NAME no-window COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_no_window.sh
      $<TARGET_FILE:rangeline_app>)
  endif()
  add_dependencies(test-ui rangeline_app)
  rangeline_test(web FOLDERS web LINKS rangeline_web rangeline_fake_camera)
  rangeline_test(parsers FOLDERS fuzz/targets fuzz/seeded LINKS rangeline_web rangeline_calib)
  if(RANGELINE_FUZZ)
    add_subdirectory(fuzz)
  endif()
  rangeline_test(cli FOLDERS cli LINKS rangeline_io)
  target_link_libraries(test-cli PRIVATE
    PkgConfig::httplib nlohmann_json::nlohmann_json $<LINK_ONLY:rangeline_cli>)
  # This test takes long, so it starts early, and no core waits for it at the end.
  set_tests_properties(cli PROPERTIES COST 100)
  add_subdirectory(ros)
  target_link_libraries(rangeline-ros-bench PRIVATE rangeline_startup)
  if(NOT RANGELINE_SANITIZE)
    # The window's tests also compare its scans with those of the Python module.
    target_compile_definitions(test-ui PRIVATE RANGELINE_PYTHON="${Python_EXECUTABLE}")
    add_dependencies(test-ui rangeline_python)
    add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/python)
    set_tests_properties(python PROPERTIES TIMEOUT 900
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;RANGELINE=$<TARGET_FILE:rangeline_app>")
  endif()

  # Selenium comes from the distribution, so this needs the distribution's Python.
  find_program(CHROMEDRIVER chromedriver)
  if(CHROMEDRIVER)
    add_test(NAME browser
      COMMAND /usr/bin/python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/browser)
    set_tests_properties(browser PROPERTIES TIMEOUT 900 COST 100
      ENVIRONMENT RANGELINE=$<TARGET_FILE:rangeline_app>)
  endif()

  # Programs and files from earlier releases must keep working with the shared library.
  foreach(release 1.0.0 1.0.0-strobe)
    add_executable(test-release-${release} release-${release}/program.cpp)
    target_link_libraries(test-release-${release} PRIVATE rangeline::rangeline rangeline_options)
    add_test(NAME release-${release} COMMAND test-release-${release}
      ${CMAKE_CURRENT_SOURCE_DIR}/release-${release} ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()

  # The library must work in a program that does not call set_pocl_environment().
  add_executable(library-user package/library_user.cpp)
  target_link_libraries(library-user PRIVATE rangeline::rangeline rangeline_options)
  add_test(NAME environment COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_environment.sh
    $<TARGET_FILE:library-user> $<TARGET_FILE:rangeline_shared> $<TARGET_FILE:rangeline_python>)
  if(NOT RANGELINE_SANITIZE) # A sanitized library does not load into an ordinary program.
    add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_install.sh
      ${PROJECT_BINARY_DIR})
  endif()

  # These tests need the virtual machine that `./run test camera` starts, so ctest skips them.
  rangeline_test(vivid FOLDERS vivid LINKS rangeline_io)
  set_tests_properties(vivid PROPERTIES DISABLED ON)
  add_dependencies(test-vivid rangeline_app)

  add_subdirectory(bench/belt)
  add_subdirectory(bench/sweep)
  add_subdirectory(bench/live)
  target_link_libraries(rangeline-live-bench PRIVATE rangeline_startup)
  target_link_libraries(rangeline-soak PRIVATE rangeline_startup)
endif()

if(TARGET opencv::imgproc AND TARGET rangeline_jpeg)
  rangeline_sources(bench_sources bench/engine)
  add_executable(rangeline-bench ${bench_sources})
  target_link_libraries(rangeline-bench PRIVATE
    rangeline_sim rangeline_jpeg rangeline_startup opencv::imgproc opencv::core)
  # For a fair comparison, the baseline is optimised as far as a user would optimise it.
  set_source_files_properties(bench/engine/baseline.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
