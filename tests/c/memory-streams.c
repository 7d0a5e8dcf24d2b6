// Output cannot wait if the program may read it back from memory.
// RUN: %verdicts
#include <stdio.h>

char text[400], seen[100];

int main(void) {
  FILE *stream = fmemopen(text, sizeof text, "w");
  // CHECK: :[[@LINE+1]]: sequential: {{.*}} the program's own memory
  for (int i = 0; i < 100; i++) {
    fputc('a' + i % 26, stream);
    fflush(stream);
    seen[i] = text[i];
  }
  return seen[7];
}
