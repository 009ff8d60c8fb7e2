// Prints what an exported frame detector finds in a PNG file. On a robot, the frame is the camera's
// buffer, and the scratch is allocated once for each camera.
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#include "finder.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: find-balls PICTURE.png\n");
    return 2;
  }
  png_image picture = {.version = PNG_IMAGE_VERSION};
  uint8_t* pixels = NULL;
  if (png_image_begin_read_from_file(&picture, argv[1])) {
    picture.format = PNG_FORMAT_RGB;
    pixels = calloc(picture.height, PNG_IMAGE_ROW_STRIDE(picture));
  }
  if (pixels == NULL || !png_image_finish_read(&picture, NULL, pixels, 0, NULL)) {
    fprintf(stderr, "cannot read %s: %s\n", argv[1], picture.message);
    return 1;
  }

  const finder_frame frame = {.pixels = pixels,
                             .width = (int)picture.width,
                             .height = (int)picture.height,
                             .stride = (int)PNG_IMAGE_ROW_STRIDE(picture),
                             .format = FINDER_RGB};
  static float scratch[FINDER_SCRATCH_BYTES / sizeof(float)];
  finder_box boxes[FINDER_MAX_BOXES];
  const int count = finder_detect(&frame, boxes, FINDER_MAX_BOXES, scratch);
  for (const finder_box* box = boxes; box < boxes + count; ++box) {
    printf("%s %.2f at %.1f, %.1f, size %.1f x %.1f\n", finder_classes[box->label], box->score,
           box->x, box->y, box->width, box->height);
  }
  free(pixels);
  return 0;
}
