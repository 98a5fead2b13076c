#ifndef TESTS_WORKER_DATA_FILLING_DISK_H_
#define TESTS_WORKER_DATA_FILLING_DISK_H_

#include <memory>

#include "ps/base/disk.h"
#include "ps/base/error.h"

namespace rowhouse {

// The real disk. After so many calls of Create and Replace, the next one throws Error("full").
class FillingDisk : public Disk {
 public:
  explicit FillingDisk(int operations) : left_(operations) {}

  void MakeFolder(const Path& folder) override { SystemDisk().MakeFolder(folder); }
  std::unique_ptr<FileWriter> Create(const Path& file) override { return Spend().Create(file); }
  void Replace(const Path& from, const Path& to) override { Spend().Replace(from, to); }
  void Remove(const Path& path) noexcept override { SystemDisk().Remove(path); }

 private:
  Disk& Spend() {
    if (left_-- == 0) throw Error("full");
    return SystemDisk();
  }

  int left_;
};

}  // namespace rowhouse

#endif  // TESTS_WORKER_DATA_FILLING_DISK_H_
