#include "worker/data/dataset.h"

#include <glog/logging.h>

#include "ps/base/fail.h"
#include "worker/data/corpus.h"
#include "worker/data/id_files.h"
#include "worker/data/input_files.h"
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

void LoadVocabularies(const IdOptions& options, Dataset& dataset) {
  dataset.words = ReadVocabularySize(options.vocab_text_path);
  dataset.tags = ReadVocabularySize(options.vocab_tag_path);
  if (dataset.tags == 1) {
    Fail<InputError>("{}:1: one tag only; training needs two", options.vocab_tag_path.string());
  }
  const Path folder = options.vocab_text_path.parent_path();
  dataset.names = ReadPreparedNames(folder);
  if (!dataset.names) return;
  CheckNamesFit(dataset.names->words, dataset.words, options.vocab_text_path, folder);
  CheckNamesFit(dataset.names->tags, dataset.tags, options.vocab_tag_path, folder);
}

// Returns the rows that were left out.
RowTally LoadTrainingRows(const IdOptions& options, Dataset& dataset) {
  const Path& path = options.train_dir;
  RowTally wordless;
  std::error_code left_to_the_reader;
  if (options.is_part && is_empty(path, left_to_the_reader)) return wordless;
  uint32_t lowest_tag = UINT32_MAX;
  uint32_t highest_tag = 0;
  ReadIdRows(path, dataset.words, dataset.tags, [&](const Example& row, const Place& place) {
    if (row.words.empty()) return wordless.Add(place);
    lowest_tag = std::min(lowest_tag, row.tags[0]);
    highest_tag = std::max(highest_tag, row.tags[0]);
    dataset.train.Add(row.tags, row.words);
  });
  if (options.is_part) return wordless;
  if (dataset.train.rows() == 0) FailAtNoRows(path);
  if (lowest_tag == highest_tag) {
    Fail<InputError>("{}: one tag only, {}; training needs rows of two", path.string(), lowest_tag);
  }
  return wordless;
}

}  // namespace

Dataset LoadIdDataset(const IdOptions& options) {
  Dataset dataset;
  LoadVocabularies(options, dataset);
  const RowTally wordless = LoadTrainingRows(options, dataset);
  if (!options.test_dir.empty()) {
    RowCache& test = dataset.test.emplace();
    ScanIdFiles(options.test_dir, dataset.words, dataset.tags,
                [&test](const Example& row) { test.Add(row.tags, row.words); });
  }
  dataset.rows_skipped = wordless.count();
  if (dataset.train.rows() == 0) LOG(WARNING) << options.train_dir.string() << ": no rows";
  wordless.Warn("no words; left out");
  return dataset;
}

Dataset LoadTextDataset(const TextOptions& options) { return ReadCorpus(options).dataset; }

void ScanIdFiles(const Path& path, uint32_t words, uint32_t tags, const ExampleVisitor& visit) {
  bool any_row = false;
  ReadIdRows(path, words, tags, [&](const Example& row, const Place& /*place*/) {
    visit(row);
    any_row = true;
  });
  if (!any_row) FailAtNoRows(path);
}

void ScanTextFiles(const Path& path, const TextFormat& format, const TextNames& names,
                   const ExampleVisitor& visit) {
  TextReader reader(format, names.tokenizer);
  TestRowCoder coder(names);
  bool any_row = false;
  for (const Path& file : InputFiles(path)) {
    reader.Read(file, [&](const TextRow& row) {
      visit(coder.Code(row));
      any_row = true;
    });
  }
  if (!any_row) FailAtNoRows(path);
  reader.Report();
  coder.Report();
}

}  // namespace rowhouse
