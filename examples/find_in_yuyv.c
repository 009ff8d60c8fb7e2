// Prints what an exported frame detector finds in each YUYV frame on stdin, as V4L2 gives them:
//
//   brood export study finder.c --int8
//   cc -O2 -march=native -I. examples/find_in_yuyv.c finder.c -lm -o find
//   v4l2-ctl --set-fmt-video=width=640,height=480,pixelformat=YUYV --stream-mmap --stream-to=- |
//     ./find 640 480
#include <stdio.h>
#include <stdlib.h>

#include "finder.h"

int main(int argc, char** argv) {
  const int width = argc == 3 ? atoi(argv[1]) : 0, height = argc == 3 ? atoi(argv[2]) : 0;
  if (width < 2 || width > 16384 || width % 2 != 0 || height < 1 || height > 16384) {
    fprintf(stderr, "usage: find WIDTH HEIGHT < frames.yuyv, with an even width\n");
    return 2;
  }
  const size_t frame_bytes = 2 * (size_t)width * (size_t)height;
  uint8_t* pixels = malloc(frame_bytes);
  void* scratch = malloc(FINDER_SCRATCH_BYTES);
  if (pixels == NULL || scratch == NULL) return 1;
  // Take FINDER_YUYV if `v4l2-ctl --get-fmt-video` says that the quantisation is full range.
  const finder_frame frame = {pixels, width, height, 2 * width, FINDER_YUYV_LIMITED};

  puts("frame,class,score,x,y,width,height");
  for (int number = 0; fread(pixels, frame_bytes, 1, stdin) == 1; ++number) {
    static finder_box boxes[FINDER_MAX_BOXES];
    const int count = finder_detect(&frame, boxes, FINDER_MAX_BOXES, scratch);
    for (const finder_box* box = boxes; box < boxes + count; ++box) {
      printf("%d,%s,%.4f,%.1f,%.1f,%.1f,%.1f\n", number, finder_classes[box->label], box->score,
             box->x, box->y, box->width, box->height);
    }
    fflush(stdout);
  }
  free(scratch);
  free(pixels);
  return 0;
}
