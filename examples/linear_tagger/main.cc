// The `rowhouse` command with one more family, so that the example leaves the real one as it is.
//
//   bazel run //examples/linear_tagger:rowhouse -- train --network=linear --input=train.csv
#include "examples/linear_tagger/family.h"
#include "models/families.h"
#include "tools/cli/program.h"

int main(int argc, char** argv) {
  rowhouse::Families().push_back(&rowhouse::LinearTaggerFamily());
  return rowhouse::RunProgram({argv + 1, argv + argc});
}
