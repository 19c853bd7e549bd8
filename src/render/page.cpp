#include "render/page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace gpusim {

std::string concatenate(std::initializer_list<PageFiles> groups, std::string_view suffix) {
  std::string text;
  for (const PageFiles files : groups) {
    for (const EmbeddedFile& file : files) {
      text += file.name.ends_with(suffix) ? file.text : "";
    }
  }
  return text;
}

std::string page_opening(std::string_view title, std::string_view subtitle,
                         std::initializer_list<PageFiles> files) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0} - gpusim</title>
<style>
{2}{3}</style>
</head>
<body>
<main>
<h1>{0}</h1>
<p class="quiet">{1}</p>
)",
                     escape_markup(printable(title)), escape_markup(printable(subtitle)),
                     concatenate({common_page_files()}, ".css"), concatenate(files, ".css"));
}

std::string page_data(std::string_view id, std::string_view json) {
  std::string element = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (const char c : json) {
    c == '<' ? element.append("\\u003c") : element.append(1, c);
  }
  return element + "</script>\n";
}

std::string page_closing(std::initializer_list<PageFiles> files) {
  return fmt::format("</main>\n<script>\n{}{}</script>\n</body>\n</html>\n",
                     concatenate({common_page_files()}, ".js"), concatenate(files, ".js"));
}

}  // namespace gpusim
