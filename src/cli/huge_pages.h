// cli/huge_pages.h: Lathe's own code, in huge pages.
//
// Mapping and unmapping the program in small pages takes 40 faults and a seventh of a small job; in huge pages it takes
// two faults. That needs the layout of huge_pages.ld, and a page cache that holds the file in pieces of 2 MB. The
// Makefile writes it in such pieces, but when the kernel reads it back from the disk, as after a restart, it uses small
// ones.
#pragma once

// If this run had to read the program from the disk, asks the kernel to join the pieces, for the sake of later runs.
void keep_program_in_huge_pages(void);
