// What `job --format` writes. tests/deploy/ hands it to a real Slurm and a real API server.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

class Submission : public ::testing::Test {
 protected:
  ProcessResult Job(const Flags& flags) const {
    return RunProcess(Flags{"job"} + flags, {.folder = folder_.path()});
  }

  void ExpectRefused(const Flags& flags, const std::string& cause) const {
    const ProcessResult result = Job(Flags{"--out=refused"} + flags);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_FALSE(exists(folder_ / "refused"));
  }

  void WriteProgram(const Path& name, const std::string& script) const {
    folder_.Write(name, "#!/bin/bash\n" + script);
    fs::permissions(folder_ / name, fs::perms::owner_all);
  }

  // Runs the script's one task, with `task` in the place of the program.
  ProcessResult RunBatchScript(const Path& job, const std::string& task) const {
    WriteProgram("bin/task", task);
    WriteProgram("bin/srun",
                 "while [[ $1 == --* ]]; do shift; done\nROWHOUSE_PROGRAM=task exec \"$@\"");
    return RunProcess(
        {folder_ / job / "job.sbatch"},
        {.program = "bash", .environment = {{"PATH", (folder_ / "bin:/usr/bin:/bin")}}});
  }

  size_t Count(const Path& file, const std::string& words) const {
    const std::string text = folder_.Read(file);
    size_t count = 0;
    for (size_t place = 0; (place = text.find(words, place)) != std::string::npos; ++place) ++count;
    return count;
  }

  const TempFolder folder_;
};

TEST_F(Submission, ABatchScriptAsksForEveryProcess) {
  const ProcessResult result =
      Job({"--format=slurm", "--out=job", "--pservers=2", "--trainers=3", "--readers=1",
           "--strategy=fedavg", "--threads=3", "--memory_gb=1"});
  EXPECT_EQ(result.out, "sbatch job/job.sbatch\n") << result;
  EXPECT_THAT(folder_.Read("job/job.sbatch"),
              HasSubstr("--ntasks=7\n#SBATCH --cpus-per-task=3\n#SBATCH --mem-per-cpu=342M\n"));
  EXPECT_THAT(RunProcess({"inspect", folder_ / "job"}).out, HasSubstr("job/snapshots"));
}

TEST_F(Submission, AFoldersNameStaysTextInABatchScript) {
  const std::string name = "1 it's $(touch ran) `touch ran` \"x\"\r\n#SBATCH --ntasks=9";
  ASSERT_EQ(Job({"--format=slurm", "--out=" + name}).status, 0);
  EXPECT_EQ(RunBatchScript(name, "printf %s \"$3\"").out,
            "--job=" + (fs::canonical(folder_.path()) / name).string());
  EXPECT_FALSE(exists(folder_ / "ran"));
  EXPECT_EQ(Count(Path(name) / "job.sbatch", "\n#SBATCH --ntasks"), 1U);
  EXPECT_EQ(
      Count(Path(name) / "job.sbatch", "--job-name=job-1-it-s-touch-ran-touch-ran-x-sbatch\n"), 1U);
}

TEST_F(Submission, ABatchScriptRestartsOnlyWhatWasKilled) {
  ASSERT_EQ(Job({"--format=slurm", "--out=job", "--max_restarts=2"}).status, 0);
  const ProcessResult killed = RunBatchScript("job", "echo run; kill -KILL $$");
  EXPECT_EQ(killed.out, "run\nrun\nrun\n");
  EXPECT_EQ(killed.status, 137);
  const ProcessResult failed = RunBatchScript("job", "echo run; exit 2");
  EXPECT_EQ(failed.out, "run\n");
  EXPECT_EQ(failed.status, 2);
}

