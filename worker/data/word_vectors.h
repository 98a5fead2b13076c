// A file of vectors in the text format of word2vec, fastText or GloVe.

#ifndef WORKER_DATA_WORD_VECTORS_H_
#define WORKER_DATA_WORD_VECTORS_H_

#include <cstdint>
#include <vector>

#include "models/family.h"
#include "models/text/text_names.h"
#include "ps/base/disk.h"

namespace rowhouse {

class WordVectors {
 public:
  // Keeps the words that are one token to that tokeniser; of those that it makes alike, the first.
  // Throws InputError, with the line, if the file is damaged.
  WordVectors(const Path& file, TokenizerKind tokenizer);

  uint32_t width() const { return width_; }

  // Adds the file's first words, which are its commonest, so that a model knows them even if its
  // training rows lack them.
  void AddCommonWords(Vocabulary& words) const;

  // The first values of TagSpace's words and tags, for those that the file has.
  std::vector<TableValues> WeightsFor(const TextNames& names) const;

 private:
  struct Vectors {
    TableValues For(const char* table, const Vocabulary& wanted, size_t width) const;

    Vocabulary names;
    Floats values;
  };

  uint32_t width_ = 0;
  Vectors words_;
  Vectors tags_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_WORD_VECTORS_H_
