#include "tools/cli/program.h"

int main(int argc, char** argv) { return rowhouse::RunProgram({argv + 1, argv + argc}); }