TEST_F(Submission, ManifestsGiveEachProcessItsOwnObjects) {
  const ProcessResult result = Job({"--format=kubernetes", "--out=My Run", "--pservers=2",
                                    "--trainers=3", "--readers=1", "--strategy=fedavg"});
  EXPECT_EQ(result.out, "kubectl create -f 'My Run'\n") << result;
  EXPECT_EQ(Count("My Run/job.yaml", "kind: Job\n"), 7U);
  EXPECT_EQ(Count("My Run/job.yaml", "kind: Service\n"), 4U);
  EXPECT_EQ(Count("My Run/job.yaml", "kind: PersistentVolumeClaim\n"), 2U);
  EXPECT_EQ(Count("My Run/secrets.yaml", ".secret: "), 7U);
  EXPECT_THAT(folder_.Read("My Run/job.yaml"), Not(HasSubstr("kind: Secret")));
  EXPECT_EQ(fs::status(folder_ / "My Run/secrets.yaml").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(folder_.Read("My Run/trainer2/job.json"),
              HasSubstr("my-run-server0:6000,my-run-server1:6001"));
}

TEST_F(Submission, AServiceHasDurableLeadersAndFollowersWithKeysThatOnlyRead) {
  const ProcessResult result = Job({"--format=kubernetes", "--service", "--out=rows",
                                    "--pservers=2", "--followers=2", "--fsync"});
  EXPECT_EQ(result.out, "kubectl create -f rows\n") << result;
  for (const char* words :
       {"kind: StatefulSet\n", "kind: Service\n", "kind: PersistentVolumeClaim\n", "'--durable'",
        "'--fsync", "path: '/readyz'"})
    EXPECT_EQ(Count("rows/service.yaml", words), 6U) << words;
  EXPECT_EQ(Count("rows/service.yaml", "'--follow=rows-server1:6000'"), 2U);
  EXPECT_EQ(Count("rows/secrets.yaml", ".secret: "), 2U);
  EXPECT_EQ(fs::status(folder_ / "rows/secrets.yaml").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_TRUE(exists(folder_ / "rows/keys/server/read_only/follower.public"));
  ExpectRefused({"--service"}, "needs --format=kubernetes");
  ExpectRefused({"--followers=1"}, "needs --service");
  ExpectRefused({"--format=kubernetes", "--service", "--trainers=2"}, "for a training job");
  ExpectRefused({"--format=kubernetes", "--service", "--snapshot_dir=$(HOME)"}, "dollar sign");
  ExpectRefused({"--format=kubernetes", "--service", "--disk_dir=/ssd"}, "only one volume");
}

TEST_F(Submission, PodsOutwaitTheLongestDelayBeforeARestart) {
  ASSERT_EQ(Job({"--format=kubernetes", "--out=usual"}).status, 0);
  EXPECT_THAT(folder_.Read("usual/server0/job.json"), HasSubstr(R"("timeout_secs": "720")"));
  EXPECT_THAT(folder_.Read("usual/server0/job.json"),
              HasSubstr(R"("startup_timeout_secs": "1200")"));
  EXPECT_THAT(Job({"--format=kubernetes", "--out=own", "--timeout_secs=60"}).err,
              HasSubstr("may wait 600 s"));
}

TEST_F(Submission, TrainersWithStateOfTheirOwnGetVolumes) {
  ASSERT_EQ(Job({"--format=kubernetes", "--out=geo", "--trainers=2", "--strategy=geo"}).status, 0);
  EXPECT_EQ(Count("geo/job.yaml", "kind: PersistentVolumeClaim\n"), 3U);
  ASSERT_EQ(Job({"--format=kubernetes", "--out=dp", "--trainers=2", "--strategy=fedavg",
                 "--network=mlp", "--data_dir=d", "--dp_clip=1", "--dp_sigma=1"})
                .status,
            0);
  EXPECT_EQ(Count("dp/job.yaml", "kind: PersistentVolumeClaim\n"), 3U);
}

TEST_F(Submission, UsersTextStaysTextInManifests) {
  ASSERT_EQ(Job({"--format=kubernetes", "--out=no", "--image=a'}#b", "--data_claim=1e3",
                 "--snapshot_dir=x,y/"})
                .status,
            0);
  const std::string text = folder_.Read("no/job.yaml");
  for (const char* words :
       {"image: 'a''}#b'\n", "claimName: '1e3'\n", "instance: 'no'\n", "mountPath: '/data/x,y'\n"})
    EXPECT_THAT(text, HasSubstr(words));
}

TEST_F(Submission, FlagsThatTheFormatCannotKeepAreRefused) {
  ExpectRefused({"--format=onnx"}, "kubernetes");
  ExpectRefused({"--memory_gb=1"}, "only for --format=slurm or");
  ExpectRefused({"--format=slurm", "--image=a"}, "only for --format=kubernetes");
  ExpectRefused({"--format=slurm", "--endpoints=127.0.0.1:1"}, "the engine decides");
  ExpectRefused({"--format=kubernetes", "--image=a\nb"}, "only in ASCII");
  ExpectRefused({"--format=kubernetes", "--data_claim=My_Data"}, "small letters");
  ExpectRefused({"--format=kubernetes", "--input=in/a.csv", "--snapshot_dir=in"},
                "holds nothing else");
  for (const std::string place : {".", "/", "/etc", "/usr/lib", "model_", "/tmp/"})
    ExpectRefused({"--format=kubernetes", "--snapshot_dir=" + place}, "cannot have a volume");
}

}  // namespace
}  // namespace rowhouse
