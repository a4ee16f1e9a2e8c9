add_executable(rangeline-live-bench live_bench.cpp)
add_executable(rangeline-soak soak.cpp)
target_link_libraries(rangeline-live-bench PRIVATE rangeline_fake_camera)
target_link_libraries(rangeline-soak PRIVATE rangeline_fake_camera)
