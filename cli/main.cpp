#include "cli/commands.h"

int main(int count, char** arguments) { return static_cast<int>(klamm::cli::execute(count, arguments)); }
