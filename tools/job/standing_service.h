// The objects with which Kubernetes keeps `rowhouse serve` running: durable leaders, and their
// followers.
#ifndef TOOLS_JOB_STANDING_SERVICE_H_
#define TOOLS_JOB_STANDING_SERVICE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "ps/base/disk.h"
#include "tools/job/manifests.h"

namespace rowhouse {

struct ServiceSpec {
  uint32_t servers = 1;
  // Of each server.
  uint32_t followers = 0;
  // For every process, as in --threads=2.
  std::vector<std::string> arguments{};
};

// What a client connects to: the leaders for copy 0, and else that set of followers.
std::string ServiceEndpoints(const ServiceSpec& service, const ManifestOptions& options,
                             uint32_t copy);

// Makes `folder`, with service.yaml, secrets.yaml and new keys, whole or not at all. It must be
// absent or empty.
void WriteService(Disk& disk, const Path& folder, const ServiceSpec& service,
                  const ManifestOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_JOB_STANDING_SERVICE_H_
