// The entry points of a reduction. $step(a, b$extra) combines two values of type $T, in that order;
// $load and $store convert from and to the type in memory, $M. brook/abi.h says what each pass does.

//: any
// Folds a piece of a block of any view.
$signature {
  brook_index result = brook_id(), parts = fold.parts;
  if (result >= (brook_index)fold.count) {
    return;
  }
  brook_index block = result / parts, first = (result - block * parts) * (brook_index)fold.chunk;
  brook_index size = min((brook_index)fold.chunk, (brook_index)fold.length - first);
  brook_index low[4], high[4], at[4];
  for (int d = 0; d < 4; ++d) {
    low[d] = block % (brook_index)fold.blocks[d] * (brook_index)fold.block[d];
    high[d] = low[d] + (brook_index)fold.block[d];
    at[d] = low[d] + first % (brook_index)fold.block[d];
    block /= (brook_index)fold.blocks[d];
    first /= (brook_index)fold.block[d];
  }
  $T total = $load($input[brook_offset(fold.input, at)]);
  for (brook_index i = 1; i < size; ++i) {
    for (int d = 0; d < 4 && ++at[d] == high[d]; ++d) {
      at[d] = low[d];
    }$reports
    total = $step(total, $load($input[brook_offset(fold.input, at)])$extra);
  }
  $results[result] = $store(total);
  brook_watch();
}

