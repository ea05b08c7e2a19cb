// klamm book DIR
#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/terminal.h"
#include "reports/book/book.h"

namespace klamm::cli {

Status book_command(const std::string& folder) {
  if (folder.empty() || folder == "-") throw BadInput({"klamm book"}, "name a folder, as in 'klamm book site'");
  check_folder(folder, "name another folder");
  const reports::Book book = reports::make_book();
  make_folder(folder);
  const std::filesystem::path site{folder};
  // All can be written before any is, so that a refusal leaves an older book whole.
  for (const reports::Book::File& file : book.files) OutputFile{site / file.name}.write("");
  for (const reports::Book::File& file : book.files) write_whole(site / file.name, file.text);
  for (const std::string& failure : book.failures) print_message("klamm book: " + failure);
  print(stdout,
        fmt::format("Wrote {} lessons. Open {}\n", book.files.size() - 1, printable((site / "index.html").string())));
  return book.failures.empty() ? Status::passed : Status::failed;
}

}  // namespace klamm::cli
