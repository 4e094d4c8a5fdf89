kernel void nbody(float softening, int count, global const float4 *bodies, global float *pull) {
  float3 position = bodies[get_global_id(0)].xyz, total = 0;
  for (int i = 0; i < count; i++) {
    float3 d = bodies[i].xyz - position;
    float squared = d.x * d.x + d.y * d.y + d.z * d.z + softening;
    total += d * (bodies[i].w / (squared * sqrt(squared)));
  }
  vstore3(total, get_global_id(0), pull);
}
