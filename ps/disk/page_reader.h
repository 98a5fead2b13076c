#ifndef PS_DISK_PAGE_READER_H_
#define PS_DISK_PAGE_READER_H_

#include <linux/aio_abi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ps/disk/page_file.h"

namespace rowhouse {

// Reads many scattered pages at once, through the kernel's asynchronous I/O. That gives several
// times as many pages a second as one read after another, for a fraction of the CPU time. It is for
// one thread at a time.
class PageReader {
 public:
  struct Page {
    const PageFile* file;
    uint64_t number;
  };

  PageReader() = default;
  PageReader(const PageReader&) = delete;
  PageReader& operator=(const PageReader&) = delete;
  ~PageReader();

  // The pages are of one size. Calls visit(i, page) for each, once it is checked.
  void Read(std::span<const Page> pages, const std::function<void(size_t, const char*)>& visit);

 private:
  std::vector<bool> ReadWave(std::span<const Page> pages, char* room);

  aio_context_t context_ = 0;
  PageBuffer buffer_;
};

}  // namespace rowhouse

#endif  // PS_DISK_PAGE_READER_H_
