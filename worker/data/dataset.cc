#include "worker/data/dataset.h"

#include <glog/logging.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "ps/base/fail.h"
#include "worker/data/corpus.h"
#include "worker/data/id_files.h"
#include "worker/data/input_files.h"
#include "worker/data/row_tally.h"
#include "worker/data/text_reader.h"

namespace rowhouse {
namespace {

void CheckNamesFit(const Vocabulary& names, uint32_t size, const Path& vocab_file,
                   const Path& folder) {
  if (names.size() == size) return;
  Fail<InputError>(
      "{}: {} ids, but {} is for {}; run `rowhouse prepare` again, or remove that file to train "
      "without names",
      vocab_file.string(), size, (folder / kPreparedFile).string(), names.size());
}

// A pattern may match the id files of several prepared folders.
std::vector<Path> PreparedFoldersOf(const Path& ids) {
  std::vector<Path> folders;
  for (const Path& match : PathsMatching(ids)) {
    const std::optional<Path> folder = PreparedFolderOf(match);
    if (folder && std::ranges::count(folders, *folder) == 0) folders.push_back(*folder);
  }
  return folders;
}

// Sets the counts and names of `dataset`, to which the result refers.
Numbering LoadVocabularies(const IdOptions& options, Dataset& dataset) {
  dataset.words = ReadVocabularySize(options.vocab_text_path);
  dataset.tags = ReadVocabularySize(options.vocab_tag_path);
  if (dataset.tags == 1) {
    Fail<InputError>("{}:1: one tag only; training needs two", options.vocab_tag_path.string());
  }
  std::vector<Path> folders = PreparedFoldersOf(options.train_dir);
  folders.insert(folders.begin(), options.vocab_text_path.parent_path());
  for (const Path& folder : folders) {
    dataset.names = ReadPreparedNames(folder);
    if (!dataset.names) continue;
    CheckNamesFit(dataset.names->words, dataset.words, options.vocab_text_path, folder);
    CheckNamesFit(dataset.names->tags, dataset.tags, options.vocab_tag_path, folder);
    return {folder / kPreparedFile, dataset.words, dataset.tags, &*dataset.names};
  }
  return {options.vocab_text_path, dataset.words, dataset.tags};
}

// Ids of another vocabulary are mostly in range, and would give a score that means nothing.
void CheckNumbering(const Path& ids, const Numbering& numbering, std::string_view remedy) {
  for (const Path& folder : PreparedFoldersOf(ids)) {
    const bool same = numbering.names != nullptr
                          ? WasPreparedWith(folder, *numbering.names)
                          : ReadVocabularySize(folder / kWordCountFile) == numbering.words &&
                                ReadVocabularySize(folder / kTagCountFile) == numbering.tags;
    if (same) continue;
    Fail<InputError>("{}: prepared with another vocabulary ({}) than that of {}; {}", ids.string(),
                     (folder / kPreparedFile).string(), numbering.source.string(), remedy);
  }
}

// Visits the rows that have words, and returns the others.
RowTally ScanTrainingRows(const IdOptions& options, const Numbering& numbering,
                          const ExampleVisitor& visit) {
  const Path& path = options.train_dir;
  CheckNumbering(path, numbering, "give the vocab files that were prepared with it");
  RowTally wordless;
  std::error_code left_to_the_reader;
  if (options.is_part && is_empty(path, left_to_the_reader)) return wordless;
  uint32_t lowest_tag = UINT32_MAX;
  uint32_t highest_tag = 0;
  ReadIdRows(path, numbering.words, numbering.tags, [&](const Example& row, const Place& place) {
    if (row.words.empty()) return wordless.Add(place);
    lowest_tag = std::min(lowest_tag, row.tags.front());
    highest_tag = std::max(highest_tag, row.tags.back());
    visit(row);
  });
  if (options.is_part) return wordless;
  if (lowest_tag > highest_tag) FailAtNoRows(path);
  if (lowest_tag == highest_tag) {
    Fail<InputError>("{}: one tag only, {}; training needs rows of two", path.string(), lowest_tag);
  }
  return wordless;
}

std::vector<uint64_t> RowsByTag(const Dataset& data) {
  std::vector<uint64_t> counts(data.tags);
  data.train.Scan([&](const Example& example) {
    for (const uint32_t tag : example.tags) ++counts[tag];
  });
  return counts;
}

ExampleVisitor AddTo(RowCache& rows) {
  return [&rows](const Example& row) { rows.Add(row); };
}

}  // namespace

DataShape ShapeOf(const Dataset& data) {
  DataShape shape{data.words, data.tags, data.input, data.column_names};
  if (data.names) shape.names = ChecksumOf(*data.names);
  if (data.columns) shape.names = data.columns->Checksum();
  return shape;
}

uint32_t CommonestTag(const Dataset& data) {
  if (data.commonest_tag) return *data.commonest_tag;
  const std::vector<uint64_t> counts = RowsByTag(data);
  return std::ranges::max_element(counts) - counts.begin();
}

void SurveyTags(Dataset& data, bool balances) {
  data.train.Scan([&](const Example& row) { data.independent_tags |= row.tags.size() != 1; });
  if (!balances) return;
  const std::vector<uint64_t> counts = RowsByTag(data);
  const auto mean = static_cast<float>(std::reduce(counts.begin(), counts.end())) /
                    static_cast<float>(data.tags - std::ranges::count(counts, 0));
  for (const uint64_t count : counts)
    data.tag_weights.push_back(mean / static_cast<float>(std::max<uint64_t>(count, 1)));
}

void PutNamesFirst(const TextNames& first, Dataset& data) {
  const TextNames own = std::exchange(data.names, first).value();
  const auto ids_in = [](Vocabulary& all, const Vocabulary& names) {
    std::vector<uint32_t> ids(names.size());
    for (uint32_t id = 0; id < names.size(); ++id) ids[id] = all.Add(names.Name(id));
    return ids;
  };
  const std::vector<uint32_t> word_ids = ids_in(data.names->words, own.words);
  std::vector<uint32_t> tag_ids = ids_in(data.names->tags, own.tags);
  data.words = data.names->words.size();
  data.tags = data.names->tags.size();
  const Vocabulary unknown_tags = std::exchange(data.unknown_tags, {});
  for (uint32_t id = 0; id < unknown_tags.size(); ++id) {
    const std::optional<uint32_t> known = data.names->tags.Find(unknown_tags.Name(id));
    tag_ids.push_back(known ? *known : data.tags + data.unknown_tags.Add(unknown_tags.Name(id)));
  }
  Renumber(word_ids, tag_ids, data.train);
  if (data.test) Renumber(word_ids, tag_ids, *data.test);
}

Dataset LoadIdDataset(const IdOptions& options) {
  Dataset dataset;
  const Numbering numbering = LoadVocabularies(options, dataset);
  const RowTally wordless =
      options.test_only ? RowTally() : ScanTrainingRows(options, numbering, AddTo(dataset.train));
  if (!options.test_dir.empty()) {
    dataset.unknown_tags = ScanIdFiles(options.test_dir, numbering, AddTo(dataset.test.emplace()));
  }
  dataset.rows_skipped = wordless.count();
  if (dataset.train.rows() == 0 && !options.test_only)
    LOG(WARNING) << options.train_dir.string() << ": no rows";
  wordless.Warn("no words; left out");
  return dataset;
}

void CheckTrainingIds(const IdOptions& options) {
  Dataset dataset;
  ScanTrainingRows(options, LoadVocabularies(options, dataset), [](const Example& /*row*/) {});
}

Dataset LoadTextDataset(const TextOptions& options) { return ReadCorpus(options).dataset; }

Vocabulary ScanIdFiles(const Path& path, const Numbering& numbering, const ExampleVisitor& visit) {
  CheckNumbering(
      path, numbering,
      Spell("prepare the test rows together with the training rows, or score their text with "
            "`rowhouse infer $test_input`"));
  const std::vector<Path> folders = PreparedFoldersOf(path);
  Vocabulary unknown_tags = folders.empty() ? Vocabulary() : ReadPreparedUnknownTags(folders[0]);
  bool any_row = false;
  ReadIdRows(path, numbering.words, numbering.tags + unknown_tags.size(),
             [&](const Example& row, const Place& /*place*/) {
               visit(row);
               any_row = true;
             });
  if (!any_row) FailAtNoRows(path);
  return unknown_tags;
}

Vocabulary ScanTextFiles(const Path& path, const TextFormat& format, const TextNames& names,
                         const ExampleVisitor& visit) {
  TextReader reader(format, names.tokenizer);
  TestRowCoder coder(names);
  bool any_row = false;
  for (const TextInput& file : TextInputs(path, format)) {
    reader.Read(file, [&](const TextRow& row) {
      visit(coder.Code(row));
      any_row |= !row.tags.empty();
    });
  }
  if (!any_row) FailAtNoRows(path);
  reader.Report();
  return std::move(coder).Finish();
}

}  // namespace rowhouse
