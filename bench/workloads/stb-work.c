// Decodes a JPEG, which stb_image does with SSE2.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { SIDE = 256, CHANNELS = 4, QUALITY = 80, ROUNDS = 40 };

static unsigned char picture[SIDE * SIDE * CHANNELS], file[sizeof picture];
static int file_size;

static void append(void *context, void *bytes, int size) {
    (void)context;
    memcpy(file + file_size, bytes, (size_t)size);
    file_size += size;
}

int main(void) {
    for (int i = 0; i < (int)sizeof picture; i++)
        picture[i] = (unsigned char)(i % CHANNELS * 60 + i % 1000 / 9 + i / 3000);
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, QUALITY);
    unsigned hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int width, height, channels;
        unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
        for (int i = round; i < width * height * CHANNELS; i += ROUNDS)
            hash = hash * 31 + pixels[i];
        stbi_image_free(pixels);
    }
    printf("%x\n", hash);
}
