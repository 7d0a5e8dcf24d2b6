// A worksharing loop shares what is declared outside its parallel block, and only that.
// RUN: quern explain -fopenmp %s 2>&1 >/dev/null | FileCheck --implicit-check-not=warning %s
double a[100];

double total(void) {
  double sum = 0;
#pragma omp parallel
  {
    double own = 0;
#pragma omp for
    for (int i = 0; i < 100; i++)
      own += a[i];
      // CHECK: :[[@LINE+1]]: warning: {{.*}} race on 'sum'; it lacks reduction(+:sum)
#pragma omp for
    for (int i = 0; i < 100; i++)
      sum += a[i] + own;
  }
  return sum;
}
