// `distribute` chooses the loop that is divided, and so where the pages of an array have their homes.
// RUN: %start && quern --target=dsm --min-work=0 gcc -O2 -g %s -o hinted
// RUN: quern explain ./hinted | FileCheck %s
// RUN: %pages 2 quern profile ./hinted 2>&1 | FileCheck %s --check-prefix=PAGES
// Rank 0 has the start of each row, and reads it without a fault.
// PAGES: {{^7$}}
// PAGES: falsely shared
// PAGES-NOT: 'grid', at {{.*}} in main
#include <stdio.h>

_Alignas(4096) double grid[8][8192];
#pragma quern distribute(grid, 2)

int main(void) {
  // CHECK: hints.c:[[@LINE+2]]: parallel, but left as it is
  // CHECK: hints.c:[[@LINE+2]]: distributed
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8192; j++)
      grid[i][j] = i + j;
  printf("%g\n", grid[7][0]);
}
