// MD5 of 16 bytes, fully unrolled, in what the peers' languages share. Each defines FUNCTION first.

typedef struct {
  unsigned int a, b, c, d;
} Words;

// Each round's mixing function, order of words and shifts.
#define MIX_F(b, c, d) ((d) ^ ((b) & ((c) ^ (d))))
#define MIX_G(b, c, d) ((c) ^ ((d) & ((b) ^ (c))))
#define MIX_H(b, c, d) ((b) ^ (c) ^ (d))
#define MIX_I(b, c, d) ((c) ^ ((b) | ~(d)))
#define WORD_F(i) (i)
#define WORD_G(i) (5 * (i) + 1)
#define WORD_H(i) (3 * (i) + 5)
#define WORD_I(i) (7 * (i))
#define SHIFTS_F 0x16110c07
#define SHIFTS_G 0x140e0905
#define SHIFTS_H 0x17100b04
#define SHIFTS_I 0x150f0a06

#define TURN(x, shift) (((x) << (shift)) | ((x) >> (32 - (shift))))
#define STEP(round, i, a, b, c, d, sine)                                                           \
  (a) += MIX_##round(b, c, d) + (block[WORD_##round(i) % 16] + (sine)),                            \
      (a) = (b) + TURN(a, (SHIFTS_##round >> ((i) % 4 * 8)) & 31)
#define FOUR_STEPS(round, i, first, second, third, fourth)                                         \
  STEP(round, i, a, b, c, d, first), STEP(round, (i) + 1, d, a, b, c, second),                     \
      STEP(round, (i) + 2, c, d, a, b, third), STEP(round, (i) + 3, b, c, d, a, fourth)

FUNCTION Words digestOf(Words m) {
  const unsigned int block[16] = {m.a, m.b, m.c, m.d, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 128, 0};
  unsigned int a = 0x67452301u, b = 0xefcdab89u, c = 0x98badcfeu, d = 0x10325476u;
  FOUR_STEPS(F, 0, 0xd76aa478u, 0xe8c7b756u, 0x242070dbu, 0xc1bdceeeu);
  FOUR_STEPS(F, 4, 0xf57c0fafu, 0x4787c62au, 0xa8304613u, 0xfd469501u);
  FOUR_STEPS(F, 8, 0x698098d8u, 0x8b44f7afu, 0xffff5bb1u, 0x895cd7beu);
  FOUR_STEPS(F, 12, 0x6b901122u, 0xfd987193u, 0xa679438eu, 0x49b40821u);
  FOUR_STEPS(G, 16, 0xf61e2562u, 0xc040b340u, 0x265e5a51u, 0xe9b6c7aau);
  FOUR_STEPS(G, 20, 0xd62f105du, 0x02441453u, 0xd8a1e681u, 0xe7d3fbc8u);
  FOUR_STEPS(G, 24, 0x21e1cde6u, 0xc33707d6u, 0xf4d50d87u, 0x455a14edu);
  FOUR_STEPS(G, 28, 0xa9e3e905u, 0xfcefa3f8u, 0x676f02d9u, 0x8d2a4c8au);
  FOUR_STEPS(H, 32, 0xfffa3942u, 0x8771f681u, 0x6d9d6122u, 0xfde5380cu);
  FOUR_STEPS(H, 36, 0xa4beea44u, 0x4bdecfa9u, 0xf6bb4b60u, 0xbebfbc70u);
  FOUR_STEPS(H, 40, 0x289b7ec6u, 0xeaa127fau, 0xd4ef3085u, 0x04881d05u);
  FOUR_STEPS(H, 44, 0xd9d4d039u, 0xe6db99e5u, 0x1fa27cf8u, 0xc4ac5665u);
  FOUR_STEPS(I, 48, 0xf4292244u, 0x432aff97u, 0xab9423a7u, 0xfc93a039u);
  FOUR_STEPS(I, 52, 0x655b59c3u, 0x8f0ccc92u, 0xffeff47du, 0x85845dd1u);
  FOUR_STEPS(I, 56, 0x6fa87e4fu, 0xfe2ce6e0u, 0xa3014314u, 0x4e0811a1u);
  FOUR_STEPS(I, 60, 0xf7537e82u, 0xbd3af235u, 0x2ad7d2bbu, 0xeb86d391u);
  Words digest = {a + 0x67452301u, b + 0xefcdab89u, c + 0x98badcfeu, d + 0x10325476u};
  return digest;
}
