// WordNet's definitions as labelled text.
#ifndef TOOLS_DEMO_WORDNET_H_
#define TOOLS_DEMO_WORDNET_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"

namespace rowhouse {

struct Gloss {
  // One of the 45 lexicographer files, such as "noun.animal".
  std::string_view category;
  std::string text;
};

// Where wordnet-base puts the database, unless WordNet's own variable WNSEARCHDIR says otherwise.
Path WordNetFolder();

// Every gloss in data.noun, data.verb, data.adj and data.adv. Throws InputError.
std::vector<Gloss> ReadGlosses(const Path& folder);

// A row for each gloss: its category, then its text. There is no header.
std::string ToCsv(std::span<const Gloss> glosses);

}  // namespace rowhouse

#endif  // TOOLS_DEMO_WORDNET_H_
