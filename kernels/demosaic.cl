// Turns a raw Bayer mosaic of 8 to 16 bits into three 8-bit planes of red, green and blue. It
// interpolates bilinearly, which is symmetric and so does not move a stripe's centre.
//
// BLOCK is 16, the number of pixels in one vector. In the BayerLayout, `pitch` is the bytes per
// sample, and `red_corner` is red's place in each 2 by 2 cell, with x in bit 0 and y in bit 1.

// Maps an index beyond the frame's edge to the nearest index inside that has the same colour.
static int reflect_index(int at, int extent) {
  return at < 0 ? 1 : at < extent ? at : extent - 2 + (at - extent) % 2;
}

// Loads BLOCK samples of a row from `x` rightwards, some of which lie beyond the frame's edge.
OUTLINED void load_at_edge(__constant struct BayerLayout* raw, Bytes row, int x, int* run) {
  ROLLED_ON_CPU
  for (int i = 0; i < BLOCK; ++i) {
    Bytes sample = row + reflect_index(x + i, raw->width) * raw->pitch;
    run[i] = raw->pitch == 1 ? sample[0] : sample[0] | sample[1] << 8;
  }
}

// Loads BLOCK samples from (x, y) rightwards.
INLINE int16 load_mosaic(__constant struct BayerLayout* raw, Bytes bytes, int x, int y) {
  Bytes row = bytes + raw->offset + reflect_index(y, raw->height) * raw->stride;
  if (x >= 0 && x + BLOCK <= raw->width) {
    if (raw->pitch == 1) return convert_int16(vload16(0, row + x));
    return convert_int16(
        (ushort16)(as_ushort8(vload16(0, row + 2 * x)), as_ushort8(vload16(1, row + 2 * x))));
  }
  int run[BLOCK];
  load_at_edge(raw, row, x, run);
  return vload16(0, run);
}

// Each work-item converts BLOCK pixels of a row. The output's rows are padded to a multiple of
// BLOCK pixels.
__kernel void demosaic(__constant struct BayerLayout* raw, Bytes bytes,
                       __global uchar* restrict planes) {
  const int stride = (raw->width + (BLOCK - 1)) / BLOCK * BLOCK;
  bytes += (size_t)frame_in_batch() * raw->size_bytes;
  planes += (size_t)frame_in_batch() * 3 * raw->height * stride;

  const int x = BLOCK * get_global_id(0);
  const int y = get_global_id(1);
  if (x >= raw->width) return;
  // Each of these four sums is four times the mean of its samples.
  const int16 centre = 4 * load_mosaic(raw, bytes, x, y);
  const int16 horizontal =
      2 * (load_mosaic(raw, bytes, x - 1, y) + load_mosaic(raw, bytes, x + 1, y));
  const int16 vertical =
      2 * (load_mosaic(raw, bytes, x, y - 1) + load_mosaic(raw, bytes, x, y + 1));
  const int16 corners =
      load_mosaic(raw, bytes, x - 1, y - 1) + load_mosaic(raw, bytes, x + 1, y - 1) +
      load_mosaic(raw, bytes, x - 1, y + 1) + load_mosaic(raw, bytes, x + 1, y + 1);
  // A row holds green and either red or blue. `colours` is red, green, blue in a row with red, and
  // blue, green, red in a row with blue.
  const int blue_row = (y ^ raw->red_corner >> 1) & 1;
  const int16 green = ((BLOCK_INDICES ^ raw->red_corner ^ blue_row) & 1) == 1;
  const int16 colours[3] = {green ? horizontal : centre,
                            green ? centre : (horizontal + vertical) >> 1,
                            green ? vertical : corners};
  // A sum has `raw->bits` + 2 bits, so a rounding shift by `raw->bits` - KEPT_BITS leaves 8 bits.
  enum { KEPT_BITS = 8 - 2 };
  for (int c = 0; c < 3; ++c) {
    const int16 levels =
        (colours[c] + (1 << (raw->bits - (KEPT_BITS + 1)))) >> (raw->bits - KEPT_BITS);
    vstore16(convert_uchar16(min(levels, (int16)MAX_LEVEL)), 0,
             planes + ((blue_row ? 2 - c : c) * raw->height + y) * stride + x);
  }
}
