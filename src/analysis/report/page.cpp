#include "report/page.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "base/text.hpp"
#include "report/access_markup.hpp"

namespace gpusim {

std::string_view page_file(std::string_view name) {
  for (const EmbeddedFile& file : page_files()) {
    if (file.name == name) {
      return file.text;
    }
  }
  throw std::logic_error(fmt::format("no page file is called {}", name));
}

std::string page_opening(std::string_view title, std::string_view subtitle,
                         std::string_view style) {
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
                     page_file("page"), page_file(style));
}

std::string page_data(std::string_view id, std::string_view json) {
  std::string element = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (const char c : json) {
    c == '<' ? element.append("\\u003c") : element.append(1, c);
  }
  return element + "</script>\n";
}

std::string page_closing(const std::vector<std::string_view>& scripts) {
  std::string html =
      fmt::format("</main>\n<script>\n{}{}", page_file("elements"), page_file("stepper"));
  for (const std::string_view script : scripts) {
    html += page_file(script);
  }
  return html + "</script>\n</body>\n</html>\n";
}

}  // namespace gpusim
