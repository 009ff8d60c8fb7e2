// Runs finder_detect on a bare Cortex-M7. By semihosting it prints words in hex: the bytes of stack
// that were used, and then the boxes. frame.h has the camera's buffer, which lies in the flash.
#include <string.h>

#include "finder.h"
#include "frame.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023, MARK = 0x5a5a5a5a };

extern uint32_t stack_bottom[], stack_top[];

// The maths library's errno. The C library's own would come with a kilobyte of other state.
int* __errno(void) {
  static int number;
  return &number;
}

static void call_host(int operation, uintptr_t argument) {
  register int r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print_words(const void* words, size_t bytes) {
  for (size_t i = 0; i < bytes; i += 4) {
    uint32_t word;
    memcpy(&word, (const char*)words + i, sizeof word);
    char text[10] = "        \n";
    for (int digit = 7; digit >= 0; --digit, word >>= 4) text[digit] = "0123456789abcdef"[word & 15];
    call_host(WRITE_TEXT, (uintptr_t)text);
  }
}

__attribute__((noinline)) static void detect(void) {
  static uint64_t scratch[(FINDER_SCRATCH_BYTES + 7) / 8];
  static finder_box boxes[BOXES];
  static const float thresholds[FINDER_CLASSES] = {0};
  volatile uint32_t* unused;
  __asm__ volatile("mov %0, sp" : "=r"(unused));
  while (unused > stack_bottom) *--unused = MARK;

  const int count = finder_detect_above(&frame, thresholds, boxes, BOXES, scratch);

  while (*unused == MARK) ++unused;
  const uint32_t used = (uintptr_t)stack_top - (uintptr_t)unused;
  print_words(&used, sizeof used);
  if (count > 0) print_words(boxes, (size_t)count * sizeof *boxes);
}

void _start(void) {
  *(volatile uint32_t*)0xe000ed88 = 0xf << 20;  // Turns the FPU on.
  __asm__ volatile("dsb; isb" ::: "memory");
  detect();
  call_host(EXIT, SUCCESS);
}

static void fault(void) { call_host(EXIT, FAILURE); }

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t* stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {_start, fault, fault}};
