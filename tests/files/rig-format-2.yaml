# A rig with every key that format 2 adds. Every later release must read this file as it is.
rangeline_rig: 2
image_width: 640
image_height: 480
camera_matrix: [600, 0, 320, 0, 600, 240, 0, 0, 1]
lasers:
  - name: left
    plane: {normal: [0.9231, 0, -0.3846], distance_m: -0.115, bow: 0.001}
    detection: {laser: red, range: [0.2, 0.4]}  # this laser's own settings
    strobe: gpio:0:17
    zero: {level: 0.3, slope: 0.01, by_line: [0.25, 0]}
  - name: right
    plane: {normal: [0.9231, 0, 0.3846], distance_m: 0.115}
    detection:
      laser: green
      lines: [[0, 10, 639, 10], [0, 20, 639, 20]]
    strobe: gpio:0:27
motion:
  turntable: {point_m: [0, 0.025, 0.3], axis: [0, -0.9063, -0.4226], step_deg: 3}
  pose_offset_s: -0.04
detection: {sensitivity: 2, coordinates: fixed, memory: 3}
measuring:
  tools:
    - {name: w, tool: "width:-20mm:20mm", laser: right}
