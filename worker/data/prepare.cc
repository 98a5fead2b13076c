#include "worker/data/prepare.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "ps/base/fail.h"
#include "worker/data/corpus.h"
#include "worker/data/id_files.h"
#include "worker/data/input_files.h"
#include "worker/data/vocab_files.h"

namespace rowhouse {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kTrainFolder = "train_data";
constexpr std::string_view kTestFolder = "test_data";
constexpr std::array kVocabFiles = {kPreparedFile,        kWordNamesFile, kTagNamesFile,
                                    kUnknownTagNamesFile, kTagCountFile,  kWordCountFile};

[[noreturn]] void FailInTheWay(const Path& path) {
  Fail<InputError>("{}: in the way, and not from `rowhouse prepare`; move it, or change $out",
                   path.string());
}

// The files that `train` would read in one of the folders of ids, relative to `out`.
Names IdFilesIn(const Path& out, std::string_view folder) {
  Names files;
  if (!PathExists(out / folder)) return files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(out / folder, error)) {
    if (!IsHidden(entry)) files.push_back(Path(folder) / entry.path().filename());
  }
  if (error) FailInTheWay(out / folder);
  return files;
}

// The id files that an earlier run left in `out`. Throws if anything else would be replaced, or be
// taken for ours.
Names EarlierIdFiles(const Path& out, bool writes_test) {
  if (std::error_code error; PathExists(out) && !is_directory(out, error)) FailInTheWay(out);
  const std::optional<Names> listed = ReadPreparedIdFiles(out);
  for (const std::string_view file : kVocabFiles) {
    if (!listed && PathExists(out / file)) FailInTheWay(out / file);
  }
  std::set<std::string> ours;
  if (listed) ours.insert(listed->begin(), listed->end());
  Names earlier;
  for (const std::string_view folder : {kTrainFolder, kTestFolder}) {
    for (const std::string& file : IdFilesIn(out, folder)) {
      if (ours.contains(file)) {
        earlier.push_back(file);
      } else if (folder == kTrainFolder || writes_test) {
        FailInTheWay(out / file);
      }
    }
  }
  return earlier;
}

// Each source's name with the extension .csv; after its number, if such names would not be read
// back in the same order.
Names IdFileNames(std::string_view folder, const std::vector<Source>& sources) {
  Names names;
  for (const Source& source : sources) {
    names.push_back(UnpackedName(source.file).stem().string() + ".csv");
  }
  const bool numbered = std::ranges::adjacent_find(names, std::greater_equal()) != names.end() ||
                        std::ranges::any_of(names, IsHidden);
  const size_t digits = std::to_string(names.size()).size();
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string number = numbered ? fmt::format("{:0{}}-", i + 1, digits) : "";
    names[i] = Path(folder) / (number + names[i]);
  }
  return names;
}

// Writes a file for each source that has rows, and adds its name to `written`.
void WriteIdFiles(Disk& disk, const Path& root, std::string_view folder, const RowCache& rows,
                  std::vector<Source> sources, Names& written) {
  std::erase_if(sources, [](const Source& source) { return source.rows == 0; });
  const Names names = IdFileNames(folder, sources);
  written.insert(written.end(), names.begin(), names.end());
  disk.MakeFolder(root / folder);
  std::unique_ptr<FileWriter> file;
  size_t source = 0;
  std::string line;
  rows.Scan([&](const Example& row) {
    if (!file) file = disk.Create(root / names[source]);
    FormatIdRow(row, line);
    file->Append(line);
    if (--sources[source].rows > 0) return;
    std::exchange(file, nullptr)->Close();
    ++source;
  });
}

// `out` may hold other files, or be somebody's working folder, so it cannot be swapped whole.
// Training needs the count of words, so that file is removed first and put back last. At every
// moment the manifest, old or new, lists every id file that is there.
void Publish(Disk& disk, const Path& staged, const Names& id_files, const Path& out,
             const Names& earlier_id_files) {
  disk.Remove(out / kWordCountFile);
  for (const std::string& file : earlier_id_files) disk.Remove(out / file);
  disk.Replace(staged / kPreparedFile, out / kPreparedFile);
  for (const std::string& file : id_files) {
    disk.MakeFolder((out / file).parent_path());
    disk.Replace(staged / file, out / file);
  }
  for (const std::string_view file : std::span(kVocabFiles).subspan(1)) {
    disk.Replace(staged / file, out / file);
  }
}

}  // namespace

Dataset Prepare(const TextOptions& options, const Path& out, Disk& disk) {
  const Names earlier_id_files = EarlierIdFiles(out, !options.test_input.empty());
  const bool is_new = !PathExists(out);
  if (!is_new) CheckWritable(disk, out / kPreparedFile);
  Corpus corpus = ReadCorpus(options);
  Dataset& dataset = corpus.dataset;

  Staged staged(disk, is_new ? out : out / "prepared");
  Names id_files;
  WriteIdFiles(disk, staged.path(), kTrainFolder, dataset.train, corpus.train_sources, id_files);
  if (dataset.test) {
    WriteIdFiles(disk, staged.path(), kTestFolder, *dataset.test, corpus.test_sources, id_files);
  }
  WriteVocabFiles(disk, staged.path(), *dataset.names, dataset.unknown_tags, id_files);
  is_new ? staged.Publish() : Publish(disk, staged.path(), id_files, out, earlier_id_files);
  return std::move(dataset);
}

}  // namespace rowhouse
