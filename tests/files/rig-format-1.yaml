# Format 1 with every key that it has. Later releases must read this file as it is.
rangeline_rig: 1
image_width: 1280
image_height: 720
camera_name: front
camera_matrix:
  rows: 3
  cols: 3
  data: [950.000, 0, 640.5, 0, 951, 360.25, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.11, 0.06, 0.001, -0.002, 0.01]}
rectification_matrix: {rows: 3, cols: 3, data: [1, 0, 0, 0, 1, 0, 0, 0, 1]}
projection_matrix: {rows: 3, cols: 4, data: [900, 0, 640, 0, 0, 900, 360, 0, 0, 0, 1, 0]}

laser_plane:
  normal: [0, -1, 0]
  distance_m: 0.10  # measured with callipers
  covariance: [1.0e-06, 0, 0, 0, 2.0e-06, 0, 0, 0, 3.0e-06]
mounting: {x_m: 0.1, y_m: -0.2, height_m: 0.3, roll_deg: 1, pitch_deg: 12, yaw_deg: -3}

# Tuned in the corridor.
detection:
  laser: green
  detector: stripe
  shape: line
  peak: nearest
  lines: {fan: 64, degrees: 50, axis: [640, 0, 640, 400]}
  hue: [90, 150]
  saturation: [0.4, 1]
  lightness: [0.05, 0.95]
  width: [2, 20]
  sensitivity: 1.5
  smoothing: 2
  roi: [10, 20, 1200, 600]
  range: [0.2, 3]
  height: [0.02, 1.5]
  classic:
    hue: [100, 140]
    saturation: [0.7, 1]
    lightness: [0.2, 0.9]
camera:
  size: 1280x720
  fps: 60
  pixel_format: mjpeg
  controls:
    exposure_time_absolute: 40
    auto_exposure: Manual Mode
