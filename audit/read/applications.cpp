#include "audit/read/applications.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "audit/read/containers/containers.h"
#include "audit/read/frameworks/frameworks.h"
#include "audit/read/spring/spring.h"

namespace klamm::audit {
namespace {

namespace fs = std::filesystem;

bool has_usual_name(const Text& text) {
  return text.file_name().starts_with("application") || text.file_name().starts_with("microprofile-config");
}

// Files of the usual names in one folder, or in its `config` or `META-INF`, are one application. Any other stands
// alone, and comes last, since one of those may import it.
std::vector<Application> packaged_applications(const std::vector<const Text*>& texts) {
  std::map<std::pair<bool, fs::path>, Application> by_folder;
  for (const Text* text : texts) {
    fs::path folder = text->path().parent_path();
    if (folder.filename() == "config" || folder.filename() == "META-INF") folder = folder.parent_path();
    Application& application = by_folder[{!has_usual_name(*text), has_usual_name(*text) ? folder : text->path()}];
    if (application.files.empty()) application.place = text->place();
    application.files.push_back(text);
  }
  std::vector<Application> applications;
  applications.reserve(by_folder.size());
  for (auto& [folder, application] : by_folder) applications.push_back(std::move(application));
  return applications;
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative =
      fs::absolute(path).lexically_normal().lexically_relative(fs::absolute(folder).lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

// The application whose files are in a container's image; null if none is known to be.
const Application* packaged_in(Reading& reading, const Application& container,
                               const std::vector<Application>& packaged) {
  const bool has_framework = is_spring(container) || is_microprofile(container);
  std::vector<const Application*> candidates;
  for (const Application& application : packaged) {
    const Text& first = *application.files.front();
    const bool fits = container.built_from.empty()
                          ? has_framework && is_microprofile(container) == is_microprofile(application)
                          : is_inside(first.path(), container.built_from);
    if (fits && has_usual_name(first)) candidates.push_back(&application);
  }
  // In a repository of several services, each is in a folder of its name.
  if (candidates.size() > 1) {
    std::erase_if(candidates, [&](const Application* application) {
      return std::ranges::count(application->files.front()->path(), fs::path{container.name}) == 0;
    });
  }
  if (candidates.size() != 1) return nullptr;
  if (container.built_from.empty()) {
    reading.statements.assume(fmt::format("The variables in {} are those of the application of {}.",
                                          container.place.file, candidates.front()->place.file));
  }
  return candidates.front();
}

void read_application(Reading& reading, Application application) {
  const Lines& given = reading.options.variables;
  const size_t own_variables = application.variables.size();
  const bool is_framework = !application.files.empty() || is_spring(application) || is_microprofile(application);
  if (is_framework) application.variables.insert(application.variables.end(), given.begin(), given.end());
  reading.attempt(application.place.file, [&] {
    const bool found = !is_framework                  ? read_plain_variables(reading, application)
                       : is_microprofile(application) ? read_microprofile(reading, application)
                                                      : read_spring(reading, application);
    // The files of its container.
    for (const Line& variable : std::span{application.variables}.first(found ? own_variables : 0))
      reading.open(variable.place.file);
    return found;
  });
}

}  // namespace

bool is_of_an_application(const Text& text) {
  const Application alone{.files = {&text}};
  return is_spring(alone) || is_microprofile(alone);
}

void read_applications(Reading& reading, const std::vector<const Text*>& texts) {
  const std::vector<Application> packaged = packaged_applications(texts);
  std::vector<bool> has_container(packaged.size());
  for (Application& container : std::exchange(reading.applications, {})) {
    if (const Application* application = packaged_in(reading, container, packaged)) {
      has_container[application - packaged.data()] = true;
      container.files = application->files;
      container.place = application->place;
    }
    read_application(reading, std::move(container));
  }
  for (size_t i = 0; i < packaged.size(); ++i) {
    const auto is_used = [&](const Text* text) { return reading.is_used(*text); };
    if (!has_container[i] && !std::ranges::all_of(packaged[i].files, is_used)) read_application(reading, packaged[i]);
  }
}

}  // namespace klamm::audit
