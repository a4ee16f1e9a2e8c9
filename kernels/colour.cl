// Hue, lightness and saturation, and the gate on them.

typedef struct {
  float hue_deg;
  float lightness;
  float saturation;
} Hls;

// From 8-bit levels. A colour with less than `least_chroma` has no saturation.
static Hls to_hls(float4 rgb, float least_chroma) {
  const float most = max(rgb.x, max(rgb.y, rgb.z));
  const float least = min(rgb.x, min(rgb.y, rgb.z));
  const float chroma = most - least;
  Hls hls = {0, (most + least) * (1.0f / 510), 0};
  if (chroma <= 0) return hls;
  const float sextant = most == rgb.x   ? (rgb.y - rgb.z) / chroma
                        : most == rgb.y ? (rgb.z - rgb.x) / chroma + 2
                                        : (rgb.x - rgb.y) / chroma + 4;
  hls.hue_deg = 60 * (sextant < 0 ? sextant + 6 : sextant);
  if (chroma >= least_chroma) hls.saturation = min(chroma / (255 - fabs(most + least - 255)), 1.0f);
  return hls;
}

// Degrees from the start of the hue window, upwards.
static float into_hue_window(Setup p, float hue_deg) {
  const float offset = hue_deg - p->gate.hue_start_deg;
  return offset < 0 ? offset + 360 : offset;
}

static int lightness_verdict(Setup p, Hls hls) {
  const bool fits =
      hls.lightness >= p->gate.lightness_min && hls.lightness <= p->gate.lightness_max;
  return fits ? VERDICT_CHOSEN : VERDICT_WRONG_LIGHTNESS;
}

static int gate_verdict(Setup p, Hls hls) {
  __constant struct Gate* gate = &p->gate;
  if (!gate->mono) {
    if (hls.saturation >= gate->palest_hue && into_hue_window(p, hls.hue_deg) > gate->hue_span_deg)
      return VERDICT_WRONG_HUE;
    if (hls.saturation < gate->saturation_min || hls.saturation > gate->saturation_max)
      return VERDICT_WRONG_SATURATION;
  }
  return lightness_verdict(p, hls);
}
