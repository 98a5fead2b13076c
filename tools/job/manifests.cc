#include "tools/job/manifests.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <map>

#include "ps/wire/endpoint.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using fmt::arg;

// Where a pod has its keys and settings.
constexpr std::string_view kPodJobFolder = "/etc/rowhouse";

constexpr std::string_view kHead = R"(---
apiVersion: {version}
kind: {kind}
metadata:
  name: {name}
  labels:
    app.kubernetes.io/name: rowhouse
    app.kubernetes.io/instance: {instance}
)";

constexpr std::string_view kService = R"(spec:
  selector:
    app.kubernetes.io/instance: {instance}
    app.kubernetes.io/component: {component}
  ports:
    - {{name: rowhouse, port: {port}}}
)";

constexpr std::string_view kClaim = R"(spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {{storage: {gb}Gi}}
)";

constexpr std::string_view kJob = R"(spec:
  backoffLimit: {max_restarts}
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{{type: DisruptionTarget, status: "True"}}]
      # Wrong flags or input, which a restart would not mend.
      - action: FailJob
        onExitCodes: {{operator: In, values: [2]}}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rowhouse
        app.kubernetes.io/instance: {instance}
        app.kubernetes.io/component: {component}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: {seconds_to_stop}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {{type: RuntimeDefault}}
      containers:
        - name: rowhouse
          image: {image}
          command: [rowhouse, train]
          args:
            - --job={job_folder}
            - --bind=0.0.0.0
            - --metrics_endpoint=0.0.0.0:9100
          workingDir: {working_folder}
          ports:
            - {{name: metrics, containerPort: 9100}}
          readinessProbe:
            httpGet: {{path: /healthz, port: metrics}}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 15
          livenessProbe:
            httpGet: {{path: /healthz, port: metrics}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {{cpu: "{threads}", memory: {memory_gb}Gi}}
            limits: {{memory: {memory_gb}Gi}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {{drop: [ALL]}}
          volumeMounts:
{mounts}      volumes:
{volumes})";

// YAML reads it as text, whatever it looks like.
std::string Quoted(std::string_view printable) {
  std::string quoted = "'";
  for (const char c : printable) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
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
    std::string text = Head("v1", "Secret") + "immutable: true\ndata:\n";
    for (const auto& [key, file] : files_)
      text += fmt::format("  {}: {}\n", key, Base64(ReadFile(folder_ / file, SIZE_MAX)));
    return text;
  }

  std::string Service(uint16_t port) const {
    return Head("v1", "Service") + fmt::format(kService, arg("instance", Quoted(options_.name)),
                                               arg("component", own_.name()), arg("port", port));
  }

  std::string AnyClaim() const {
    if (!KeepsState()) return "";
    return Head("v1", "PersistentVolumeClaim") +
           fmt::format(kClaim, arg("gb", options_.snapshots_gb));
  }

  std::string BatchJob() const {
    std::string mounts;
    std::string volumes;
    const auto mount = [&](std::string_view volume, const Path& place, std::string_view source) {
      mounts += fmt::format("            - {{name: {}, mountPath: {}}}\n", volume,
                            Quoted(place.native()));
      volumes += fmt::format("        - name: {}\n          {}\n", volume, source);
    };
    const auto claim = [](std::string_view name) {
      return fmt::format("persistentVolumeClaim: {{claimName: {}}}", Quoted(name));
    };
    mount("job", kPodJobFolder, SecretSource());
    mount("scratch", "/tmp", "emptyDir: {}");
    mount("data", kPodDataFolder,
          own_.role == JobRole::kServer ? "emptyDir: {}" : claim(options_.data_claim));
    if (KeepsState()) mount("snapshots", options_.snapshot_dir, claim(name_));
    return Head("batch/v1", "Job") +
           fmt::format(kJob, arg("instance", Quoted(options_.name)), arg("component", own_.name()),
                       arg("max_restarts", options_.max_restarts),
                       arg("seconds_to_stop", options_.seconds_to_stop),
                       arg("image", Quoted(options_.image)), arg("job_folder", kPodJobFolder),
                       arg("working_folder", kPodDataFolder), arg("threads", options_.threads),
                       arg("memory_gb", options_.memory_gb), arg("mounts", mounts),
                       arg("volumes", volumes));
  }

 private:
  bool KeepsState() const {
    return own_.role == JobRole::kServer ||
           (own_.role == JobRole::kTrainer && options_.trainers_keep_state);
  }

  std::string Head(std::string_view version, std::string_view kind) const {
    return fmt::format(kHead, arg("version", version), arg("kind", kind), arg("name", name_),
                       arg("instance", Quoted(options_.name)));
  }

  // A secret's keys hold no slash, so each is told its file.
  std::string SecretSource() const {
    std::string text = fmt::format(
        "secret:\n            secretName: {}\n            defaultMode: 0440\n            items:",
        name_);
    for (const auto& [key, file] : files_)
      text += fmt::format("\n              - {{key: {}, path: {}}}", key, file.native());
    return text;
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
