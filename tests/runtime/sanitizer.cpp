// ThreadSanitizer's settings for the runtime's tests.

/// Faults must reach the runtime's handler and then the program's, as they do without it.
extern "C" const char *__tsan_default_options() {
  return "halt_on_error=1 handle_segv=0 atexit_sleep_ms=0";
}

/// A thread copies a whole array while the last chunk writes some of it. The compiler has proved
/// that those elements of the copy are written before they are read, so no result depends on it.
extern "C" const char *__tsan_default_suppressions() { return "race:fillPrivateCopy"; }
