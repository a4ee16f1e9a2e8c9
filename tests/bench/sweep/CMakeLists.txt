add_executable(rangeline-sweep-bench sweep_bench.cpp)
target_link_libraries(rangeline-sweep-bench PRIVATE rangeline_input rangeline_startup)
# The work that it measures is all in the libraries.
target_compile_options(rangeline-sweep-bench PRIVATE -O0)
