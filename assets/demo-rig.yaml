# The rig of the simulated demo scene: a 720p webcam 22 cm above the floor, and a level line laser
# 10 cm above the camera. It shows the form of a rig; make your own with `rangeline calibrate`.
rangeline_rig: 1
image_width: 1280
image_height: 720
camera_matrix: {rows: 3, cols: 3, data: [900, 0, 639.5, 0, 900, 359.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.09, 0.04, 0, 0, 0]}
laser_plane: # normal · p = distance_m, with x to the right, y down and z forward
  normal: [0, -1, 0]
  distance_m: 0.1
mounting:
  height_m: 0.22
