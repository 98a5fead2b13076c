#include "tools/demo/wordnet.h"

#include <array>
#include <cstdlib>
#include <iomanip>
#include <optional>
#include <sstream>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// By number, from lexnames(5WN).
constexpr std::array<std::string_view, 45> kCategories = {
    "adj.all",          "adj.pert",           "adv.all",
    "noun.Tops",        "noun.act",           "noun.animal",
    "noun.artifact",    "noun.attribute",     "noun.body",
    "noun.cognition",   "noun.communication", "noun.event",
    "noun.feeling",     "noun.food",          "noun.group",
    "noun.location",    "noun.motive",        "noun.object",
    "noun.person",      "noun.phenomenon",    "noun.plant",
    "noun.possession",  "noun.process",       "noun.quantity",
    "noun.relation",    "noun.shape",         "noun.state",
    "noun.substance",   "noun.time",          "verb.body",
    "verb.change",      "verb.cognition",     "verb.communication",
    "verb.competition", "verb.consumption",   "verb.contact",
    "verb.creation",    "verb.emotion",       "verb.motion",
    "verb.perception",  "verb.possession",    "verb.social",
    "verb.stative",     "verb.weather",       "adj.ppl"};

// A line is "OFFSET CATEGORY ... | GLOSS", padded with spaces.
std::optional<Gloss> ParseGloss(const std::string& line) {
  constexpr std::string_view kBar = " | ";
  size_t offset = 0;
  size_t category = 0;
  const bool numbered = static_cast<bool>(std::istringstream(line) >> offset >> category);
  const size_t bar = line.find(kBar);
  if (!numbered || category >= kCategories.size() || bar == std::string::npos) return std::nullopt;
  std::string text = line.substr(bar + kBar.size());
  text.erase(text.find_last_not_of(" \r") + 1);
  return Gloss{kCategories[category], std::move(text)};
}

void AppendGlosses(const Path& file, std::vector<Gloss>& glosses) {
  constexpr size_t kLargestFile = 1 << 28;
  if (!std::filesystem::exists(file)) {
    Fail<InputError>(
        "{}: no such file; install the package wordnet-base, or set WNSEARCHDIR to WordNet's "
        "folder",
        file.string());
  }
  std::istringstream lines(ReadFile(file, kLargestFile));
  std::string line;
  for (size_t number = 1; std::getline(lines, line); ++number) {
    if (line.starts_with("  ")) continue;  // the licence
    std::optional<Gloss> gloss = ParseGloss(line);
    if (!gloss)
      Fail<InputError>("{}:{}: not a WordNet entry; install wordnet-base again", file.string(),
                       number);
    glosses.push_back(std::move(*gloss));
  }
}

}  // namespace

Path WordNetFolder() {
  const char* chosen = std::getenv("WNSEARCHDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/wordnet";
}

std::vector<Gloss> ReadGlosses(const Path& folder) {
  std::vector<Gloss> glosses;
  for (const char* name : {"data.noun", "data.verb", "data.adj", "data.adv"}) {
    AppendGlosses(folder / name, glosses);
  }
  return glosses;
}

std::string ToCsv(std::span<const Gloss> glosses) {
  std::ostringstream csv;
  for (const Gloss& gloss : glosses)
    csv << gloss.category << ',' << std::quoted(gloss.text, '"', '"') << '\n';
  return csv.str();
}

}  // namespace rowhouse
