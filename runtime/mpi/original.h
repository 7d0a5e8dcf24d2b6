// The C library's own version of a function that the runtime stands in for.
#pragma once

#include <dlfcn.h>

/// Calls it. `own` has its type.
#define QUERN_ORIGINAL(name, own, ...)                                                             \
  [&] {                                                                                            \
    static void *found = nullptr;                                                                  \
    if (__atomic_load_n(&found, __ATOMIC_RELAXED) == nullptr)                                      \
      __atomic_store_n(&found, dlsym(RTLD_NEXT, name), __ATOMIC_RELAXED);                          \
    return reinterpret_cast<decltype(&(own))>(found)(__VA_ARGS__);                                 \
  }()

/// Declares a stand-in, which the program and all its libraries then call.
// NOLINTBEGIN(bugprone-macro-parentheses): it takes a declaration.
#define QUERN_STAND_IN(name, declaration)                                                          \
  __attribute__((visibility("default"))) declaration asm(name);                                    \
  declaration
// NOLINTEND(bugprone-macro-parentheses)
