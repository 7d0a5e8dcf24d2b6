#include "attach.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace quern::runtime::profile {
namespace {

Record *mapRecord(const char *path) {
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0)
    return nullptr;
  void *memory = lseek(file, 0, SEEK_END) == sizeof(Record)
                     ? mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<Record *>(memory);
}

bool isOurs(const Record &record) {
  struct stat program{};
  return record.version == RecordVersion && stat("/proc/self/exe", &program) == 0 &&
         program.st_dev == record.programDevice && program.st_ino == record.programInode;
}

} // namespace

Image programImage() {
  // The program comes first.
  const auto takeFirst = [](dl_phdr_info *file, std::size_t /*size*/, void *result) {
    Image image{file->dlpi_addr, UINT64_MAX, 0};
    for (int i = 0; i < file->dlpi_phnum; ++i) {
      if (const auto &segment = file->dlpi_phdr[i]; segment.p_type == PT_LOAD) {
        image.begin = std::min(image.begin, image.bias + segment.p_vaddr);
        image.end = std::max(image.end, image.bias + segment.p_vaddr + segment.p_memsz);
      }
    }
    *static_cast<Image *>(result) = image;
    return 1;
  };
  Image image;
  dl_iterate_phdr(takeFirst, &image);
  return image;
}

Record *attach() {
  const char *path = secure_getenv(RecordVariable);
  if (path == nullptr)
    return nullptr;
  const int savedError = errno;
  Record *record = mapRecord(path);
  if (record != nullptr && !isOurs(*record)) {
    munmap(record, sizeof(Record));
    record = nullptr;
  }
  errno = savedError;
  return record;
}

} // namespace quern::runtime::profile
