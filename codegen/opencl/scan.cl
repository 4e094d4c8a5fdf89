// The entry points of a scan, with the names of reduce.cl. brook/abi.h says what each pass does.
// A piece is scanned by itself and its carry is added last, so that rounding errors stay small.

//: pass
typedef struct {
  ulong count, length, chunk;
  uint totals, exclusive;
} brook_scan_pass;

//: runs
// Scans a piece from left to right.
$signature {
  brook_index piece = brook_id(), first = piece * (brook_index)pass.chunk;
  if (piece >= (brook_index)pass.count) {
    return;
  }
  brook_index size = min((brook_index)pass.chunk, (brook_index)pass.length - first), i = 0;
  bool carried = !pass.totals && (pass.exclusive || piece > 0);
  global const $M *from = $input + first, *before = carried ? carries + piece - !pass.exclusive : from;
  global $M *to = $results + (pass.totals ? piece : first);
  $T carry = $load(*before), total = carry;$vectors
  for (; i < size; ++i) {$reports
    if (pass.exclusive) {
      to[i] = $store(i > 0 ? $step(carry, total$extra) : carry);
    }
    total = i > 0 ? $step(total, $load(from[i])$extra) : $load(from[0]);
    if (!pass.exclusive && !pass.totals) {
      to[i] = $store(carried ? $step(carry, total$extra) : total);
    }
  }
  if (pass.totals) {
    *to = $store(total);
  }
  brook_watch();
}

//: vectors

  $L carry_lanes = $L_spread(before), total_lanes = carry_lanes, previous = carry_lanes;
  if ($commutes && pass.totals && size >= 16) {
    total_lanes = $L_load(from);
    for (i = 16; i + 16 <= size; i += 16) {
      total_lanes = $L_step(total_lanes, $L_load(from + i));
    }
    total_lanes = $L_last($L_scan(total_lanes));
  }
  bool streams = brook_streams(args.domain, to);
  for (; i + 16 <= size; i += 16) {
    $L next = $L_scan($L_load(from + i));
    if (i > 0) {
      next = $L_step(total_lanes, next);
    }
    total_lanes = $L_last(next);
    if (pass.totals) {
      continue;
    }
    $L own = carried ? $L_step(carry_lanes, next) : next;
    next = pass.exclusive ? $L_slide(previous, own) : own;
    previous = own;
    if (streams) {
      $L_stream(to + i, next);
    } else {
      $L_store(to + i, next);
    }
  }
  brook_end_streaming();
  total = $L_first(total_lanes);
//: tiles
// A group scans a piece. Each work-item takes $depth batches of $count adjacent elements, and
// neighbours take turns, so that their loads are adjacent.
$signature {
  // An entry for each batch, and a gap after every 32 so that strides use all banks.
  local $T tree[264 * $depth];
  uint team = get_local_size(0), member = get_local_id(0), entries = team * $depth;
  brook_index piece = brook_id() >> (31 - clz(team));
  if (!pass.totals) {
    // The last pieces that were totalled are still in the cache.
    piece = (brook_index)pass.count - 1 - piece;
  }
  brook_index first = piece * (brook_index)pass.chunk;
  uint size = min((brook_index)pass.chunk, (brook_index)pass.length - first);
  global const $M *from = $input + first;

  $batch batches[$depth];
  if (size == entries * $count) {
#pragma unroll
    for (uint b = 0; b < $depth; ++b) {
      batches[b] = $batch_load(from + (b * team + member) * $count);
    }
  } else {
    // The last element fills the rest, where no result depends on it.
#pragma unroll
    for (uint i = 0; i < $depth * $count; ++i) {
      batches[i / $count].at[i % $count] = from[min((i / $count * team + member) * $count + i % $count, size - 1)];
    }
  }
  $T values[$depth][$count];
#pragma unroll
  for (uint b = 0; b < $depth; ++b) {
    values[b][0] = $load(batches[b].at[0]);
#pragma unroll
    for (uint i = 1; i < $count; ++i) {
      values[b][i] = $step(values[b][i - 1], $load(batches[b].at[i]));
    }
    uint entry = b * team + member;
    tree[entry + entry / 32] = values[b][$count - 1];
  }

  // Each level scans runs of 8 totals of the level below, in place.
#pragma unroll
  for (uint stride = 1; stride < 256 * $depth; stride *= 8) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint entry = (8 * member + 1) * stride - 1;
    if (entry < entries) {
      $T total = tree[entry + entry / 32];
      for (uint i = 1; i < 8 && entry + stride < entries; ++i) {
        entry += stride;
        tree[entry + entry / 32] = total = $step(total, tree[entry + entry / 32]);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (pass.totals) {
    if (member == 0) {
      $results[piece] = $store(tree[entries - 1 + (entries - 1) / 32]);
    }
    return;
  }

  bool carried = pass.exclusive || piece > 0;
  $T carry = carried ? $load(carries[piece - !pass.exclusive]) : values[0][0];
#pragma unroll
  for (uint b = 0; b < $depth; ++b) {
    // Each octal digit of a batch's number picks one run of the batches before it.
    uint number = b * team + member;
    $T before = carry;
#pragma unroll
    for (uint stride = 1; stride < 256 * $depth; stride *= 8) {
      uint entry = number / stride * stride - 1;
      if (number / stride % 8 != 0) {
        $T run = tree[entry + entry / 32];
        before = number % stride != 0 ? $step(run, before) : run;
      }
    }
    if (carried && number > 0) {
      before = $step(carry, before);
    }
    $T previous = before;
#pragma unroll
    for (uint i = 0; i < $count; ++i) {
      $T own = carried || number > 0 ? $step(before, values[b][i]) : values[b][i];
      batches[b].at[i] = $store(pass.exclusive ? previous : own);
      previous = own;
    }
    global $M *to = $results + first + number * $count;
    if (size == entries * $count) {
      $batch_store(to, &batches[b]);
    } else {
#pragma unroll
      for (uint i = 0; i < $count; ++i) {
        if (number * $count + i < size) {
          to[i] = batches[b].at[i];
        }
      }
    }
  }
}
