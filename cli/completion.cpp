#include "cli/completion.h"

#include <fmt/core.h>

#include "protocol/settings/rules.h"
#include "scenarios/file/library.h"
#include "scenarios/model/place.h"
#include "sim/text/words.h"

namespace klamm::cli {
namespace {

// What may stand for a value or an argument of that name.
struct Offer {
  std::string words;  // each behind a space
  bool has_files = false;
};

Offer offer_for(std::string_view kind) {
  Offer offer{.has_files = kind == "FILE" || kind == "DIR" || kind == "file" || kind == "folder" || kind == "scenario"};
  if (kind == "scenario" || kind == "name") {
    for (const scenarios::BuiltIn& built_in : scenarios::library()) offer.words.append(" ").append(built_in.name);
  } else if (kind == "RELEASE") {
    for (const protocol::Release& line : protocol::release_lines()) offer.words += " " + line.name();
  } else if (kind.starts_with("ID")) {
    for (const protocol::Bug& bug : protocol::known_bugs()) offer.words.append(" ").append(bug.id);
  }
  if (kind == "LEVEL") offer.words = " trace debug info warn error off";
  if (kind == "CLIENT") offer.words = " librdkafka";
  if (kind == "shell") offer.words = " bash zsh fish";
  return offer;
}

std::string bash_case(std::string_view pattern, const Offer& offer) {
  return fmt::format("    {}) offered='{}'{} ;;\n", pattern, trim(offer.words), offer.has_files ? " files=1" : "");
}

std::string bash_script(const std::vector<CommandWords>& commands) {
  std::string names;
  std::string values;
  std::string flags;
  std::string arguments;
  for (const CommandWords& command : commands) {
    names += " " + command.name;
    Offer own_flags;
    for (const CommandWords::Flag& flag : command.flags) {
      own_flags.words += " --" + flag.name;
      if (!flag.value.empty())
        values += bash_case(fmt::format("'{} --{} '*", command.name, flag.name), offer_for(flag.value));
    }
    flags += bash_case(fmt::format("'{} '*' -'", command.name), own_flags);
    arguments += bash_case(fmt::format("'{} '*", command.name), offer_for(command.argument));
  }
  return fmt::format(R"sh(_klamm() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} offered='' files='' word
  local situation="${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} ${{current:0:1}}"
  ((COMP_CWORD > 1)) || situation=start
  case $situation in
{}{}{}{}  esac
  COMPREPLY=()
  while IFS= read -r word; do [[ -z $word ]] || COMPREPLY+=("$word"); done < <(
    compgen -W "$offered" -- "$current" || true
    [[ -z $files ]] || compgen -f -- "$current"
  )
}}
complete -o filenames -F _klamm klamm
)sh",
                     bash_case("start", {names + " --help --version"}), values, flags, arguments);
}

std::string fish_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted.append(letter == '\'' || letter == '\\' ? 1 : 0, '\\') += letter;
  return quoted + "'";
}

std::string fish_offer(const Offer& offer) {
  return (offer.has_files ? " -F" : " -f") + (offer.words.empty() ? "" : " -a " + fish_quoted(trim(offer.words)));
}

std::string fish_script(const std::vector<CommandWords>& commands) {
  std::string script;
  for (const CommandWords& command : commands) {
    script += fmt::format("complete -c klamm -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          fish_quoted(command.help));
    const std::string start = fmt::format("complete -c klamm -n '__fish_seen_subcommand_from {}'", command.name);
    script += start + fish_offer(offer_for(command.argument)) + "\n";
    for (const CommandWords::Flag& flag : command.flags) {
      script += fmt::format("{} -l {} -d {}{}\n", start, flag.name, fish_quoted(flag.help),
                            flag.value.empty() ? "" : " -r" + fish_offer(offer_for(flag.value)));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell, const std::vector<CommandWords>& commands) {
  if (shell == "bash") return bash_script(commands);
  if (shell == "zsh") return "autoload -U +X bashcompinit && bashcompinit\n" + bash_script(commands);
  if (shell == "fish") return fish_script(commands);
  throw scenarios::BadInput({"klamm completion"}, "name a shell: bash, zsh or fish");
}

}  // namespace klamm::cli
