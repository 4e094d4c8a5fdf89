kernel void md5(global const Words *messages, global Words *digests) {
  digests[get_global_id(0)] = digestOf(messages[get_global_id(0)]);
}
