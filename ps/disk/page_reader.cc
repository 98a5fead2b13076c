#include "ps/disk/page_reader.h"

#include <glog/logging.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace rowhouse {

constexpr size_t kPagesInAWave = 256;

PageReader::~PageReader() {
  if (context_ != 0) syscall(SYS_io_destroy, context_);
}

// Returns which were read. The kernel may take none, as in a sandbox that has no such calls.
std::vector<bool> PageReader::ReadWave(std::span<const Page> pages, char* room) {
  std::vector<bool> was_read(pages.size());
  if (pages.size() == 1 || (context_ == 0 && syscall(SYS_io_setup, kPagesInAWave, &context_) != 0))
    return was_read;
  const size_t bytes = pages[0].file->layout().bytes();
  std::array<iocb, kPagesInAWave> requests;
  std::array<iocb*, kPagesInAWave> list;
  for (size_t i = 0; i < pages.size(); ++i) {
    iocb& request = *(list[i] = &(requests[i] = {}));
    request.aio_data = i;
    request.aio_lio_opcode = IOCB_CMD_PREAD;
    request.aio_fildes = pages[i].file->descriptor();
    request.aio_buf = reinterpret_cast<uintptr_t>(room + i * bytes);
    request.aio_nbytes = bytes;
    request.aio_offset = static_cast<int64_t>(pages[i].number * bytes);
  }
  std::array<io_event, kPagesInAWave> events;
  for (int64_t left = syscall(SYS_io_submit, context_, pages.size(), list.data()); left > 0;) {
    const int64_t ended = syscall(SYS_io_getevents, context_, left, left, events.data(), nullptr);
    PCHECK(ended >= 0 || errno == EINTR);
    for (int64_t i = 0; i < ended; ++i, --left)
      was_read[events[i].data] = events[i].res == static_cast<int64_t>(bytes);
  }
  return was_read;
}

void PageReader::Read(std::span<const Page> pages,
                      const std::function<void(size_t, const char*)>& visit) {
  if (pages.empty()) return;
  const size_t bytes = pages[0].file->layout().bytes();
  const size_t most = std::min(kPagesInAWave, (8 << 20) / bytes + 1);
  char* const room = buffer_.Room(std::min(most, pages.size()) * bytes);
  for (size_t first = 0; first < pages.size(); first += most) {
    const std::span<const Page> wave = pages.subspan(first, std::min(most, pages.size() - first));
    const std::vector<bool> was_read = ReadWave(wave, room);
    for (size_t i = 0; i < wave.size(); ++i) {
      const auto [file, number] = wave[i];
      was_read[i] ? file->Check(number, room + i * bytes) : file->Read(number, 1, room + i * bytes);
      visit(first + i, room + i * bytes);
    }
  }
}

}  // namespace rowhouse
