#include "worker/job/snapshot_model.h"

#include <glog/logging.h>

#include <algorithm>

#include "models/click/columns.h"
#include "models/export/model_dir.h"
#include "models/families.h"
#include "ps/base/fail.h"
#include "ps/base/scratch_folder.h"
#include "worker/data/vocab_files.h"
#include "worker/federated/provenance.h"
#include "worker/save_model.h"
#include "worker/store/local_store.h"

namespace rowhouse {
namespace {

// The snapshot's own specs of the model's tables. Their kinds may differ, as privacy makes sparse
// tables dense.
std::vector<TableSpec> SavedSpecsOf(const Model& model, std::span<const TableSpec> saved) {
  std::vector<TableSpec> specs;
  for (const TableSpec& wanted : model.Tables()) {
    const auto found = std::ranges::find(saved, wanted.name, &TableSpec::name);
    if (found == saved.end() || found->rows != wanted.rows || found->width != wanted.width) {
      Fail<InputError>(
          "the snapshot is not of a model of `train`: table {} is missing or misshapen",
          Quote(wanted.name));
    }
    specs.push_back(*found);
  }
  return specs;
}

TextNames NamesBeside(const Path& vocab_file, const DataShape& shape) {
  const Path folder = vocab_file.parent_path();
  std::optional<TextNames> names = ReadPreparedNames(folder);
  if (const auto model = !names && IsModel(folder) ? OpenModel(folder) : nullptr;
      model && model->names() != nullptr)
    names = *model->names();
  if (!names) {
    Fail<InputError>("{} has no {} beside it, so no names; leave $vocab_text_path out",
                     vocab_file.native(), kPreparedFile);
  }
  if (names->words.size() != shape.words || names->tags.size() != shape.tags) {
    Fail<InputError>("{} is for {} words and {} tags, and the snapshot for {} and {}",
                     vocab_file.native(), names->words.size(), names->tags.size(), shape.words,
                     shape.tags);
  }
  return std::move(*names);
}

// A vocabulary of the same size would give the rows wrong names.
void CheckVocabulary(const Path& vocab_file, const TextNames& names, const SnapshotLabel& label) {
  const uint64_t recorded = Provenance::FromJson(label.appendix).vocabulary;
  const std::string* setting = FindSetting(label.job, "vocabulary checksum");
  if (recorded == 0 && setting == nullptr) {
    LOG(WARNING) << "the snapshot has no checksum of its words and tags, so only their numbers "
                    "were compared with those of "
                 << vocab_file.native();
    return;
  }
  const uint64_t given = ChecksumOf(names);
  if (recorded != 0 ? given == recorded : *setting == fmt::format("{:016x}", given)) return;
  Fail<InputError>(
      "{} has other words or tags than the snapshot; give the one that the job was trained with",
      vocab_file.native());
}

}  // namespace

bool WriteModelOf(const GatheredSnapshot& snapshot, const std::optional<Path>& vocab_file,
                  const Path& out) {
  const Settings& job = snapshot.label().job;
  const std::string* network = FindSetting(job, "network");
  const ModelFamily* family = network != nullptr ? FindFamily(*network) : Families().front();
  if (family == nullptr)
    Fail<InputError>("the snapshot's network is not known here; update Rowhouse");
  if (vocab_file && family->input() != InputKind::kText)
    Fail<InputError>("the snapshot's model takes no text; leave $vocab_text_path out");
  std::optional<ScratchFolder> scratch;
  LocalStore store(snapshot.NewTierIn(absolute(out).parent_path(), scratch));
  snapshot.Load({}, store.tables());
  std::vector<TableSpec> saved;
  for (const auto& [id, table] : store.tables().all()) saved.push_back(table->spec());
  ModelSpec spec = family->Recover(saved, job);
  const Provenance kept = Provenance::FromJson(job.empty() ? "" : snapshot.label().appendix);
  spec.independent_tags = kept.independent_tags;
  spec.calibration = Calibration::Parse(kept.calibration);
  if (!kept.columns.empty())
    spec.columns =
        std::make_shared<ClickColumns>(ClickColumns::FromJson(kept.columns, "the snapshot"));
  std::optional<TextNames> names = kept.KeptNames();
  if (names) spec.names = &*names;
  if (vocab_file) {
    spec.names = &names.emplace(NamesBeside(*vocab_file, spec.shape));
    CheckVocabulary(*vocab_file, *names, snapshot.label());
  }
  const std::vector<TableSpec> tables = SavedSpecsOf(*family->Build(spec), saved);
  SaveModel(store, tables, *family->NewSink(spec, out)).ThrowIfFailed();
  return names.has_value();
}

}  // namespace rowhouse
