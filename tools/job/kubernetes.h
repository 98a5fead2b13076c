// The objects that Kubernetes needs for one of our processes, as YAML documents.
#ifndef TOOLS_JOB_KUBERNETES_H_
#define TOOLS_JOB_KUBERNETES_H_

#include <nlohmann/json.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ps/base/disk.h"
#include "tools/job/manifests.h"

namespace rowhouse {

// An object as a tree of maps and lists.
using Tree = nlohmann::ordered_json;

inline Tree One(Tree item) { return Tree::array({std::move(item)}); }

struct PodVolume {
  std::string name;
  Path place;
  Tree source = {{"emptyDir", Tree::object()}};
};

Tree ClaimSource(std::string_view claim);

class Objects {
 public:
  // Their name is the options', a dash and the component.
  Objects(std::string component, const ManifestOptions& options);

  const std::string& name() const { return name_; }

  // It holds all files of the folder, and the volume has them as they are there.
  std::string Secret(const Path& folder) const;
  Tree SecretSource(const Path& folder) const;
  std::string Service(uint16_t port) const;
  std::string Claim() const;

  // The template of a pod that runs that command of ours, with its metrics, probes and a /tmp.
  Tree Pod(std::string_view command, std::vector<std::string> arguments,
           std::vector<PodVolume> volumes, std::string_view readiness_path) const;
  Tree Selector() const;
  std::string Document(std::string_view version, std::string_view kind, const Tree& rest) const;

 private:
  Tree Labels(bool with_component) const;
  Tree Container(std::string_view command, std::vector<std::string> arguments,
                 std::string_view readiness_path) const;

  std::string component_;
  const ManifestOptions& options_;
  std::string name_;
};

// Makes secrets.yaml in that folder, which is private before it holds anything.
std::unique_ptr<FileWriter> CreateSecretsFile(Disk& disk, const Path& folder);

}  // namespace rowhouse

#endif  // TOOLS_JOB_KUBERNETES_H_
