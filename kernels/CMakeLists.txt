# The kernels are one OpenCL program. Each file may use what the files before it define.
set(files model.h layout.h thresholds.h lanes.cl pixels.cl hints.cl gather.cl demosaic.cl colour.cl trace.cl
  condense.cl condense_wide.cl search.cl peaks.cl network.cl screen.cl ridge.cl rows.cl slant.cl
  rings.cl describe.cl track.cl dark.cl judge.cl reflection.cl belief.cl wide.cl narrow.cl
  hits.cl profile.cl mirrored.cl locate.cl settle.cl undistort.cl triangulate.cl choose.cl cross.cl
  spot.cl classic.cl inspect.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_source.inc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${embedded} -P embed.cmake
  DEPENDS ${files} embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Embedding the kernels"
  VERBATIM)
add_custom_target(rangeline_kernels DEPENDS ${embedded})
