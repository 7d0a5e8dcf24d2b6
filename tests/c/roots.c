// Square roots are free to be vectorized, unless the program looks at errno.
// RUN: rm -rf %t && quern translate --min-work=0 %s -o %t && grep -e -fno-math-errno %t/Makefile
// RUN: quern translate --min-work=0 -DLOOKS %s -o %t && not grep -e -fno-math-errno %t/Makefile
// RUN: %compare
#include <errno.h>
#include <math.h>
#include <stdio.h>

double x[1000];

int main(void) {
  for (int i = 0; i < 1000; i++)
    x[i] = i - 3;
  for (int i = 0; i < 1000; i++)
    x[i] = sqrt(x[i]);
  printf("%d %.17g\n", isnan(x[2]) != 0, x[999]);
#ifdef LOOKS
  printf("%d\n", errno == EDOM);
#endif
}
