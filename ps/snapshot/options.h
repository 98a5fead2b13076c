#ifndef PS_SNAPSHOT_OPTIONS_H_
#define PS_SNAPSHOT_OPTIONS_H_

#include "ps/base/disk.h"

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace rowhouse {

struct SnapshotOptions {
  // One process's own.
  Path folder{};
  // Without it there is no thread, and all I/O happens inside the calls: for simulations.
  bool background = true;
  // The file system, if not the real one. It must outlive its users.
  rocksdb::Env* env = nullptr;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_OPTIONS_H_
