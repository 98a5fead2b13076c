#include "tools/cli/shared_flags.h"

#include "tools/cli/flags.h"

DEFINE_string(model_dir, "model_", "the folder of saved models, one epoch_N for each pass");
DEFINE_string(train_dir, "train_data", "a folder of id files, as `prepare` writes them");
DEFINE_string(test_dir, "", "a folder of id files on which to measure accuracy");
DEFINE_string(vocab_text_path, "vocab_text.txt", "the file that holds the number of words");
DEFINE_string(vocab_tag_path, "vocab_tag.txt", "the file that holds the number of tags");
DEFINE_string(data_dir, "",
              "images or numbers: a folder of IDX, CIFAR or CSV files, or one CSV file");
DEFINE_string(snapshot_dir, "", "the folder of snapshots, with a folder in it for each process");
DEFINE_string(out, "", "where to write the result");
DEFINE_string(format, "",
              "for export, onnx (default) or vec; for job, folders (default), slurm or kubernetes");
DEFINE_uint64(seed, 1, "decides first weights, the order of rows, negatives and dropout");
DEFINE_int32(pservers, 1, "the number of servers");
DEFINE_int32(batch_size, 5, "examples in a batch");
DEFINE_int32(k, 1, "how many of the best tags to take for a text; -1 for all");
DEFINE_bool(use_cuda, false, "train TagSpace's convolution on --num_devices NVIDIA GPUs");
DEFINE_bool(json, false, "print JSON");

namespace rowhouse {

FlagNames IdFlags() { return {"train_dir", "test_dir", "vocab_text_path", "vocab_tag_path"}; }

void CheckSharedFlags() {
  CheckFlagNotEmpty("model_dir");
  CheckFlagNotEmpty("vocab_tag_path");
  CheckFlagRange("batch_size", 1, kLargestBatch);
  if (FLAGS_k < 1 && FLAGS_k != -1) RefuseFlag("k", "must be at least 1, or -1 for all tags");
}

size_t MostTagsFromFlags() { return FLAGS_k < 0 ? SIZE_MAX : FLAGS_k; }

}  // namespace rowhouse
