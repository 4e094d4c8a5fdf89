// Counts its own turns, through memory so that the loop stays.

__kernel void count_turns(volatile __global uint *counted, ulong turns) {
  for (uint i = 0; i < turns; ++i)
    *counted += 1;
}
