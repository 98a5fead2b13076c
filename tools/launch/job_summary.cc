#include "tools/launch/job_summary.h"

#include <cstdint>
#include <nlohmann/json.hpp>

namespace rowhouse {
namespace {

using Json = nlohmann::ordered_json;

Json ReadSummary(const Path& file) { return Json::parse(ReadFile(file, SIZE_MAX)); }

}  // namespace

std::string MergeSummaries(std::span<const Path> trainers, double cpu_seconds) {
  uint64_t examples = 0;
  for (const Path& file : trainers) examples += ReadSummary(file).at("examples").get<uint64_t>();
  // Trainers read the same rows, so each counts the same `rows_skipped`: those are not added up.
  Json summary = ReadSummary(trainers.front());
  summary["examples"] = examples;
  summary["cpu_seconds"] = cpu_seconds;
  return summary.dump(2) + "\n";
}

double FinalAccuracy(const Path& summary) {
  return ReadSummary(summary).at("history").back().at("accuracy").get<double>();
}

}  // namespace rowhouse
