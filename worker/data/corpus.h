// Labelled text to ids, in one reading of each file.
#ifndef WORKER_DATA_CORPUS_H_
#define WORKER_DATA_CORPUS_H_

#include <cstdint>
#include <vector>

#include "ps/base/disk.h"
#include "worker/data/dataset.h"
#include "worker/data/input_files.h"
#include "worker/data/row_tally.h"
#include "worker/data/text_reader.h"

namespace rowhouse {

// A file, and how many of the data set's rows came from it.
struct Source {
  Path file;
  uint64_t rows = 0;
};

struct Corpus {
  Dataset dataset{};
  std::vector<Source> train_sources{};
  std::vector<Source> test_sources{};
};

// Numbers words and tags by falling count, then by their bytes. With the benchmark's tokeniser the
// test rows count too; with any other they have no effect on the model.
Corpus ReadCorpus(const TextOptions& options);

// Gives each word and tag of the rows its new id.
void Renumber(std::span<const uint32_t> word_ids, std::span<const uint32_t> tag_ids,
              RowCache& rows);

// Turns test rows into the ids of given names, which must outlive it.
class TestRowCoder {
 public:
  explicit TestRowCoder(const TextNames& names) : tags_(names.tags), words_(names) {}

  // Valid until the next call. Unknown tags are numbered on from the known ones.
  Example Code(const TextRow& row);

  // Warns of the rows with unknown tags, and returns those tags.
  Vocabulary Finish() &&;

 private:
  const Vocabulary& tags_;
  WordFinder words_;
  std::vector<uint32_t> tag_ids_;
  Vocabulary unknown_tags_;
  RowTally rows_with_unknown_tags_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_CORPUS_H_
