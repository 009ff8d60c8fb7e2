/* QEMU's mps2-an500, with only as much RAM as the command line gives: ram_bytes and stack_bytes. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  ram (rw) : ORIGIN = 0x20000000, LENGTH = ram_bytes
}

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .stack (NOLOAD) : { stack_bottom = .; . += stack_bytes; stack_top = .; } > ram
  /* QEMU loads these where they run, so nothing copies or clears them. */
  .data : { *(.data*) *(.bss*) *(COMMON) } > ram
}
