// Saves pictures for the examples, with stb (the Debian package libstb-dev).
#include <stdio.h>
#include <stdlib.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

static void save_png(const char *path, const uchar4 *pixels, int width, int height) {
  if (!stbi_write_png(path, width, height, 4, pixels, 0)) {
    perror(path);
    exit(1);
  }
  printf("wrote %s\n", path);
}
