rangeline_library(rangeline_calib
  FOLDERS .
  LINKS rangeline_io opencv::calib3d opencv::features2d PkgConfig::tinyxml2)
