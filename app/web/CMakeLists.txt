rangeline_library(rangeline_web
  FOLDERS .
  LINKS rangeline_model PkgConfig::httplib nlohmann_json::nlohmann_json)

# The page's files become a source of their own, so that a changed script recompiles nothing else.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  page/*.html page/*.css page/*.js page/*.svg page/*.png)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=${embedded} -P embed.cmake
  DEPENDS ${page_files} embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Embedding the web page"
  VERBATIM)
target_sources(rangeline_web PRIVATE ${embedded})
set_source_files_properties(${embedded} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
