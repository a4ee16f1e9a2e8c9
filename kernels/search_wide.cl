// The search for a CPU, which turns a tile's cells into each band's peaks and statistics. It walks
// along the tile once, with a lane for each strip.
#if WIDE

// The pair sums are kept in a window that moves along the tile and fits into the L1 cache. A band
// can be searched once the HALO_BANDS after it are in the window. When the window is full, the
// bands that are still needed are moved to its start.
enum {
  HALO_BANDS = HALO_STEPS / BAND_STEPS,
  KEPT_BANDS = 2 * HALO_BANDS,
  WINDOW_BANDS = 12,
  WINDOW_STEPS = WINDOW_BANDS * BAND_STEPS,
  PREFETCH_STEPS = 2 * BAND_STEPS,  // Another core may have written the cells.
};

// The scales lie one after another, each half as long as the one before.
typedef struct {
  StripShorts light[2 * WINDOW_STEPS];
  StripShorts tint[2 * WINDOW_STEPS];
} PairWindow;

// Returns the index in the window of the first pair that the band in this `slot` adds at a scale. A
// pair is added with its second sample, so this is the pair that starts in the band before.
INLINE int window_index(int scale, int slot) {
  return 2 * WINDOW_STEPS - (2 * WINDOW_STEPS >> scale) + slot * (BAND_STEPS >> scale);
}

// Adds a band's pair sums at all scales to a `slot` of the window, which must not be its first.
// `last` holds the cell before the band, and gets the band's last cell. Beyond the searched steps,
// the first or the last cell repeats.
INLINE void add_band(ParamsPtr p, __global const uint* strip_cells, int band, int slot,
                     LightAndTint* last, PairWindow* window) {
  StripShorts* light = window->light + window_index(0, slot);
  StripShorts* tint = window->tint + window_index(0, slot);
  const int first_step = p->first_step + band * BAND_STEPS;
  const int steps = band < 0 ? 0 : min(max(p->end_step - first_step, 0), (int)BAND_STEPS);
#pragma nounroll
  for (int i = 0; i < steps; ++i) {
    __global const uint* cells = strip_cells + (first_step + i) * TILE_STRIPS;
    PREFETCH_FOR_READ((size_t)cells + PREFETCH_STEPS * TILE_STRIPS * sizeof *cells);
    const LightAndTint next = light_and_tint_of(p, cells);
    light[i] = last->light + next.light;
    tint[i] = last->tint + next.tint;
    *last = next;
  }
#pragma nounroll
  for (int i = steps; i < BAND_STEPS; ++i) {
    light[i] = last->light + last->light;
    tint[i] = last->tint + last->tint;
  }
#pragma unroll
  for (int scale = 1; scale < SCALES; ++scale) {
    const int finer = window_index(scale - 1, slot) - 1;
#pragma unroll
    for (int i = 0; i < BAND_STEPS >> scale; ++i) {
      window->light[window_index(scale, slot) + i] = coarser_pair(window->light + finer, i);
      window->tint[window_index(scale, slot) + i] = coarser_pair(window->tint + finer, i);
    }
  }
}

// Moves the last KEPT_BANDS of a full window to its start.
INLINE void move_window(PairWindow* window) {
#pragma nounroll
  for (int scale = 0; scale < SCALES; ++scale) {
    const int from = window_index(scale, WINDOW_BANDS - KEPT_BANDS);
#pragma nounroll
    for (int i = 0; i < KEPT_BANDS * BAND_STEPS >> scale; ++i) {
      window->light[window_index(scale, 0) + i] = window->light[from + i];
      window->tint[window_index(scale, 0) + i] = window->tint[from + i];
    }
  }
}

// Stores the peaks and the statistics of the band in a `slot` of the window.
OUTLINED void search_band(ParamsPtr p, const PairWindow* window, int slot, int strip, int band,
                          __global short* bands, __global short* responses) {
#define FIRST_PAIR(scale) (window_index(scale, slot) + 1)
  store_band_statistics(p, window->light, window->tint, FIRST_PAIR(0), strip, band, bands);
#pragma unroll
  for (int scale = 0; scale < SCALES; scale += 2) {
#define PEAK(scale) \
  band_peak(window->light, window->tint, FIRST_PAIR(scale), scale, white_shift_of(p))
    store_searched(max_shorts(PEAK(scale), PEAK(scale + 1)),
                   bands + band_index(p, scale / 2, band, strip));
#undef PEAK
  }
#pragma nounroll
  for (int scale = 0; responses && scale < SCALES; ++scale)
    store_responses(p, window->light, window->tint, FIRST_PAIR(scale), scale, strip, band,
                    responses);
#undef FIRST_PAIR
}

// Searches the tile that starts at `strip`.
OUTLINED void search_tile(ParamsPtr p, int strip, __global const uint* cells, __global short* bands,
                          __global short* responses) {
  __global const uint* strip_cells = cells + cell_index(p, strip, 0);
  LightAndTint last = light_and_tint_of(p, strip_cells + p->first_step * TILE_STRIPS);
  PairWindow window;
  // The first band of the halo starts from these pairs.
  for (int scale = 0; scale < SCALES; ++scale) {
    window.light[window_index(scale, 1) - 1] = last.light + last.light;
    window.tint[window_index(scale, 1) - 1] = last.tint + last.tint;
  }
  int slot = 1;
#pragma nounroll
  for (int band = -HALO_BANDS; band < p->bands + HALO_BANDS; ++band, ++slot) {
    if (slot == WINDOW_BANDS) {
      move_window(&window);
      slot = KEPT_BANDS;
    }
    add_band(p, strip_cells, band, slot, &last, &window);
    if (band >= HALO_BANDS)
      search_band(p, &window, slot - HALO_BANDS, strip, band - HALO_BANDS, bands, responses);
  }
}

#endif
