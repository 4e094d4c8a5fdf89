// Saves pictures for the examples as PNG files, without compression, so that they need no library.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <string>

static std::string big_endian(uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

// A chunk is its length, its type, its data, and a CRC of the last two.
static std::string png_chunk(const char *type, const std::string &data) {
  std::string body = type + data;
  uint32_t crc = ~0U;
  for (unsigned char byte : body) {
    crc ^= byte;
    for (int bit = 0; bit < 8; bit++)
      crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return big_endian(data.size()) + body + big_endian(~crc);
}

// zlib's format: a header, stored blocks, and an Adler checksum.
static std::string zlib_stream(const std::string &data) {
  const size_t longest = 65535;
  std::string stream = "\x78\x01";
  for (size_t start = 0; start < data.size(); start += longest) {
    std::string block = data.substr(start, longest);
    size_t size = block.size();
    bool is_last = start + size == data.size();
    stream += {char(is_last), char(size), char(size >> 8), char(~size), char(~size >> 8)};
    stream += block;
  }
  uint32_t low = 1, high = 0;
  for (unsigned char byte : data) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return stream + big_endian(high << 16 | low);
}

static void save_png(const char *path, const uchar4 *pixels, int width, int height) {
  // Eight bits for each of red, green, blue and alpha. The 0 before a row says that it is
  // unfiltered.
  std::string header = big_endian(width) + big_endian(height) + std::string{8, 6, 0, 0, 0}, rows;
  for (size_t y = 0; y < size_t(height); y++)
    rows.append(1, 0).append((const char *)(pixels + y * width), sizeof *pixels * width);
  std::string png = "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) +
                    png_chunk("IDAT", zlib_stream(rows)) + png_chunk("IEND", "");

  FILE *file = fopen(path, "wb");
  if (!file || fwrite(png.data(), 1, png.size(), file) != png.size() || fclose(file) != 0) {
    perror(path);
    exit(1);
  }
  printf("wrote %s\n", path);
}
