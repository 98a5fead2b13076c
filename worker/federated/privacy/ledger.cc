#include "worker/federated/privacy/ledger.h"

#include <fcntl.h>
#include <glog/logging.h>
#include <sys/file.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "ps/base/bytes.h"
#include "ps/base/descriptor.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"

namespace rowhouse {
namespace {

using Entries = Ledger::Entries;

constexpr std::string_view kFormat = "rowhouse-privacy-ledger";
constexpr uint64_t kVersion = 1;
constexpr size_t kLargestFile = 16 << 20;

// Of the values and not of the text, so that a file may be reformatted.
std::string Checksum(const Entries& entries) {
  std::vector<uint64_t> values;
  for (const auto& [key, steps] : entries) {
    const auto [job, rate, sigma] = key;
    values.insert(values.end(),
                  {job, std::bit_cast<uint64_t>(rate), std::bit_cast<uint64_t>(sigma), steps});
  }
  return fmt::format("{:016x}", HashBytes(AsBytes(values)));
}

// A job is a string, since many readers of JSON would round a 64-bit number.
std::string Serialize(const Entries& entries) {
  std::string lines;
  for (const auto& [key, steps] : entries) {
    const auto [job, rate, sigma] = key;
    lines += lines.empty() ? "\n" : ",\n";
    lines += fmt::format(R"(    {{"job": "{:016x}", "rate": {}, "sigma": {}, "steps": {}}})", job,
                         rate, sigma, steps);
  }
  return fmt::format(R"({{
  "format": "{}",
  "version": {},
  "spent": [{}
  ],
  "checksum": "{}"
}}
)",
                     kFormat, kVersion, lines, Checksum(entries));
}

[[noreturn]] void FailDamaged(const Path& file, std::string_view cause) {
  Fail<InputError>(
      "{}: {}, so the privacy spent on this data is unknown; restore the file from a copy",
      file.string(), cause);
}

Entries Parse(const Path& file, const nlohmann::json& json) {
  if (json.at("format").get<std::string>() != kFormat) FailDamaged(file, "not a privacy ledger");
  if (json.at("version") != kVersion) {
    Fail<InputError>("{}: format version {} is not {}, the last known here; update Rowhouse",
                     file.string(), json.at("version").dump(), kVersion);
  }
  Entries entries;
  for (const nlohmann::json& entry : json.at("spent")) {
    const Spending spent{.rate = entry.at("rate"), .sigma = entry.at("sigma")};
    const std::string name = entry.at("job");
    uint64_t job = 0;
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), job, 16);
    if (error != std::errc() || *end != 0 || !spent.valid() ||
        !entry.at("steps").is_number_unsigned()) {
      FailDamaged(file, "an entry is damaged");
    }
    entries[{job, spent.rate, spent.sigma}] += entry.at("steps").get<uint64_t>();
  }
  if (json.at("checksum") != Checksum(entries)) FailDamaged(file, "the checksum does not match");
  return entries;
}

Entries Load(const Path& file) {
  // Only a file that is surely absent counts as nothing spent; ReadFile reports any other trouble.
  std::error_code ignored;
  if (std::filesystem::symlink_status(file, ignored).type() ==
      std::filesystem::file_type::not_found)
    return {};
  try {
    return Parse(file, nlohmann::json::parse(ReadFile(file, kLargestFile)));
  } catch (const nlohmann::json::exception&) {
    FailDamaged(file, "the ledger is damaged");
  }
}

std::vector<Spending> SpentBy(std::optional<uint64_t> only_job, const Entries& entries) {
  std::vector<Spending> spent;
  for (const auto& [key, steps] : entries) {
    const auto [job, rate, sigma] = key;
    if (!only_job || job == *only_job) spent.push_back({rate, sigma, steps});
  }
  return spent;
}

}  // namespace

Ledger::Ledger(Disk& disk, Path file, uint64_t job)
    : disk_(disk), file_(std::move(file)), job_(job), entries_(Load(file_)) {}

Entries Ledger::After(double rate, double sigma, uint64_t steps) const {
  Spending{rate, sigma, steps}.Check();
  Entries entries = entries_;
  // Adding 0.0 turns -0.0, which JSON would read back as 0, into 0.0.
  uint64_t& total = entries[{job_, rate + 0.0, sigma + 0.0}];
  total += std::min(steps, UINT64_MAX - total);
  return entries;
}

// Counts only grow.
void Ledger::Merge(const Path& file) {
  for (const auto& [key, on_disk] : Load(file)) entries_[key] = std::max(entries_[key], on_disk);
}

void Ledger::Update(const std::function<Entries()>& changed) {
  const Path folder = file_.has_parent_path() ? file_.parent_path() : ".";
  if (file_.has_parent_path()) disk_.MakeFolder(folder);
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  while (flock(lock.get(), LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    LOG_FIRST_N(WARNING, 1) << "cannot lock " << folder.native() << ": " << LastSystemError()
                            << "; no other process may use its privacy ledger meanwhile";
    break;
  }
  // Another ledger may have written since, or the file may be gone.
  Merge(file_);
  Entries entries = changed();
  PublishFile(disk_, file_, Serialize(entries));
  entries_ = std::move(entries);
}

void Ledger::Spend(double rate, double sigma, uint64_t steps) {
  Update([&] { return After(rate, sigma, steps); });
}

void Ledger::MarkIncomplete() {
  if (incomplete()) return;
  Update([&] {
    Entries entries = entries_;
    entries[Mark()] = 1;
    return entries;
  });
}

std::vector<Spending> Ledger::Spent() const { return SpentBy(job_, entries_); }

double Ledger::Epsilon(double delta) const { return EpsilonOf(Spent(), delta); }

double Ledger::EpsilonAfter(double rate, double sigma, uint64_t steps, double delta) const {
  return EpsilonOf(SpentBy(job_, After(rate, sigma, steps)), delta);
}

double Ledger::EpsilonOfAllJobs(double delta) const {
  return EpsilonOf(SpentBy(std::nullopt, entries_), delta);
}

}  // namespace rowhouse
