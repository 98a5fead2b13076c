#include "tools/report/sweep.h"

#include <algorithm>
#include <set>

#include "models/text/unicode.h"
#include "ps/base/fail.h"

namespace rowhouse {

namespace {

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> items;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    items.push_back(Strip(text.substr(start, end - start)));
    start = end + 1;
  }
  return items;
}

[[noreturn]] void Refuse(std::string_view list, std::string_view problem) {
  Fail<InputError>("--sweep: {} {}; write it as in --sweep='cohort=10,30;base_lr=0.1,0.01'",
                   Quote(list), problem);
}

// One setting for each value.
Settings ParseList(std::string_view list) {
  const std::vector<std::string_view> sides = Split(list, '=');
  if (sides.size() == 1) Refuse(list, "has no '='");
  if (sides.size() > 2) Refuse(list, "lacks a ';' between its settings");
  const std::string_view name = sides[0].substr(sides[0].starts_with("--") ? 2 : 0);
  if (name.empty()) Refuse(list, "has no name");
  Settings choices;
  std::set<std::string_view> seen;
  for (const std::string_view value : Split(sides[1], ',')) {
    if (value.empty()) Refuse(list, "lacks a value");
    if (!seen.insert(value).second) Refuse(list, fmt::format("has {} twice", Quote(value)));
    choices.push_back({std::string(name), std::string(value)});
  }
  return choices;
}

}  // namespace

std::vector<Settings> ParseSweep(std::string_view text) {
  std::vector<Settings> runs(1);
  for (const std::string_view list : Split(text, ';')) {
    if (list.empty()) continue;
    const Settings choices = ParseList(list);
    if (FindSetting(runs[0], choices[0].name) != nullptr) Refuse(list, "repeats a name");
    if (runs.size() * choices.size() > kMostRuns) {
      Fail<InputError>("--sweep: over {} runs, the most that one sweep may have; split it",
                       kMostRuns);
    }
    std::vector<Settings> longer;
    for (const Settings& run : runs) {
      for (const Setting& choice : choices) longer.emplace_back(run).push_back(choice);
    }
    runs = std::move(longer);
  }
  return runs;
}

}  // namespace rowhouse
