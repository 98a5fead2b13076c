#ifndef TESTS_MODELS_EXPORT_SAVING_H_
#define TESTS_MODELS_EXPORT_SAVING_H_

#include <algorithm>
#include <numeric>
#include <vector>

#include "models/export/model_writer.h"
#include "tests/models/tagspace/network.h"

namespace rowhouse {

// Saves a network, handing over its sparse tables `run` rows at a time.
inline void Save(const Network& network, const Path& folder, const TextNames* names,
                 size_t run = 100, Disk& disk = SystemDisk()) {
  ModelWriter writer(disk, folder, network.model.config(), names);
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    const TableSpec& spec = network.model.Tables()[table];
    if (spec.kind == TableKind::kDense) {
      writer.Append(table, {.dense = network.tables[table]});
      continue;
    }
    for (Key first = 0; first < spec.rows; first += run) {
      std::vector<Key> keys(std::min(run, spec.rows - first));
      std::iota(keys.begin(), keys.end(), first);
      writer.Append(table, {.rows = network.Rows(table, keys)});
    }
  }
  writer.Publish();
}

// A model whose answers can be worked out by hand. Its words are "red", "green", "blue" and "sky",
// which is blue too. Its tags are "warm", "__label__leafy" and "cold\t\"wet\"", one for each
// colour. A text of one colour has a cosine of 1 with its tag, and of 0 with the others.
struct Colours {
  Colours() : network({.words = 4, .tags = 3, .emb_dim = 3, .hid_dim = 3, .win_size = 1}, 1) {
    const std::vector<float> identity = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const std::vector<float> zeros(3);
    network.tables = {
        {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2}, identity, identity, zeros, identity, zeros};
    for (const char* word : {"red", "green", "blue", "sky"}) names.words.Add(word);
    for (const char* tag : {"warm", "__label__leafy", "cold\t\"wet\""}) names.tags.Add(tag);
  }

  Network network;
  TextNames names;
};

inline std::vector<Example> ExamplesOf(const IdLists& texts) {
  std::vector<Example> examples(texts.size());
  for (size_t text = 0; text < texts.size(); ++text) examples[text].words = texts[text];
  return examples;
}

}  // namespace rowhouse

#endif  // TESTS_MODELS_EXPORT_SAVING_H_
