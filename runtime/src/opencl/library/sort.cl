// One pass of a radix sort: a stable sort by the byte of each key that starts at bit `shift`. Count
// each digit in each piece, scan the counts in the order [digit][piece], and move the keys there.
// KEY, SIGNED and REAL describe the keys. With PAIRS, a uint goes along with each.

#define TOP ((KEY)((KEY)1 << (8 * sizeof(KEY) - 1)))

// Bits that sort as the number does, and the way back.
static KEY ordered(KEY key) { return key ^ (REAL && key >= TOP ? ~(KEY)0 : SIGNED ? TOP : 0); }
static KEY original(KEY key) { return key ^ (REAL && key < TOP ? ~(KEY)0 : SIGNED ? TOP : 0); }

static uint digit_of(KEY key, uint shift) { return (uint)(key >> shift) & 255; }

// For CPUs, a piece is a run of keys that one work-item goes through.

__kernel void count_runs(__global const KEY *keys, ulong count, ulong shift, ulong run,
                         __global uint *counts) {
  const ulong piece = get_global_id(0), end = min((piece + 1) * run, count);
  uint found[256] = {0};
  for (ulong i = piece * run; i < end; ++i)
    ++found[digit_of(ordered(keys[i]), shift)];
  for (uint digit = 0; digit < 256; ++digit)
    counts[digit * get_global_size(0) + piece] = found[digit];
}

__kernel void move_runs(__global const KEY *keys, __global const uint *values, ulong count,
                        ulong shift, ulong run, __global const uint *starts,
                        __global KEY *sorted_keys, __global uint *sorted_values) {
  const ulong piece = get_global_id(0), end = min((piece + 1) * run, count);
  uint next[256];
  for (uint digit = 0; digit < 256; ++digit)
    next[digit] = starts[digit * get_global_size(0) + piece];
  for (ulong i = piece * run; i < end; ++i) {
    const KEY key = keys[i];
    const uint place = next[digit_of(ordered(key), shift)]++;
    sorted_keys[place] = key;
    if (PAIRS)
      sorted_values[place] = values[i];
  }
}

// For GPUs, a piece is a span of tiles, and a group of 256 work-items takes ITEMS keys each from a
// tile. `earlier` says how often each digit occurs in the span's earlier tiles.

#define TILE (256 * ITEMS)
#define EACH_ITEM _Pragma("unroll") for (uint i = 0; i < ITEMS; ++i)

// Neighbours take turns. The greatest key fills a short tile, and a stable sort leaves it last.
static void load_keys(KEY own[ITEMS], __global const KEY *tile, uint size, uint member) {
  if (size == TILE) {
    EACH_ITEM own[i] = ordered(tile[i * 256 + member]);
  } else {
    EACH_ITEM own[i] = i * 256 + member < size ? ordered(tile[i * 256 + member]) : ~(KEY)0;
  }
}

