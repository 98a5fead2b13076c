#include "worker/data/partition_files.h"

#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "worker/data/cifar.h"
#include "worker/data/id_files.h"
#include "worker/data/idx.h"
#include "worker/data/number_table.h"
#include "worker/data/vocab_files.h"

namespace rowhouse {

namespace {

namespace fs = std::filesystem;

constexpr int kPartitionVersion = 1;
constexpr size_t kLargestPartitionManifest = 256 << 20;
constexpr std::string_view kManifestFile = "partition.json";
constexpr std::string_view kPictureFile = "labels.svg";

// Where a link or ".." leads, as that is what is replaced.
Path Resolved(const Path& out) {
  std::error_code error;
  const Path path = fs::canonical(out, error);
  return error ? out : path;
}

// All that is in the folder, relative to it.
std::set<std::string> EntriesOf(const Path& folder) {
  std::set<std::string> entries;
  try {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      entries.insert(entry.path().lexically_relative(folder));
    }
  } catch (const fs::filesystem_error& error) {
    Fail<InputError>("{}: cannot list the folder: {}; change $out", folder.string(),
                     error.code().message());
  }
  return entries;
}

// Nothing if the manifest is missing, or is not ours.
std::set<std::string> ListedEntries(const Path& folder) {
  if (std::error_code error; !is_regular_file(folder / kManifestFile, error)) return {};
  try {
    const auto json =
        nlohmann::json::parse(ReadFile(folder / kManifestFile, kLargestPartitionManifest));
    if (json.at("format_version") != kPartitionVersion) return {};
    std::set<std::string> entries = json.at("entries");
    entries.emplace(kManifestFile);
    return entries;
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

[[noreturn]] void FailAtForeign(const Path& path) {
  Fail<InputError>("{}: in the way, and not from `rowhouse partition`; move it, or change $out",
                   path.string());
}

void WriteIds(Disk& disk, const Path& file, const RowCache& rows) {
  const std::unique_ptr<FileWriter> writer = disk.Create(file);
  std::string line;
  rows.Scan([&](const Example& row) {
    FormatIdRow(row, line);
    writer->Append(line);
  });
  writer->Close();
}

class FolderWriter {
 public:
  FolderWriter(const Dataset& dataset, Disk& disk, Path root)
      : dataset_(dataset), disk_(disk), root_(std::move(root)) {}

  void WriteRows(const Path& folder, bool is_test, const RowCache& rows) {
    ThrowIfInterrupted();
    disk_.MakeFolder(root_ / folder);
    const Path csv = folder / (is_test ? "test.csv" : "train.csv");
    if (!dataset_.input) {
      WriteIds(disk_, root_ / csv, rows);
      id_files_.push_back(csv);
    } else if (dataset_.input->value == InputShape::Value::kFloat) {
      WriteNumberTable(disk_, root_ / csv, *dataset_.input, rows);
    } else if (dataset_.input == kCifarShape) {
      WriteCifar(disk_, root_ / folder / (is_test ? "test_batch.bin" : "data_batch_1.bin"), rows);
    } else {
      const std::string stem = root_ / folder / (is_test ? "t10k" : "train");
      WriteIdx(disk_, stem + "-images-idx3-ubyte", stem + "-labels-idx1-ubyte", *dataset_.input,
               rows);
    }
  }

  void WriteVocabulary() {
    if (dataset_.names) {
      WriteVocabFiles(disk_, root_, *dataset_.names, dataset_.unknown_tags, id_files_);
      return;
    }
    // Only a folder with names can say what the ids beyond the vocabulary are.
    if (dataset_.unknown_tags.size() > 0) {
      Fail<InputError>(
          "the test rows have tags that the vocabulary lacks; give the vocab files that were "
          "prepared with them");
    }
    WriteFile(disk_, root_ / kWordCountFile, fmt::format("{}\n", dataset_.words));
    WriteFile(disk_, root_ / kTagCountFile, fmt::format("{}\n", dataset_.tags));
  }

 private:
  const Dataset& dataset_;
  Disk& disk_;
  Path root_;
  std::vector<std::string> id_files_;
};

}  // namespace

void CheckPartitionFolder(const Path& out) {
  if (!PathExists(out)) return;
  std::error_code error;
  if (!is_directory(out, error)) FailAtForeign(out);
  if (equivalent(out, ".", error)) {
    Fail<InputError>(
        "{}: the working folder cannot be replaced; name a new one, as in $out=clients",
        out.string());
  }
  const std::set<std::string> ours = ListedEntries(out);
  for (const std::string& entry : EntriesOf(out)) {
    if (!ours.contains(entry)) FailAtForeign(out / entry);
  }
}

void WritePartition(const Dataset& dataset, std::span<const RowCache> parts,
                    std::string_view picture, const Path& out, Disk& disk) {
  Staged staged(disk, Resolved(out));
  FolderWriter writer(dataset, disk, staged.path());
  for (size_t client = 0; client < parts.size(); ++client) {
    writer.WriteRows(fmt::format("client_{}", client), /*is_test=*/false, parts[client]);
  }
  if (dataset.test) writer.WriteRows("test", /*is_test=*/true, *dataset.test);
  if (!dataset.input) writer.WriteVocabulary();
  WriteFile(disk, staged.path() / kPictureFile, picture);
  const nlohmann::json manifest = {{"format_version", kPartitionVersion},
                                   {"entries", EntriesOf(staged.path())}};
  WriteFile(disk, staged.path() / kManifestFile, manifest.dump(2) + "\n");
  CheckPartitionFolder(out);
  staged.Publish();
}

}  // namespace rowhouse
