// Converts RGB to hue, lightness and saturation (HLS), and tests the result against the user's
// colour gate. The stripe detector tests the light that a ridge adds, and the classic detector
// tests each pixel's own colour.

typedef struct {
  float hue_deg;
  float lightness;
  float saturation;
} Hls;

// Converts RGB in 8-bit levels by the usual formulae. Lightness and saturation are from 0 to 1. A
// colour whose chroma is below `min_chroma` levels gets a saturation of 0.
static Hls to_hls(float4 rgb, float min_chroma) {
  const float highest = max(rgb.x, max(rgb.y, rgb.z));
  const float lowest = min(rgb.x, min(rgb.y, rgb.z));
  const float chroma = highest - lowest;
  Hls hls = {0, (highest + lowest) * (1.0f / (2 * MAX_LEVEL)), 0};
  if (chroma <= 0) return hls;
  enum { SEXTANTS = 6, SEXTANT_DEG = 60 };
  const float sextant = highest == rgb.x   ? (rgb.y - rgb.z) / chroma
                        : highest == rgb.y ? (rgb.z - rgb.x) / chroma + 2
                                           : (rgb.x - rgb.y) / chroma + 4;
  hls.hue_deg = SEXTANT_DEG * (sextant < 0 ? sextant + SEXTANTS : sextant);
  if (chroma >= min_chroma)
    hls.saturation = min(chroma / (MAX_LEVEL - fabs(highest + lowest - MAX_LEVEL)), 1.0f);
  return hls;
}

// Returns how many degrees a hue lies above the start of the gate's window, from 0 to 360.
static float into_hue_window(ParamsPtr p, float hue_deg) {
  const float offset = hue_deg - p->gate.hue_start_deg;
  return offset < 0 ? offset + 360 : offset;
}

static int lightness_verdict(ParamsPtr p, Hls hls) {
  const bool fits =
      hls.lightness >= p->gate.lightness_min && hls.lightness <= p->gate.lightness_max;
  return fits ? VERDICT_CHOSEN : VERDICT_WRONG_LIGHTNESS;
}

// Returns VERDICT_CHOSEN if a colour passes the gate, and otherwise the first test that it fails.
static int gate_verdict(ParamsPtr p, Hls hls) {
  __constant struct Gate* gate = &p->gate;
  if (!gate->mono) {
    if (hls.saturation >= gate->hue_test_min_saturation &&
        into_hue_window(p, hls.hue_deg) > gate->hue_span_deg)
      return VERDICT_WRONG_HUE;
    if (hls.saturation < gate->saturation_min || hls.saturation > gate->saturation_max)
      return VERDICT_WRONG_SATURATION;
  }
  return lightness_verdict(p, hls);
}
