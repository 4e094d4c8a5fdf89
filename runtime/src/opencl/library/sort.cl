// One pass of a radix sort: a stable sort by the byte of each key that starts at bit `shift`. Count
// each digit in each piece, scan the counts in the order [digit][piece], and move the keys there.
// KEY, SIGNED and REAL describe the keys. With PAIRS, a uint goes along with each.

#define TOP ((KEY)((KEY)1 << (8 * sizeof(KEY) - 1)))

// Bits that sort as the number does, and the way back.
static KEY ordered(KEY key) { return key ^ (REAL && key >= TOP ? ~(KEY)0 : SIGNED ? TOP : 0); }
static KEY original(KEY key) { return key ^ (REAL && key < TOP ? ~(KEY)0 : SIGNED ? TOP : 0); }

static uint digit_of(KEY key, uint shift) { return (uint)(key >> shift) & 255; }

#ifndef ITEMS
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

#else
// For GPUs, a piece is a span of tiles, and a group of 256 work-items takes ITEMS keys each from a
// tile. Counts have a row for each piece. `earlier` says how often each digit occurs in the span's
// earlier tiles.

#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
#define TILE (256 * ITEMS)
#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); ++i)

// Neighbours take turns. The macro's `load` reads item i, and `filler` pads a short tile.
#define LOAD_TILE(own, load, filler)                                                               \
  if (size == TILE) {                                                                              \
    EACH(i, ITEMS) own[i] = load;                                                                  \
  } else {                                                                                         \
    EACH(i, ITEMS) own[i] = i < (size + 255 - member) / 256 ? load : filler;                       \
  }

// The greatest key is the filler, and a stable sort leaves it last.
static void load_keys(KEY own[ITEMS], __global const KEY *tile, uint size, uint member) {
  LOAD_TILE(own, ordered((tile + member)[i * 256]), ~(KEY)0)
}