__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
count_tiles(__global const KEY *keys, ulong count, ulong shift, ulong span, __global uint *counts,
            __global ushort *earlier) {
  __local uint found[256];
  const uint member = get_local_id(0), piece = get_group_id(0);
  const ulong end = min((piece + 1) * span, (count + TILE - 1) / TILE);
  found[member] = 0;
  for (ulong tile = piece * span; tile < end; ++tile) {
    const uint size = min(count - tile * TILE, (ulong)TILE);
    KEY own[ITEMS];
    load_keys(own, keys + tile * TILE, size, member);
    earlier[tile * 256 + member] = found[member];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM if (i * 256 + member < size) atomic_inc(&found[digit_of(own[i], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  counts[member * get_num_groups(0) + piece] = found[member];
}

// A gap after every 32 words lets strides of 8 use all banks.
#define SPACED(index) ((index) + (index) / 32)

// Scans 8 words exclusively and in place. Returns their sum.
static uint scan_words(__local uint *words) {
  uint sum = 0;
#pragma unroll
  for (uint i = 0; i < 8; ++i) {
    const uint word = words[i];
    words[i] = sum;
    sum += word;
  }
  return sum;
}

// Where each of a work-item's adjacent keys goes when the tile is sorted by four bits. The table
// has a row for digits d and d + 8, in the halves of a word, and a column for each work-item.
static void rank_keys(uint places[ITEMS], const KEY own[ITEMS], uint shift, uint member,
                      __local uint *table, __local uint *sums, __local uint *totals) {
  ulong seen = 0;
  EACH_ITEM {
    const uint bit = ((uint)(own[i] >> shift) & 15) * 4;
    places[i] = (uint)(seen >> bit) & 15;
    seen += 1UL << bit;
  }
#pragma unroll
  for (uint row = 0; row < 8; ++row)
    table[row * 264 + SPACED(member)] =
        ((uint)seen >> 4 * row & 15) | ((uint)(seen >> 32) >> 4 * row & 15) << 16;
  barrier(CLK_LOCAL_MEM_FENCE);

  __local uint *const words = table + SPACED(8 * member);
  uint before[8], sum = 0;
#pragma unroll
  for (uint i = 0; i < 8; ++i) {
    before[i] = sum;
    sum += words[i];
  }
  sums[SPACED(member)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < 32)
    totals[member] = scan_words(sums + SPACED(8 * member));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < 4)
    totals[32 + member] = scan_words(totals + 8 * member);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint start = sums[SPACED(member)] + totals[member / 8];
  // Digits 8 to 15 come after all of 0 to 7.
#pragma unroll
  for (uint i = 0; i < 4; ++i)
    start += (i < member / 64 ? totals[32 + i] : 0) + (totals[32 + i] << 16);
#pragma unroll
  for (uint i = 0; i < 8; ++i)
    words[i] = start + before[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  EACH_ITEM {
    const uint digit = (uint)(own[i] >> shift);
    places[i] += table[(digit & 7) * 264 + SPACED(member)] >> (digit & 8) * 2 & 0xFFFF;
  }
}

// Sorts the tile in local memory first, so that neighbours write to adjacent places.
__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
move_tiles(__global const KEY *keys, __global const uint *values, ulong count, ulong shift,
           ulong span, ulong pieces, __global const uint *starts, __global const ushort *earlier,
           __global KEY *sorted_keys, __global uint *sorted_values) {
  __local SLOT slots[TILE];
  __local uint table[8 * 264], sums[264], totals[36], bases[256];
  const uint member = get_local_id(0), tile = get_group_id(0);
  const ulong first = (ulong)tile * TILE;
  const uint size = min(count - first, (ulong)TILE);
  KEY own[ITEMS];
  uint carried[ITEMS], places[ITEMS];
  load_keys(own, keys + first, size, member);
  bases[member] = starts[member * pieces + tile / (uint)span] + earlier[tile * 256 + member];
  if (PAIRS) {
    EACH_ITEM slots[i * 256 + member] = values[first + min(i * 256 + member, size - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM carried[i] = slots[member * ITEMS + i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH_ITEM slots[i * 256 + member] = own[i];

#pragma unroll
  for (uint low = 0; low < 8; low += 4) {
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM own[i] = slots[member * ITEMS + i];
    rank_keys(places, own, (uint)shift + low, member, table, sums, totals);
    if (PAIRS) {
      EACH_ITEM slots[places[i]] = carried[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      EACH_ITEM carried[i] = slots[low == 0 ? member * ITEMS + i : i * 256 + member];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    EACH_ITEM slots[places[i]] = own[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // The first key with each digit says where that digit starts in the tile.
  EACH_ITEM {
    const uint slot = i * 256 + member;
    own[i] = slots[slot];
    if (slot > 0 && digit_of(own[i], shift) != digit_of(slots[slot - 1], shift))
      bases[digit_of(own[i], shift)] -= slot;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM if (i * 256 + member < size) {
    const uint place = bases[digit_of(own[i], shift)] + i * 256 + member;
    sorted_keys[place] = original(own[i]);
    if (PAIRS)
      sorted_values[place] = carried[i];
  }
}
