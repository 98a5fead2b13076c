#ifndef PS_CLIENT_TOP_K_H_
#define PS_CLIENT_TOP_K_H_

#include <vector>

#include "ps/client/backend.h"
#include "ps/client/lookups.h"

namespace rowhouse {

// Searches all shards slice by slice, and keeps each query's best rows here.
std::vector<std::vector<ScoredKey>> FindTopK(Backend& backend, const TableSpec& table,
                                             const TopKQuery& query);

}  // namespace rowhouse

#endif  // PS_CLIENT_TOP_K_H_
