#ifndef TESTS_SUPPORT_SAVE_NET_H_
#define TESTS_SUPPORT_SAVE_NET_H_

#include "models/export/saved_net.h"

namespace rowhouse {

inline void SaveNet(Disk& disk, const Path& folder, const NetConfig& config,
                    std::span<const TableView> tables) {
  const std::unique_ptr<ModelSink> sink = NewNetSink(disk, folder, config);
  for (size_t table = 0; table < tables.size(); ++table) sink->Append(table, tables[table]);
  sink->Publish();
}

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_SAVE_NET_H_
