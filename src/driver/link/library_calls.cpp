#include "driver/link/library_calls.h"

#include "driver/host/command.h"
#include "dsm/library/manners.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace quern::driver {
namespace {

using namespace runtime::dsm;

struct Kin {
  unsigned manner;
  /// Patterns, with blanks between. The first entry with one that fits counts.
  llvm::StringLiteral names;
};

constexpr auto table = std::to_array<Kin>({
    {OnRankZero | UsesUnits | Transfers,
     "_gfortran_st_read* _gfortran_st_write* _gfortran_st_set_nml* _gfortran_transfer_*"},
    {OnRankZero | UsesUnits,
     "_gfortran_st_* _gfortran_flush_* _gfortran_fget* _gfortran_fput* _gfortran_fseek* "
     "_gfortran_ftell* _gfortran_fnum* _gfortran_fstat* _gfortran_isatty* _gfortran_ttynam_sub "
     "_gfortran_pause_*"},
    {OnRankZero,
     // They end the program.
     "_gfortran_stop_* _gfortran_error_stop_* _gfortran_exit_* _gfortran_runtime_* "
     "_gfortran_os_error* _gfortran_generate_error _gfortran_abort exit quick_exit _exit _Exit "
     "__assert_fail __cxa_atexit on_exit err errx error "
     // They know the command, the environment or the files.
     "_gfortran_get_command* _gfortran_getarg* _gfortran_iargc _gfortran_get_environment* "
     "_gfortran_getenv _gfortran_getcwd* _gfortran_chdir* _gfortran_system _gfortran_system_sub "
     "_gfortran_execute_command* _gfortran_access* _gfortran_stat_* _gfortran_lstat_* "
     "_gfortran_unlink* _gfortran_rename* _gfortran_link* _gfortran_symlnk* _gfortran_chmod* "
     "_gfortran_umask* _gfortran_perror* setenv unsetenv putenv getopt* strtok "
     "tzset localtime_r gmtime_r ctime_r mktime strftime closedir rewinddir seekdir telldir dirfd "
     "fdopendir fchdir readdir_r readdir64_r "
     // They have one seed.
     "_gfortran_rand _gfortran_irand _gfortran_srand rand srand random srandom initstate setstate "
     "drand48 lrand48 mrand48 srand48 "
     // They use a stream.
     "printf fprintf dprintf vprintf vfprintf vdprintf wprintf fwprintf vwprintf vfwprintf scanf "
     "fscanf vscanf vfscanf puts fputs putchar putc fputc fputws putwchar putwc fputwc fgets gets "
     "getchar getc fgetc ungetc fgetws getwc fgetwc fread fwrite fflush fclose pclose fseek fseeko "
     "ftell ftello rewind fgetpos fsetpos feof ferror clearerr fileno setvbuf setbuf setlinebuf "
     "flockfile ftrylockfile funlockfile perror warn warnx fdopen tmpfile fmemopen "
     // They use a descriptor, and move their data through a buffer if need be.
     "read pread readv preadv write pwrite writev pwritev send recv close lseek dup dup2 fsync "
     "fdatasync ftruncate isatty flock posix_fallocate socket listen shutdown umask"},
    {OnRankZero | ReadsLine, "getline getdelim"},
    {OnRankZero | ReturnsText, "getenv secure_getenv"},
    {OnRankZero | ReturnsTime, "localtime gmtime ctime asctime"},
    {OnRankZero | ReturnsEntry, "readdir"},
    {OnAllRanks, "_gfortran_set_options"},
    {OnAllRanks | ReturnsText, "setlocale"},
    {OnRankZero | EntersKernel,
     "open openat opendir creat fopen freopen popen system remove rename unlink link symlink "
     "readlink mkdir rmdir chdir chmod chown access truncate stat fstat lstat fstatat statx statfs "
     "statvfs utime utimes mkstemp mkdtemp mkfifo pipe pipe2 fcntl ioctl poll select bind connect "
     "accept sendto recvfrom socketpair getsockopt setsockopt wait waitpid"},
    {OnRankZero | EntersKernel | Allocates, "getcwd realpath get_current_dir_name"},
    {OnRankZero | Allocates, "open_memstream"},
    {Allocates, "strdup strndup wcsdup asprintf vasprintf"},
    {ReturnsText, "strerror strsignal"},
    {EntersKernel, "nanosleep clock_nanosleep clock_gettime getrusage getrlimit setrlimit times "
                   "uname gethostname sysinfo sched_getaffinity sched_setaffinity sigprocmask "
                   "getitimer setitimer getentropy"},
});

/// Without what the C library's headers add to it.
llvm::StringRef plainName(llvm::StringRef name) {
  if (name.starts_with("_gfortran_") || name == "__assert_fail" || name == "__cxa_atexit")
    return name;
  for (const llvm::StringRef prefix : {"__isoc99_", "__isoc23_", "__"})
    name.consume_front(prefix);
  for (const llvm::StringRef suffix : {"_chk", "_unlocked", "_2", "64"})
    name.consume_back(suffix);
  return name;
}

} // namespace

unsigned mannerOf(llvm::StringRef function) {
  const llvm::StringRef name = plainName(function);
  for (const Kin &kin : table)
    for (const llvm::StringRef pattern : llvm::split(kin.names, ' '))
      if (matches(name, {pattern}))
        return kin.manner;
  return 0;
}

} // namespace quern::driver
