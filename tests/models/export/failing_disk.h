#ifndef TESTS_MODELS_EXPORT_FAILING_DISK_H_
#define TESTS_MODELS_EXPORT_FAILING_DISK_H_

#include <memory>
#include <string_view>
#include <utility>

#include "ps/base/disk.h"
#include "ps/base/error.h"

namespace rowhouse {

// The real disk, until its operations run out.
class FailingDisk : public Disk {
 public:
  explicit FailingDisk(int operations) : left_(operations) {}

  void MakeFolder(const Path& folder) override { Use().MakeFolder(folder); }
  std::unique_ptr<FileWriter> Create(const Path& file) override {
    return std::make_unique<Writer>(*this, Use().Create(file));
  }
  void Replace(const Path& from, const Path& to) override { Use().Replace(from, to); }
  void Remove(const Path& path) noexcept override { SystemDisk().Remove(path); }

 private:
  struct Writer : FileWriter {
    Writer(FailingDisk& disk, std::unique_ptr<FileWriter> file)
        : disk(disk), file(std::move(file)) {}
    void Append(std::string_view bytes) override {
      disk.Use();
      file->Append(bytes);
    }
    void Close() override {
      disk.Use();
      file->Close();
    }

    FailingDisk& disk;
    std::unique_ptr<FileWriter> file;
  };

  Disk& Use() {
    if (left_-- <= 0) throw Error("disk full");
    return SystemDisk();
  }

  int left_;
};

}  // namespace rowhouse

#endif  // TESTS_MODELS_EXPORT_FAILING_DISK_H_
