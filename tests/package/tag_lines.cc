// A user's program, built outside Rowhouse's workspace: prints the best tag for each line.
#include <iostream>
#include <string>

#include "models/export/tagger.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw rowhouse::InputError("usage: tag_lines MODEL_DIR < LINES");
  const rowhouse::Tagger tagger(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    for (const auto& prediction : tagger.Tag(line)) std::cout << prediction.tag;
    std::cout << '\n';
  }
} catch (const rowhouse::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
