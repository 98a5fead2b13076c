#include "tools/job/manifests.h"

#include <fmt/format.h>
#include <sodium.h>
#include <yaml-cpp/yaml.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "ps/wire/endpoint.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
// An object as a tree of maps and lists, which Emit writes as YAML.
using Tree = nlohmann::ordered_json;

// Where a pod has its keys and settings.
constexpr std::string_view kPodJobFolder = "/etc/rowhouse";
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

Tree One(Tree item) { return Tree::array({std::move(item)}); }

Tree HealthProbe(int period_seconds, int failures) {
  return {{"httpGet", {{"path", "/healthz"}, {"port", "metrics"}}},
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

// The objects of one process.
class Objects {
 public:
  Objects(const Path& job_folder, JobProcess own, const ManifestOptions& options)
      : own_(own),
        options_(options),
        name_(ObjectName(options.name, own)),
        folder_(job_folder / own.name()) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
      if (!entry.is_regular_file()) continue;
      const Path file = entry.path().lexically_relative(folder_);
      std::string key = file;
      std::ranges::replace(key, '/', '_');
      files_[key] = file;
    }
  }

  std::string Secret() const {
    Tree data;
    for (const auto& [key, file] : files_) data[key] = Base64(ReadFile(folder_ / file, SIZE_MAX));
    return Document("v1", "Secret", {{"immutable", true}, {"data", data}});
  }

  std::string Service(uint16_t port) const {
    Tree selector = Labels(/*with_component=*/true);
    selector.erase("app.kubernetes.io/name");
    return Document(
        "v1", "Service",
        {{"spec",
          {{"selector", selector}, {"ports", One({{"name", "rowhouse"}, {"port", port}})}}}});
  }

  std::string AnyClaim() const {
    if (!KeepsState()) return "";
    const Tree requests = {{"storage", fmt::format("{}Gi", options_.snapshots_gb)}};
    return Document(
        "v1", "PersistentVolumeClaim",
        {{"spec",
          {{"accessModes", One("ReadWriteOnce")}, {"resources", {{"requests", requests}}}}}});
  }

  std::string BatchJob() const {
    const Tree rules = {
        {{"action", "Ignore"},
         {"onPodConditions", One({{"type", "DisruptionTarget"}, {"status", "True"}})}},
        // Wrong flags or input, which a restart would not mend.
        {{"action", "FailJob"}, {"onExitCodes", {{"operator", "In"}, {"values", One(2)}}}}};
    const Tree metadata = {
        {"labels", Labels(/*with_component=*/true)},
        {"annotations",
         {{"prometheus.io/scrape", "true"}, {"prometheus.io/port", std::to_string(kMetricsPort)}}}};
    return Document("batch/v1", "Job",
                    {{"spec",
                      {{"backoffLimit", options_.max_restarts},
                       {"podReplacementPolicy", "Failed"},
                       {"podFailurePolicy", {{"rules", rules}}},
                       {"template", {{"metadata", metadata}, {"spec", Pod()}}}}}});
  }

 private:
  bool KeepsState() const {
    return own_.role == JobRole::kServer ||
           (own_.role == JobRole::kTrainer && options_.trainers_keep_state);
  }

  Tree Labels(bool with_component) const {
    Tree labels = {{"app.kubernetes.io/name", "rowhouse"},
                   {"app.kubernetes.io/instance", options_.name}};
    if (with_component) labels["app.kubernetes.io/component"] = own_.name();
    return labels;
  }

  std::string Document(std::string_view version, std::string_view kind, const Tree& rest) const {
    Tree object = {{"apiVersion", version},
                   {"kind", kind},
                   {"metadata", {{"name", name_}, {"labels", Labels(/*with_component=*/false)}}}};
    object.update(rest);
    YAML::Emitter yaml;
    Emit(object, yaml);
    return fmt::format("---\n{}\n", yaml.c_str());
  }

  Tree Container() const {
    const std::string memory = fmt::format("{}Gi", options_.memory_gb);
    return {{"name", "rowhouse"},
            {"image", options_.image},
            {"command", Tree::array({"rowhouse", "train"})},
            {"args",
             {fmt::format("--job={}", kPodJobFolder), "--bind=0.0.0.0",
              fmt::format("--metrics_endpoint=0.0.0.0:{}", kMetricsPort)}},
            {"workingDir", kPodDataFolder},
            {"ports", One({{"name", "metrics"}, {"containerPort", kMetricsPort}})},
            {"readinessProbe", HealthProbe(2, 15)},
            {"livenessProbe", HealthProbe(10, 6)},
            {"resources",
             {{"requests", {{"cpu", std::to_string(options_.threads)}, {"memory", memory}}},
              {"limits", {{"memory", memory}}}}},
            {"securityContext",
             {{"allowPrivilegeEscalation", false},
              {"readOnlyRootFilesystem", true},
              {"capabilities", {{"drop", One("ALL")}}}}}};
  }

  Tree Pod() const {
    constexpr int kUser = 10001;
    Tree container = Container();
    Tree volumes;
    const auto mount = [&](std::string_view name, const Path& place, const Tree& source) {
      container["volumeMounts"].push_back({{"name", name}, {"mountPath", place.native()}});
      volumes.emplace_back(Tree{{"name", name}}).update(source);
    };
    const auto claim = [](std::string_view name) {
      return Tree{{"persistentVolumeClaim", {{"claimName", name}}}};
    };
    const Tree empty = {{"emptyDir", Tree::object()}};
    // A secret's keys hold no slash, so each is told its file.
    Tree items;
    for (const auto& [key, file] : files_) items.push_back({{"key", key}, {"path", file.native()}});
    mount("job", kPodJobFolder,
          {{"secret", {{"secretName", name_}, {"defaultMode", 0440}, {"items", items}}}});
    mount("scratch", "/tmp", empty);
    mount("data", kPodDataFolder,
          own_.role == JobRole::kServer ? empty : claim(options_.data_claim));
    if (KeepsState()) mount("snapshots", options_.snapshot_dir, claim(name_));
    return {{"restartPolicy", "Never"},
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
            {"volumes", volumes}};
  }

  JobProcess own_;
  const ManifestOptions& options_;
  std::string name_;
  Path folder_;
  std::map<std::string, Path> files_;
};

}  // namespace

std::string ObjectName(std::string_view job_name, JobProcess process) {
  return fmt::format("{}-{}", job_name, process.name());
}

void WriteManifests(Disk& disk, const Path& job_folder, const JobSpec& job,
                    const ManifestOptions& options) {
  // Private before it holds anything.
  const std::unique_ptr<FileWriter> secrets = disk.Create(job_folder / "secrets.yaml");
  fs::permissions(job_folder / "secrets.yaml", fs::perms::owner_read | fs::perms::owner_write);
  const std::unique_ptr<FileWriter> rest = disk.Create(job_folder / "job.yaml");
  for (const JobProcess process : job.Processes()) {
    const Objects objects(job_folder, process, options);
    secrets->Append(objects.Secret());
    if (process.role != JobRole::kTrainer) {
      const std::string& list = job.flags.at(EndpointsFlag(process.role));
      rest->Append(objects.Service(ParseEndpoints(list).at(process.id).port));
    }
    rest->Append(objects.AnyClaim());
    rest->Append(objects.BatchJob());
  }
  secrets->Close();
  rest->Close();
}

}  // namespace rowhouse
