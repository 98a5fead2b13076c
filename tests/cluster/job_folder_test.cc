// The folders that `rowhouse job` writes: what they hold, and how damage to them is found.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/cluster/job.h"
#include "tests/models/export/failing_disk.h"
#include "tests/support/errors.h"
#include "tools/job/job_folder.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(JobTest, EachFolderHoldsOneSecretOfItsOwnAndThePublicKeysThatItNeeds) {
  MakeJob("job", Federated());
  EXPECT_THAT(FilesIn(folder() / "job/server1"),
              ElementsAre("allowed/scheduler.public", "allowed/trainer0.public",
                          "allowed/trainer1.public", "job.json", "server.public", "server.secret"));
  EXPECT_THAT(
      FilesIn(folder() / "job/scheduler"),
      ElementsAre("allowed/trainer0.public", "allowed/trainer1.public", "job.json", "server.public",
                  "server.secret", "servers/server0.public", "servers/server1.public"));
  EXPECT_THAT(FilesIn(folder() / "job/trainer1"),
              ElementsAre("client.secret", "job.json", "scheduler.public", "servers/server0.public",
                          "servers/server1.public"));
  std::set<std::string> secrets;
  for (const Path file : FilesIn(folder() / "job")) {
    if (file.extension() != ".secret") continue;
    const Path path = folder() / "job" / file;
    secrets.insert(folder().Read(path).substr(std::strlen("rowhouse-key 1 server.secret")));
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(fs::status(path.parent_path()).permissions(), fs::perms::owner_all);
  }
  EXPECT_EQ(secrets.size(), 5U);
}

TEST_F(JobTest, WrongFlagsWriteNothing) {
  const Flags job = {"job", "--out=new/job"};
  ExpectRefused({"job"}, "--out is needed");
  ExpectRefused(job + Flags{"--base_lr=-1"}, "--base_lr=-1");
  ExpectRefused(job + Flags{"--trainers=0"}, "--trainers=0");
  ExpectRefused(job + Flags{"--pservers=2", "--endpoints=" + server(0)},
                "for each of --pservers=2");
  ExpectRefused(job + Flags{"--strategy=fedavg", "--trainers=2", "--cohort=3"}, "--cohort=3");
  ExpectRefused(job + Flags{"--scheduler_endpoint=" + scheduler_}, "only --strategy=fedavg");
  ExpectRefused(job + Federated() + Flags{"--endpoints=" + scheduler_},
                "a server has that address");
  ExpectRefused(job + Flags{"--input=/dev/null"}, "pipe or device");
  ExpectRefused(job + Flags{"--model_dir=caf\xE9"}, "only UTF-8");
  EXPECT_FALSE(fs::exists(folder() / "new"));
}

TEST_F(JobTest, AJobIsNeverOverwrittenButMayFillAnEmptyFolder) {
  fs::create_directory(folder() / "job");
  MakeJob("job");
  const std::string secret = folder().Read("job/server0/server.secret");
  ExpectRefused({"job", "--out=job"}, "never overwritten");
  ExpectRefused({"keygen", "--key_dir=job/trainer0"}, "one process's folder");
  EXPECT_EQ(folder().Read("job/server0/server.secret"), secret);
}

TEST_F(JobTest, AFullDiskLeavesNothing) {
  const TempFolder parent;
  int operations = 0;
  for (;; ++operations) {
    FailingDisk disk(operations);
    const std::string error = ErrorOf<Error>([&] { WriteJob(disk, parent / "job", {}); });
    if (error == "no error") break;
    ASSERT_EQ(error, "disk full");
    ASSERT_TRUE(fs::is_empty(parent.path())) << operations;
  }
  EXPECT_GT(operations, 10);
  EXPECT_EQ(VerifyJob(parent / "job").public_keys.size(), 2U);
}

