# The kernels are compiled as one OpenCL program, made by joining these files in this order. Each
# file may use whatever the files before it define.
set(files
  model.h layout.h thresholds.h inlining.cl lanes.cl unaligned.cl vectors.cl pixels.cl batch.cl
  prefetch.cl gather.cl demosaic.cl colour.cl bresenham.cl

  transpose.cl condense.cl condense_wide.cl condense_rows_wide.cl search.cl search_wide.cl peaks.cl

  fixed_point.cl network.cl network_wide.cl network_narrow.cl input_scales.cl

  screen.cl screen_wide.cl screen_narrow.cl search_narrow.cl
  cell_lanes.cl ridge.cl seed_inputs.cl patch_wide.cl patch.cl slant.cl
  rings.cl seed_profile.cl seed_summary.cl describe.cl describe_wide.cl describe_narrow.cl

  link.cl track.cl dark_subtract.cl dark_reject.cl judge.cl reflection.cl decide.cl
  link_wide.cl track_sums_wide.cl track_wide.cl judge_wide.cl track_narrow.cl judge_narrow.cl

  hits.cl estimates.cl read_profile.cl profile.cl moments.cl
  mirrored.cl mirrored_float.cl mirrored_fixed.cl
  measure_line.cl locate.cl locate_wide.cl locate_narrow.cl

  neighbours.cl smooth.cl undistort.cl triangulate.cl choose.cl cross.cl spot.cl classic.cl inspect.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_source.inc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${embedded} -P embed.cmake
  DEPENDS ${files} embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Embedding the kernels"
  VERBATIM)
add_custom_target(rangeline_kernels DEPENDS ${embedded})