//: rows
// A team of work-items folds a piece of a row: each its own elements, then all in a tree.
$signature {
  local $T partial[256 * $runs];
  uint team = fold.team, slot = get_local_id(0), member = slot & (team - 1);
  brook_index result = brook_id() >> (31 - clz(team)), parts = fold.parts;
  brook_index row = result / parts, first = (result - row * parts) * (brook_index)fold.chunk;
  uint size = result < (brook_index)fold.count ? min((brook_index)fold.chunk, (brook_index)fold.length - first) : 0;
  first = size > 0 ? first + row * (brook_index)fold.length : 0;
  global const $M *piece = $input + first;

  // Neighbours take turns, so that their loads are adjacent. Where order matters, each of a
  // work-item's runs then has a result of its own, and these change hands in local memory.
  const bool inOrder = $ordered, whole = size == team * $columns && first % $count == 0;
  const uint length = $columns / $runs;
  uint members = inOrder ? (size + $columns - 1) / $columns : min(team, size);
  $T total = $zero;
  if (whole) {
    $batch batches[$columns / $count];
#pragma unroll
    for (uint i = 0; i < $columns; i += $count) {
      batches[i / $count] = $batch_load(piece + (inOrder ? (i / length * team + member) * length + i % length : i * team + member * $count));
    }
#pragma unroll
    for (uint i = 0; i < $columns; ++i) {
      $T next = $load(batches[i / $count].at[i % $count]);
      total = i % length == 0 ? next : $step(total, next$extra);
      if ($runs > 1 && i % length == length - 1) {
        partial[(slot - member) * $runs + i / length * team + member] = total;
      }
    }
  } else if (member < members) {
    uint i = inOrder ? member * $columns : member, stride = inOrder ? 1 : team;
    uint end = inOrder ? min(i + $columns, size) : size;
    total = $load(piece[i]);
    for (i += stride; i < end; i += stride) {
      total = $step(total, $load(piece[i])$extra);
    }
  }
#if $runs > 1
  barrier(CLK_LOCAL_MEM_FENCE);
  if (whole) {
    total = partial[slot * $runs];
#pragma unroll
    for (uint i = 1; i < $runs; ++i) {
      total = $step(total, partial[slot * $runs + i]$extra);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  partial[slot] = total;

  for (uint stride = 1; stride < team; stride *= 4) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((member & (4 * stride - 1)) == 0 && member < members) {
#pragma unroll
      for (uint i = 1; i < 4; ++i) {
        if (member + i * stride < members) {
          total = $step(total, partial[slot + i * stride]$extra);
        }
      }
      partial[slot] = total;
    }
  }
  if (member == 0 && size > 0) {
    $results[result] = $store(total);
  }
}

//: columns_opening
  brook_index column = brook_id() * $columns, part = get_global_id(1), outer = get_global_id(2);
  brook_index inner = fold.inner, parts = fold.parts, result = (outer * parts + part) * inner + column;
  if (column >= inner || part >= parts || result >= (brook_index)fold.count) {
    return;
  }
  brook_index first = part * (brook_index)fold.chunk;
  brook_index size = min((brook_index)fold.chunk, (brook_index)fold.length - first);
  global const $M *piece = $input + (outer * (brook_index)fold.length + first) * inner + column;

//: columns
// Folds a piece of $count adjacent columns.
$signature {
$opening
  if (inner % $count == 0) {
    $batch totals = $batch_load(piece);
#pragma unroll $unroll
    for (brook_index row = 1; row < size; ++row) {
      $batch next = $batch_load(piece + row * inner);
#pragma unroll
      for (int i = 0; i < $count; ++i) {
        totals.at[i] = $store($step($load(totals.at[i]), $load(next.at[i])$extra));
      }
    }
    $batch_store($results + result, &totals);
    return;
  }
  for (int i = 0; i < $count && column + i < inner; ++i) {
    $T total = $load(piece[i]);
    for (brook_index row = 1; row < size; ++row) {
      total = $step(total, $load(piece[row * inner + i])$extra);
    }
    $results[result + i] = $store(total);
  }
}

//: lane_rows
// Folds a piece of a row. Every vector holds 16 partial results, and $pair makes one vector of two.
$signature {
  brook_index result = brook_id(), parts = fold.parts;
  if (result >= (brook_index)fold.count) {
    return;
  }
  brook_index row = result / parts, first = (result - row * parts) * (brook_index)fold.chunk;
  brook_index size = min((brook_index)fold.chunk, (brook_index)fold.length - first), i = 0;
  global const $M *piece = $input + row * (brook_index)fold.length + first;
  $T total = $load(piece[0]);
  if (size < 16) {
    i = 1;
  } else {
    // Equal runs are merged as the digits of a binary counter carry, so the whole is a tree.
    $L runs[32];
    int depth = 0;
    for (uint done = 0; i + 16 <= size; ++done) {
      $L next;
      if ($unrolls && i + 128 <= size) {
        next = $pair($pair($pair($L_load(piece + i), $L_load(piece + i + 16)$extra),
                           $pair($L_load(piece + i + 32), $L_load(piece + i + 48)$extra)$extra),
                     $pair($pair($L_load(piece + i + 64), $L_load(piece + i + 80)$extra),
                           $pair($L_load(piece + i + 96), $L_load(piece + i + 112)$extra)$extra)$extra);
        i += 128;
      } else {
        next = $L_load(piece + i);
        i += 16;
      }
      for (uint carry = done; carry & 1; carry >>= 1) {
        next = $pair(runs[--depth], next$extra);
      }
      runs[depth++] = next;
    }
    $L all = runs[--depth];
    while (depth > 0) {
      all = $pair(runs[--depth], all$extra);
    }
    for (int round = 0; round < 4; ++round) {
      all = $L_neighbours(all, all$extra);
    }
    total = $L_first(all);
  }
  for (; i < size; ++i) {
    total = $step(total, $load(piece[i])$extra);
  }
  $results[result] = $store(total);
}

//: lane_columns
// Folds a piece of $columns adjacent columns, along its rows.
$signature {
$opening
  int width = min(inner - column, (brook_index)$columns), vectors = width / 16;
  $L totals[$columns / 16];
  for (int i = 0; i < vectors; ++i) {
    totals[i] = $L_load(piece + 16 * i);
  }
  brook_index row = 1;
  for (; $unrolls && row + 4 <= size; row += 4) {
    for (int i = 0; i < vectors; ++i) {
      global const $M *top = piece + row * inner + 16 * i;
      $L next = $L_step($L_step($L_load(top), $L_load(top + inner)$extra),
                        $L_step($L_load(top + 2 * inner), $L_load(top + 3 * inner)$extra)$extra);
      totals[i] = $L_step(totals[i], next$extra);
    }
  }
  for (; row < size; ++row) {
    for (int i = 0; i < vectors; ++i) {
      totals[i] = $L_step(totals[i], $L_load(piece + row * inner + 16 * i)$extra);
    }
  }
  for (int i = 0; i < vectors; ++i) {
    $L_store($results + result + 16 * i, totals[i]);
  }
  for (int i = 16 * vectors; i < width; ++i) {
    $T total = $load(piece[i]);
    for (brook_index row = 1; row < size; ++row) {
      total = $step(total, $load(piece[row * inner + i])$extra);
    }
    $results[result + i] = $store(total);
  }
}