GROUP_KERNEL count_tiles(__global const KEY *keys, ulong count, ulong shift, ulong span,
                         __global uint *counts, __global ushort *earlier) {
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
    // Fillers come after every key, so counting them changes no place.
    EACH(i, ITEMS) atomic_inc(&found[digit_of(own[i], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  counts[piece * 256 + member] = found[member];
}

// The scan of the counts takes two launches, with a group for each BAND rows.

static void load_band(uint own[BAND], __global const uint *table, uint first, uint rows) {
  EACH(row, BAND) own[row] = first + row < rows ? table[(first + row) * 256 + get_local_id(0)] : 0;
}

GROUP_KERNEL sum_bands(__global const uint *counts, ulong pieces, __global uint *sums) {
  uint own[BAND], sum = 0;
  load_band(own, counts, get_group_id(0) * BAND, pieces);
  EACH(row, BAND) sum += own[row];
  sums[get_global_id(0)] = sum;
}

GROUP_KERNEL scan_bands(__global uint *counts, ulong pieces, __global const uint *sums) {
  __local uint totals[256];
  const uint digit = get_local_id(0), band = get_group_id(0), bands = get_num_groups(0);
  uint own[BAND], start = 0, total = 0;
  load_band(own, counts, band * BAND, pieces);
  for (uint first = 0; first < bands; first += BAND) {
    uint others[BAND];
    load_band(others, sums, first, bands);
    EACH(row, BAND) {
      total += others[row];
      start += first + row < band ? others[row] : 0;
    }
  }
  totals[digit] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 32
  for (uint other = 0; other < 256; ++other)
    start += other < digit ? totals[other] : 0;
  EACH(row, BAND) if (band * BAND + row < pieces) {
    counts[(band * BAND + row) * 256 + digit] = start;
    start += own[row];
  }
}

// A gap after every 32 words lets strides of 8 use all banks.
#define SPACED(index) ((index) + (index) / 32)
#define ROW SPACED(256)

// A tile is sorted four bits at a time, with a table that has a row for digits d and d + 8, in the
// halves of a word, and a column for each work-item. The slots are in registers meanwhile.
typedef union {
  SLOT slots[TILE];
  uint table[8 * ROW];
} Room;

// Scans 8 words exclusively and in place. Returns their sum.
static uint scan_words(__local uint *words) {
  uint sum = 0;
  EACH(i, 8) {
    const uint word = words[i];
    words[i] = sum;
    sum += word;
  }
  return sum;
}

// Turns the table's counts into the places where they start.
static void scan_table(__local uint *table, __local uint *sums, __local uint *totals, uint member) {
  __local uint *const words = table + SPACED(8 * member);
  uint before[8], sum = 0;
  EACH(i, 8) {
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
  EACH(i, 4) start += (i < member / 64 ? totals[32 + i] : 0) + (totals[32 + i] << 16);
  EACH(i, 8) words[i] = start + before[i];
}

// One work-item's column of the table. Up to 15 slots at a time are counted in four bits each.
static void count_digits(uint column[8], const SLOT own[ITEMS], uint shift) {
  EACH(row, 8) column[row] = 0;
  EACH(part, (ITEMS + 14) / 15) {
    ulong seen = 0;
    EACH(i, ITEMS) if (i / 15 == part) seen += 1UL << ((uint)(own[i] >> shift) & 15) * 4;
    const uint low = seen, high = seen >> 32;
    EACH(row, 8) column[row] += (low >> 4 * row & 15) | (high >> 4 * row & 15) << 16;
  }
}

// A stable sort by the four bits at `shift`.
static void sort_slots(__local Room *room, __local uint *sums, __local uint *totals, uint shift,
                       uint member) {
  __local uint *const column = room->table + SPACED(member);
  SLOT own[ITEMS];
  uint counts[8], places[ITEMS];
  EACH(i, ITEMS) own[i] = (room->slots + member * ITEMS)[i];
  count_digits(counts, own, shift);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(row, 8) column[row * ROW] = counts[row];
  barrier(CLK_LOCAL_MEM_FENCE);
  scan_table(room->table, sums, totals, member);
  barrier(CLK_LOCAL_MEM_FENCE);
  // No one else uses this column, but an atomic is faster than a load and a store.
  EACH(i, ITEMS) {
    const uint digit = own[i] >> shift, bit = (digit & 8) * 2;
    places[i] = atomic_add(column + (digit & 7) * ROW, 1U << bit) >> bit & 0xFFFF;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(i, ITEMS) room->slots[places[i]] = own[i];
  barrier(CLK_LOCAL_MEM_FENCE);
}

// How many of the sorted slots have a digit below this one.
static uint count_below(__local const SLOT *slots, uint shift, uint digit) {
  uint below = 0;
  EACH(halving, 14) {
    const uint more = min(below + (8192 >> halving), (uint)TILE);
    if (((uint)(slots[more - 1] >> shift) & 255) < digit)
      below = more;
  }
  return below;
}

// Each 32 neighbours write one stretch of the sorted tile, so that the parts of a cache line reach
// memory at about the same time.
#define STORE_TILE(to, item)                                                                       \
  if (size == TILE) {                                                                              \
    EACH(i, ITEMS) to[PLACE] = item;                                                               \
  } else {                                                                                         \
    EACH(i, ITEMS) if ((int)(i * 32) < (int)(size - stretch)) to[PLACE] = item;                    \
  }
#define PLACE (bases[(uint)(sorted[i] >> digit_at) & 255] + stretch + i * 32)

// Sorts the tile in local memory first, so that neighbours write to adjacent places. For pairs, a
// slot holds an index and a digit, and keys and values follow once these are sorted.
GROUP_KERNEL move_tiles(__global const KEY *keys, __global const uint *values, ulong count,
                        ulong shift, ulong span, __global const uint *starts,
                        __global const ushort *earlier, __global KEY *sorted_keys,
                        __global uint *sorted_values) {
  __local Room room;
  __local uint sums[ROW], totals[36], bases[256];
  const uint member = get_local_id(0), tile = get_group_id(0), digit_at = PAIRS ? 0 : shift;
  __local SLOT *const slots = room.slots, *const in_turn = slots + member;
  const ulong first = (ulong)tile * TILE;
  const uint size = min(count - first, (ulong)TILE);
  KEY own[ITEMS];
  load_keys(own, keys + first, size, member);
  const uint start = starts[tile / (uint)span * 256 + member] + earlier[tile * 256 + member];
  EACH(i, ITEMS) {
    const uint tag = (member << 8 | digit_of(own[i], shift)) + (i * 256 << 8);
    in_turn[i * 256] = PAIRS ? tag : own[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // With two calls instead of this loop, PoCL 3.1's compiler crashes.
  EACH(turn, 2) sort_slots(&room, sums, totals, digit_at + 4 * turn, member);

  // The keys are read again, since the sort needs all the registers.
  if (PAIRS)
    load_keys(own, keys + first, size, member);
  bases[member] = start - count_below(slots, digit_at, member);
  const uint stretch = member / 32 * 32 * ITEMS + member % 32;
  SLOT sorted[ITEMS];
  EACH(i, ITEMS) sorted[i] = (slots + stretch)[i * 32];
  barrier(CLK_LOCAL_MEM_FENCE);
#if PAIRS
  EACH(i, ITEMS) in_turn[i * 256] = own[i];
  uint carried[ITEMS];
  LOAD_TILE(carried, (values + first + member)[i * 256], 0)
  barrier(CLK_LOCAL_MEM_FENCE);
  STORE_TILE(sorted_keys, original(slots[(uint)sorted[i] >> 8]))
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(i, ITEMS) in_turn[i * 256] = carried[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  STORE_TILE(sorted_values, slots[(uint)sorted[i] >> 8])
#else
  STORE_TILE(sorted_keys, original(sorted[i]))
#endif
}
#endif
