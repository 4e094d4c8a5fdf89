// Brook's Best, for the peers.
struct Entry {
  float value;
  int index;
};
