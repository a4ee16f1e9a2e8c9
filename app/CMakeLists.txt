rangeline_library(rangeline_model FOLDERS model LINKS rangeline_calib)

add_subdirectory(web)

rangeline_library(rangeline_cli FOLDERS cli LINKS rangeline_web CLI11::CLI11)
target_compile_definitions(rangeline_cli PRIVATE RANGELINE_WINDOW=$<BOOL:${RANGELINE_WINDOW}>)

if(RANGELINE_WINDOW)
  rangeline_library(rangeline_ui
    FOLDERS ui
    LINKS rangeline_model PkgConfig::imgui glfw OpenGL::GL)
  # This declares the functions of OpenGL 3, which the system's library exports.
  target_compile_definitions(rangeline_ui PRIVATE GL_GLEXT_PROTOTYPES)
  target_link_libraries(rangeline_cli PUBLIC rangeline_ui)
endif()

add_executable(rangeline_app main.cpp)
set_target_properties(rangeline_app PROPERTIES OUTPUT_NAME rangeline)
target_link_libraries(rangeline_app PRIVATE rangeline_cli rangeline_startup)
