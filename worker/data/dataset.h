// Labelled rows from files: loaded for training, or streamed for scoring. A path names a file, a
// folder or a pattern, as InputFiles reads it. Bad input is an InputError that names the file and
// line. A row's tags are ascending and distinct. docs/data.md has the formats.
#ifndef WORKER_DATA_DATASET_H_
#define WORKER_DATA_DATASET_H_

#include <cstdint>
#include <optional>

#include <memory>
#include "models/click/columns.h"
#include "models/shape.h"
#include "models/text/text_names.h"
#include "ps/base/disk.h"
#include "worker/data/row_cache.h"
#include "worker/data/text_format.h"
#include "worker/data/vocab_files.h"
#include "worker/data/word_vectors.h"

namespace rowhouse {

struct Dataset {
  // Each row has a word. Unless they are only a part, there are rows of two tags at least.
  RowCache train{};
  // At least one row. A row without words is a miss.
  std::optional<RowCache> test{};
  // Every id is below these, but for those of `unknown_tags`.
  uint32_t words = 0;
  uint32_t tags = 0;
  // Training rows that were left out for lack of words or of a tag.
  uint64_t rows_skipped = 0;
  std::optional<TextNames> names{};
  // The tags that only test rows have. In those rows, the i-th of them has the id `tags` + i.
  Vocabulary unknown_tags{};
  // Set if the rows are numbers. Then `tags` counts the classes, and there are no words.
  std::optional<InputShape> input{};
  // For numbers with a header: hashes of its names as a set, in the high half, and of their order.
  uint64_t column_names = 0;
  // Set if a reader has the training rows, and `train` is empty: the tag that most of them have.
  std::optional<uint32_t> commonest_tag{};
  // Of all training rows, before any partition: whether one has several tags or none; and, if the
  // job weighs classes, what a row counts for by its tag.
  bool independent_tags = false;
  std::vector<float> tag_weights{};
  // Set if the rows are those of a click log. Then there are two tags, and no words.
  std::shared_ptr<const ClickColumns> columns{};
};

DataShape ShapeOf(const Dataset& data);

// Among the training rows; the lowest if several are.
uint32_t CommonestTag(const Dataset& data);

// Sets `independent_tags` and, if `balances`, weights under which all tags count alike.
void SurveyTags(Dataset& data, bool balances);

// Renumbers the data so that these names keep their ids, and the data's others follow.
void PutNamesFirst(const TextNames& first, Dataset& data);

struct IdOptions {
  Path train_dir{};
  // May be empty.
  Path test_dir{};
  Path vocab_text_path{};
  Path vocab_tag_path{};
  // Other trainers have other rows, so these may be of one tag, or none at all.
  bool is_part = false;
  // Leaves the training rows unread.
  bool test_only = false;
};

// Reads the benchmark's id files, and the names if `prepare` left them beside vocab_text_path, or
// else beside train_dir. Refuses id files that it numbered with another vocabulary.
Dataset LoadIdDataset(const IdOptions& options);

// Throws what LoadIdDataset would for the vocabulary and the training rows, but keeps nothing.
void CheckTrainingIds(const IdOptions& options);

struct TextOptions {
  Path input{};
  // May be empty.
  Path test_input{};
  TextFormat format{};
  TokenizerKind tokenizer = TokenizerKind::kPunctuation;
  // If given, these keep their ids, and the data's other words and tags follow.
  const TextNames* first_names = nullptr;
  // If given, its common words follow last.
  const WordVectors* vectors = nullptr;
};

// The rows and names that Prepare and then LoadIdDataset would give.
Dataset LoadTextDataset(const TextOptions& options);

// What ids stand for, to a model or to a run.
struct Numbering {
  // For messages: the model's folder, or the vocab file.
  Path source{};
  uint32_t words = 0;
  uint32_t tags = 0;
  // Null where only the counts are known.
  const TextNames* names = nullptr;
};

// Visits the rows of id files as test data. There is at least one. Refuses files that `prepare`
// numbered otherwise. Returns the tags that it found in test rows only, as Dataset::unknown_tags;
// every other id is in range.
Vocabulary ScanIdFiles(const Path& path, const Numbering& numbering, const ExampleVisitor& visit);

// Visits the rows of labelled text as test data for a model with these names. At least one has a
// tag; a row has none only if it says that none applies. Returns the tags that the model lacks, as
// Dataset::unknown_tags.
Vocabulary ScanTextFiles(const Path& path, const TextFormat& format, const TextNames& names,
                         const ExampleVisitor& visit);

}  // namespace rowhouse

#endif  // WORKER_DATA_DATASET_H_
