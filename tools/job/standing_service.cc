#include "tools/job/standing_service.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "ps/wire/keys.h"
#include "tools/job/job_folder.h"
#include "tools/job/kubernetes.h"

namespace rowhouse {
namespace {

constexpr uint16_t kServicePort = 6000;

std::string ComponentOf(uint32_t copy, uint32_t server) {
  return copy == 0 ? fmt::format("server{}", server) : fmt::format("follower{}-{}", copy, server);
}

std::string EndpointOf(const ManifestOptions& options, uint32_t copy, uint32_t server) {
  return fmt::format("{}:{}", Objects(ComponentOf(copy, server), options).name(), kServicePort);
}

// A StatefulSet never runs two pods at once, which would be two leaders.
std::string StatefulSet(const Objects& objects, const std::vector<std::string>& arguments,
                        std::vector<PodVolume> volumes, const ManifestOptions& options) {
  volumes.push_back({"data", kPodDataFolder});
  volumes.push_back({"snapshots", options.snapshot_dir, ClaimSource(objects.name())});
  Tree pod = objects.Pod("serve", arguments, std::move(volumes), "/readyz");
  pod["spec"]["restartPolicy"] = "Always";
  return objects.Document("apps/v1", "StatefulSet",
                          {{"spec",
                            {{"serviceName", objects.name()},
                             {"replicas", 1},
                             {"selector", {{"matchLabels", objects.Selector()}}},
                             {"template", pod}}}});
}

void WriteServiceFiles(Disk& disk, const Path& folder, const ServiceSpec& service,
                       const ManifestOptions& options) {
  const Path keys = folder / "keys";
  MakeKeys(keys, std::array{std::string(kUsualClient)});
  MakeKeys(keys, std::array<std::string, 2>{"reader", "follower"}, /*read_only=*/true);
  const Objects server_keys("server-keys", options);
  const Objects follower_keys("follower-keys", options);
  const std::unique_ptr<FileWriter> secrets = CreateSecretsFile(disk, folder);
  secrets->Append(server_keys.Secret(keys / "server"));
  if (service.followers > 0) secrets->Append(follower_keys.Secret(keys / "follower"));
  secrets->Close();

  const std::unique_ptr<FileWriter> rest = disk.Create(folder / "service.yaml");
  for (uint32_t copy = 0; copy <= service.followers; ++copy) {
    for (uint32_t server = 0; server < service.servers; ++server) {
      std::vector<PodVolume> volumes = {
          {"keys", "/etc/rowhouse/server", server_keys.SecretSource(keys / "server")}};
      std::vector<std::string> arguments = {
          "--endpoints=" + ServiceEndpoints(service, options, copy),
          "--current_endpoint=" + EndpointOf(options, copy, server),
          "--key_dir=" + volumes.back().place.native(), "--durable"};
      if (copy > 0) {
        volumes.push_back({"follower-keys", "/etc/rowhouse/follower",
                           follower_keys.SecretSource(keys / "follower")});
        arguments.push_back("--follow=" + EndpointOf(options, 0, server));
        arguments.push_back("--follow_key_dir=" + volumes.back().place.native());
      }
      arguments.insert(arguments.end(), service.arguments.begin(), service.arguments.end());
      const Objects objects(ComponentOf(copy, server), options);
      rest->Append(objects.Service(kServicePort) + objects.Claim() +
                   StatefulSet(objects, arguments, volumes, options));
    }
  }
  rest->Close();
}

}  // namespace

std::string ServiceEndpoints(const ServiceSpec& service, const ManifestOptions& options,
                             uint32_t copy) {
  std::vector<std::string> endpoints(service.servers);
  for (uint32_t server = 0; server < service.servers; ++server)
    endpoints[server] = EndpointOf(options, copy, server);
  return fmt::format("{}", fmt::join(endpoints, ","));
}

void WriteService(Disk& disk, const Path& folder, const ServiceSpec& service,
                  const ManifestOptions& options) {
  WriteNewFolder(disk, folder,
                 [&](const Path& staged) { WriteServiceFiles(disk, staged, service, options); });
}

}  // namespace rowhouse
