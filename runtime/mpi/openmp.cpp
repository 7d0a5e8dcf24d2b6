// A program whose directives are gone has teams of one thread. Its link wraps these functions.

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {

int __wrap_omp_get_max_threads() { return 1; }
int __wrap_omp_get_max_threads_() { return 1; }
}
// NOLINTEND(bugprone-reserved-identifier)
