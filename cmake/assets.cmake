# Compiles the files of reports/html/assets/ into klamm_reports, while configuring as library.cmake does. The scripts
# become one module, so they share their top-level names; main.js starts them and comes last.

function(klamm_read_assets variable)
  set(all "")
  foreach(name IN LISTS ARGN)
    set(path ${PROJECT_SOURCE_DIR}/reports/html/assets/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND all "${text}\n")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

block()
  klamm_read_assets(style page.css viewer.css charts.css logs.css journey.css book.css)
  klamm_read_assets(script
    dom.js words.js packing.js recording.js axis.js timeline.js plots.js logs.js journey.js viewer.js main.js)
  klamm_read_assets(tour tour.html)
  file(CONFIGURE OUTPUT assets.cpp @ONLY CONTENT [[
// Written by cmake/assets.cmake.
#include "reports/html/assets.h"

using namespace std::string_view_literals;

const std::string_view klamm::reports::assets::style = R"klamm_asset(@style@)klamm_asset"sv;
const std::string_view klamm::reports::assets::script = R"klamm_asset(@script@)klamm_asset"sv;
const std::string_view klamm::reports::assets::tour = R"klamm_asset(@tour@)klamm_asset"sv;
]])
  target_sources(klamm_reports PRIVATE ${PROJECT_BINARY_DIR}/assets.cpp)
endblock()