TEST_F(JobTest, EveryMissingOrDamagedFileIsNamedBeforeAnythingStarts) {
  MakeJob("job", Federated());
  for (const Path own : {"job/server1", "job/scheduler", "job/trainer1"}) {
    for (const std::string& name : FilesIn(folder() / own)) {
      const Path file = own / name;
      const std::string whole = folder().Read(file);
      folder().Write(file, whole.substr(0, whole.size() / 2));
      ExpectRefused({"--job=" + own.string()}, file.string() + ": ");
      ExpectRefused({"inspect", "job"}, file.string() + ": ");
      fs::remove(folder() / file);
      ExpectRefused({"--job=" + own.string(), "--allow_insecure"}, file.string() + ": cannot open");
      ExpectRefused({"inspect", own}, file.string() + ": cannot open");
      folder().Write(file, whole);
    }
  }
}

TEST_F(JobTest, EveryChangedByteOfAJobFileIsFoundButAnotherLayoutIsNone) {
  const JobFile written{
      {.pservers = 2, .trainers = 3, .flags = {{"input", "données/{id}"}, {"seed", "7"}}},
      {JobRole::kTrainer, 2}};
  const std::string text = written.Serialize();
  const auto read = [&](const std::string& bytes) {
    return JobFile::Read(folder().Write("job.json", bytes));
  };
  for (size_t i = 0; i < text.size(); ++i) {
    std::string changed = text;
    changed[i] ^= 2;
    EXPECT_THAT(ErrorOf([&] { read(changed); }), HasSubstr("job.json: ")) << changed;
  }
  Json json = Json::parse(text);
  const JobFile again = read("\xEF\xBB\xBF" + json.dump(1, '\t', /*ensure_ascii=*/true) + "\r\n");
  EXPECT_EQ(again.job, written.job);
  EXPECT_EQ(again.process, written.process);
  json["version"] = 3;
  EXPECT_THAT(ErrorOf([&] { read(json.dump()); }), HasSubstr("update Rowhouse"));
}

TEST_F(JobTest, AFlagOfALaterReleaseIsRefused) {
  WriteJob(SystemDisk(), folder() / "job", {.flags = {{"endpoints", server(0)}, {"novelty", "1"}}});
  ExpectRefused({"--job=job/server0"}, "\"novelty\" is not known here");
}

TEST_F(JobTest, InspectDescribesAJobAndOneProcess) {
  ASSERT_EQ(Run({"job", "--out=job", "--pservers=2", "--strategy=fedavg", "--base_lr=0.1"}).status,
            0);
  const Json job = Json::parse(Run({"inspect", "job", "--json"}).out);
  EXPECT_EQ(job["type"], "job");
  ASSERT_EQ(job["processes"].size(), 4U);
  EXPECT_EQ(job["flags"], Json::parse(R"([{"name": "base_lr", "value": "0.1"},
      {"name": "endpoints", "value": "127.0.0.1:6000,127.0.0.1:6001"},
      {"name": "scheduler_endpoint", "value": "127.0.0.1:9091"},
      {"name": "strategy", "value": "fedavg"}])"));
  const Json own = Json::parse(Run({"inspect", "job/server1", "--json"}).out);
  EXPECT_EQ(own["public_key"], job["processes"][1]["public_key"]);
  EXPECT_THAT(folder().Read("job/server1/server.public"),
              HasSubstr(own["public_key"].get<std::string>()));
  EXPECT_THAT(Run({"inspect", "job/server1"}).out, HasSubstr("role: pserver\nid: 1\n"));
}

TEST_F(JobTest, InspectFindsFoldersThatDoNotBelongTogether) {
  MakeJob("job");
  MakeJob("twin");
  MakeJob("other", {"--seed=2"});
  fs::remove_all(folder() / "job/trainer1");
  ExpectRefused({"inspect", "job"}, "job/trainer1 is missing");
  fs::rename(folder() / "other/trainer1", folder() / "job/trainer1");
  ExpectRefused({"inspect", "job"}, "job/trainer1 has other settings");
  fs::remove_all(folder() / "job/trainer1");
  fs::rename(folder() / "twin/trainer1", folder() / "job/trainer1");
  ExpectRefused({"inspect", "job"}, "trainer1 does not have the key by which server0 knows it");
}

}  // namespace
}  // namespace rowhouse
