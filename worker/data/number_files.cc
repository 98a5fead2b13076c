#include "worker/data/number_files.h"

#include <glog/logging.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <string>

#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/input_files.h"

namespace rowhouse {

namespace {

using Paths = std::vector<Path>;
using Words = std::vector<std::string>;

enum class Use : uint8_t { kUnnamed, kTrain, kTest };

// The runs of letters, and of digits after them, in lower case: "t10k", "images", "idx3", "ubyte".
Words WordsOf(const Path& file) {
  std::string name;
  Fold(UnpackedName(file).native(), name);
  Words words(1);
  for (const unsigned char c : name) {
    if (c >= 0x80 || std::isalnum(c) != 0) {
      words.back() += static_cast<char>(c);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

bool Has(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

Use UseOf(const Words& words) {
  if (words[0].starts_with("train")) return Use::kTrain;
  if (words[0].starts_with("test")) return Use::kTest;
  for (std::string_view word : words) {
    word = word.substr(0, word.find_last_not_of("0123456789") + 1);
    if (word == "train" || word == "training") return Use::kTrain;
    if (word == "test" || word == "testing" || word == "t10k") return Use::kTest;
  }
  return Use::kUnnamed;
}

bool IsCsv(const Words& words) { return words.back() == "csv" || words.back() == "tsv"; }

bool IsIdx(const Words& words) {
  return (Has(words, "images") || Has(words, "labels")) &&
         (words.back() == "ubyte" || words.back() == "idx" || words.back() == "idx1" ||
          words.back() == "idx2" || words.back() == "idx3");
}

// As data_batch_1.bin and test_batch.bin.
bool IsCifar(const Words& words) {
  return words.size() >= 3 && (words[0] == "data" || words[0] == "test") &&
         words[1].starts_with("batch") && words.back() == "bin";
}

// Unpacking often leaves a file beside its packed self, and its rows must count once.
Paths WithoutPackedCopies(Paths files) {
  std::map<Path, int> forms;
  const auto unpacked = [](const Path& file) { return file.parent_path() / UnpackedName(file); };
  for (const Path& file : files) ++forms[unpacked(file)];
  std::erase_if(
      files, [&](const Path& file) { return file != unpacked(file) && forms[unpacked(file)] > 1; });
  return files;
}

// What tells one data set's IDX files from another's, such as "emnist digits".
Words PrefixOf(Words words) {
  const auto is_common = [](const std::string& word) {
    return word == "images" || word == "labels" || UseOf({word}) != Use::kUnnamed;
  };
  words.erase(std::ranges::find_if(words, is_common), words.end());
  return words;
}

void CheckOneDataSet(const Paths& files) {
  for (const Path& file : files) {
    if (file.parent_path() == files[0].parent_path() &&
        PrefixOf(WordsOf(file)) == PrefixOf(WordsOf(files[0]))) {
      continue;
    }
    Fail<InputError>(
        "{} and {} are of different data sets; give each a folder, or choose one with a pattern "
        "such as $data_dir='emnist/emnist-digits-*'",
        files[0].string(), file.string());
  }
}

// The images and the labels, or nothing.
Paths IdxPair(const Paths& files, bool for_test) {
  std::optional<Path> images;
  std::optional<Path> labels;
  for (const Path& file : files) {
    const Words words = WordsOf(file);
    if ((UseOf(words) == Use::kTest) != for_test) continue;
    std::optional<Path>& found = Has(words, "images") ? images : labels;
    if (found) LOG(WARNING) << file.string() << ": not read, as there is " << found->filename();
    if (!found) found = file;
  }
  if (images && labels) return {*images, *labels};
  if (!images && !labels) return {};
  Fail<InputError>("{}: its {} are missing; put a file such as {}-{}-ubyte beside it",
                   (images ? *images : *labels).string(), images ? "labels" : "images",
                   for_test ? "t10k" : "train", images ? "labels-idx1" : "images-idx3");
}

NumberFiles ChooseIdx(const Paths& files, bool test_only) {
  CheckOneDataSet(files);
  return {.format = NumberFormat::kIdx,
          .train = test_only ? Paths() : IdxPair(files, /*for_test=*/false),
          .test = IdxPair(files, /*for_test=*/true)};
}

NumberFiles ChooseCifar(const Paths& files, bool test_only) {
  NumberFiles chosen{.format = NumberFormat::kCifar};
  for (const Path& file : files) {
    (UseOf(WordsOf(file)) == Use::kTest ? chosen.test : chosen.train).push_back(file);
  }
  if (test_only) chosen.train.clear();
  return chosen;
}

NumberFiles ChooseCsv(const Paths& files, bool test_only) {
  std::map<Use, Paths> by_use;
  for (const Path& file : files) by_use[UseOf(WordsOf(file))].push_back(file);
  if (test_only) return {.test = by_use[Use::kTest]};
  if (!by_use.contains(Use::kTrain)) {
    return {.train = by_use[Use::kUnnamed], .test = by_use[Use::kTest]};
  }
  for (const Path& file : by_use[Use::kUnnamed]) {
    LOG(WARNING) << file.string() << ": named neither train nor test; not read";
  }
  return {.train = by_use[Use::kTrain], .test = by_use[Use::kTest]};
}

NumberFiles ChooseOneFile(const Path& file, bool test_only) {
  const Words words = WordsOf(file);
  if (IsIdx(words)) {
    Fail<InputError>("{}: IDX files go in pairs, images and labels; name their folder",
                     file.string());
  }
  const NumberFormat format = IsCifar(words) ? NumberFormat::kCifar : NumberFormat::kCsv;
  if (!test_only) return {.format = format, .train = {file}};
  return {.format = format, .test = UseOf(words) == Use::kTest ? Paths{file} : Paths()};
}

// Of the first format that the files have.
NumberFiles ChooseAmong(const Paths& all, const NumberOptions& options) {
  Paths idx;
  Paths cifar;
  Paths csv;
  for (const Path& file : all) {
    const Words words = WordsOf(file);
    if (IsIdx(words)) idx.push_back(file);
    if (IsCifar(words)) cifar.push_back(file);
    if (IsCsv(words)) csv.push_back(file);
  }
  const auto pass_over = [](const Paths& files, const char* chosen) {
    if (files.empty()) return;
    LOG(WARNING) << files[0].string() << ": not read, as there are " << chosen << " files";
  };
  if (!idx.empty()) {
    pass_over(cifar, "IDX");
    pass_over(csv, "IDX");
    return ChooseIdx(idx, options.test_only);
  }
  if (!cifar.empty()) {
    pass_over(csv, "CIFAR");
    return ChooseCifar(cifar, options.test_only);
  }
  if (csv.empty()) {
    Fail<InputError>(
        "{}: no files of numbers; name a folder with train-images-idx3-ubyte and "
        "train-labels-idx1-ubyte, with data_batch_1.bin from the binary version of CIFAR-10, or "
        "with train.csv, gzipped or not",
        options.data_dir.string());
  }
  return ChooseCsv(csv, options.test_only);
}

}  // namespace

NumberFiles FindNumberFiles(const NumberOptions& options) {
  const Path& path = options.data_dir;
  std::error_code left_to_the_reader;
  if ((options.is_part || options.test_only) && is_directory(path, left_to_the_reader) &&
      is_empty(path, left_to_the_reader)) {
    return {};
  }
  const Paths all = WithoutPackedCopies(InputFiles(path));
  if (all == Paths{path}) return ChooseOneFile(path, options.test_only);

  NumberFiles files = ChooseAmong(all, options);
  if (files.train.empty() && !options.test_only && !options.is_part) {
    Fail<InputError>("{}: only test files, such as {}; put the training files beside them",
                     path.string(), files.test[0].filename().string());
  }
  return files;
}

}  // namespace rowhouse
