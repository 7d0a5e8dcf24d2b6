struct Callback {
  double (*function)(double, void *);
  void *data;
};

void tabulate(const struct Callback *callback, double *y, int n) {
  for (int i = 0; i < n; i++)
    y[i] += callback->function(i, callback->data);
}
