rangeline_rig: 1
image_width: 160
image_height: 90
camera_name: camera
camera_matrix:
  rows: 3
  cols: 3
  data: [112.5, 0, 79.5, 0, 112.5, 44.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.09, 0.04, 0, 0, 0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
projection_matrix:
  rows: 3
  cols: 4
  data: [112.5, 0, 79.5, 0, 0, 112.5, 44.5, 0, 0, 0, 1, 0]
laser_plane:
  normal: [0, -1, 0]
  distance_m: 0.1
  covariance: [1.0e-06, 0, 0, 0, 2.0e-06, 0, 0, 0, 3.0e-06]
  range_error: 0.01
  width_error: 0.02
mounting:
  x_m: 0.1
  y_m: 0
  height_m: 0.25
  roll_deg: 0
  pitch_deg: 0
  yaw_deg: 0
detection:
  smoothing: 4
  range: [0.2, 3]
  height: [0.02, 1.5]
  drop: 0.05
camera:
  size: 160x90
  bit_depth: 12
  orientation: stored
  strobe: external
  exposure: auto
measuring:
  tools:
    - name: flat
      tool: flatness:40px:120px
      limit: ":0.05"
  average: 2
  zero:
    level: 0.75
    slope: 0
    by_line: []
