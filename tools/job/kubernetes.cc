#include "tools/job/kubernetes.h"

#include <fmt/format.h>
#include <sodium.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

namespace rowhouse {
namespace {

constexpr int kMetricsPort = 9100;

// Kubernetes reads YAML 1.1, in which an unquoted no, 1e3 or 2024-01-01 is no text.
bool NeedsQuotes(const std::string& text) {
  bool unused = false;
  const auto is_plain = [](char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '/' || c == '.';
  };
  return std::isalpha(text[0]) == 0 || !std::ranges::all_of(text, is_plain) ||
         YAML::convert<bool>::decode(YAML::Node(text), unused);
}

void Emit(const Tree& value, YAML::Emitter& yaml) {
  if (value.is_string()) {
    const auto text = value.get<std::string>();
    yaml << (NeedsQuotes(text) ? YAML::SingleQuoted : YAML::Auto) << text;
  } else if (value.is_primitive()) {
    yaml << value.dump();
  } else {
    yaml << (value.is_object() ? YAML::BeginMap : YAML::BeginSeq);
    for (const auto& item : value.items()) {
      if (value.is_object()) yaml << item.key();
      Emit(item.value(), yaml);
    }
    yaml << (value.is_object() ? YAML::EndMap : YAML::EndSeq);
  }
}

Tree HealthProbe(std::string_view path, int period_seconds, int failures) {
  return {{"httpGet", {{"path", path}, {"port", "metrics"}}},
          {"periodSeconds", period_seconds},
          {"timeoutSeconds", 5},
          {"failureThreshold", failures}};
}

std::string Base64(std::string_view bytes) {
  constexpr int kVariant = sodium_base64_VARIANT_ORIGINAL;
  std::string text(sodium_base64_encoded_len(bytes.size(), kVariant), '\0');
  sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()),
                    bytes.size(), kVariant);
  text.pop_back();
  return text;
}

// A secret's keys cannot contain a slash, so each is mapped to its file's path.
std::map<std::string, Path> FilesByKey(const Path& folder) {
  std::map<std::string, Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    const Path file = entry.path().lexically_relative(folder);
    std::string key = file;
    std::ranges::replace(key, '/', '_');
    files[key] = file;
  }
  return files;
}

}  // namespace

Tree ClaimSource(std::string_view claim) {
  return {{"persistentVolumeClaim", {{"claimName", claim}}}};
}

Objects::Objects(std::string component, const ManifestOptions& options)
    : component_(std::move(component)), options_(options), name_(options.name + "-" + component_) {}

std::string Objects::Secret(const Path& folder) const {
  Tree data;
  for (const auto& [key, file] : FilesByKey(folder))
    data[key] = Base64(ReadFile(folder / file, SIZE_MAX));
  return Document("v1", "Secret", {{"immutable", true}, {"data", data}});
}

Tree Objects::SecretSource(const Path& folder) const {
  Tree items;
  for (const auto& [key, file] : FilesByKey(folder))
    items.push_back({{"key", key}, {"path", file.native()}});
  return {{"secret", {{"secretName", name_}, {"defaultMode", 0440}, {"items", items}}}};
}

Tree Objects::Selector() const {
  Tree selector = Labels(/*with_component=*/true);
  selector.erase("app.kubernetes.io/name");
  return selector;
}

std::string Objects::Service(uint16_t port) const {
  return Document(
      "v1", "Service",
      {{"spec",
        {{"selector", Selector()}, {"ports", One({{"name", "rowhouse"}, {"port", port}})}}}});
}

std::string Objects::Claim() const {
  const Tree requests = {{"storage", fmt::format("{}Gi", options_.snapshots_gb)}};
  return Document(
      "v1", "PersistentVolumeClaim",
      {{"spec", {{"accessModes", One("ReadWriteOnce")}, {"resources", {{"requests", requests}}}}}});
}

Tree Objects::Labels(bool with_component) const {
  Tree labels = {{"app.kubernetes.io/name", "rowhouse"},
                 {"app.kubernetes.io/instance", options_.name}};
  if (with_component) labels["app.kubernetes.io/component"] = component_;
  return labels;
}

std::string Objects::Document(std::string_view version, std::string_view kind,
                              const Tree& rest) const {
  Tree object = {{"apiVersion", version},
                 {"kind", kind},
                 {"metadata", {{"name", name_}, {"labels", Labels(/*with_component=*/false)}}}};
  object.update(rest);
  YAML::Emitter yaml;
  Emit(object, yaml);
  return fmt::format("---\n{}\n", yaml.c_str());
}

Tree Objects::Container(std::string_view command, std::vector<std::string> arguments,
                        std::string_view readiness_path) const {
  const std::string memory = fmt::format("{}Gi", options_.memory_gb);
  arguments.insert(arguments.end(),
                   {"--bind=0.0.0.0", fmt::format("--metrics_endpoint=0.0.0.0:{}", kMetricsPort)});
  return {{"name", "rowhouse"},
          {"image", options_.image},
          {"command", Tree::array({"rowhouse", command})},
          {"args", arguments},
          {"workingDir", kPodDataFolder},
          {"ports", One({{"name", "metrics"}, {"containerPort", kMetricsPort}})},
          {"readinessProbe", HealthProbe(readiness_path, 2, 15)},
          {"livenessProbe", HealthProbe("/healthz", 10, 6)},
          {"resources",
           {{"requests", {{"cpu", std::to_string(options_.threads)}, {"memory", memory}}},
            {"limits", {{"memory", memory}}}}},
          {"securityContext",
           {{"allowPrivilegeEscalation", false},
            {"readOnlyRootFilesystem", true},
            {"capabilities", {{"drop", One("ALL")}}}}}};
}

Tree Objects::Pod(std::string_view command, std::vector<std::string> arguments,
                  std::vector<PodVolume> volumes, std::string_view readiness_path) const {
  constexpr int kUser = 10001;
  Tree container = Container(command, std::move(arguments), readiness_path);
  volumes.insert(volumes.begin() + 1, {"scratch", "/tmp"});
  Tree sources;
  for (const auto& [name, place, source] : volumes) {
    container["volumeMounts"].push_back({{"name", name}, {"mountPath", place.native()}});
    sources.emplace_back(Tree{{"name", name}}).update(source);
  }
  const Tree metadata = {
      {"labels", Labels(/*with_component=*/true)},
      {"annotations",
       {{"prometheus.io/scrape", "true"}, {"prometheus.io/port", std::to_string(kMetricsPort)}}}};
  const Tree spec = {{"restartPolicy", "Never"},
                     {"terminationGracePeriodSeconds", options_.seconds_to_stop},
                     {"automountServiceAccountToken", false},
                     {"enableServiceLinks", false},
                     {"securityContext",
                      {{"runAsNonRoot", true},
                       {"runAsUser", kUser},
                       {"runAsGroup", kUser},
                       {"fsGroup", kUser},
                       {"fsGroupChangePolicy", "OnRootMismatch"},
                       {"seccompProfile", {{"type", "RuntimeDefault"}}}}},
                     {"containers", One(container)},
                     {"volumes", sources}};
  return {{"metadata", metadata}, {"spec", spec}};
}

std::unique_ptr<FileWriter> CreateSecretsFile(Disk& disk, const Path& folder) {
  using std::filesystem::perms;
  std::unique_ptr<FileWriter> secrets = disk.Create(folder / "secrets.yaml");
  std::filesystem::permissions(folder / "secrets.yaml", perms::owner_read | perms::owner_write);
  return secrets;
}

}  // namespace rowhouse
