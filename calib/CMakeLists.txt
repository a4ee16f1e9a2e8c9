rangeline_library(rangeline_calib
  FOLDERS .
  LINKS rangeline_io opencv::calib3d opencv::features2d tinyxml2::tinyxml2)
# Most of these files spend their time in Eigen's headers, which a batch reads only once.
set_target_properties(rangeline_calib PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
