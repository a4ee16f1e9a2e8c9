rangeline_library(rangeline_web
  FOLDERS .
  LINKS rangeline_model PkgConfig::httplib nlohmann_json::nlohmann_json)
