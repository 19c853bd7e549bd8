# `make site` adds the pages and the navigation, which scripts/build_site.py gathers.
site_name: gpusim
site_description: A cycle-level, trace-driven simulator of a GPU's memory system
# Plain file names need nothing of the host, and keep the links' relative paths.
use_directory_urls: false
extra_css: [site/site.css]
extra:
  generator: false

theme:
  name: material
  font: false
  favicon: site/logo.svg
  logo: site/logo.svg
  features: [navigation.footer, navigation.top, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: { icon: material/weather-night, name: Switch to dark colours }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: { icon: material/weather-sunny, name: Switch to light colours }

plugins:
  - search:
      # So that "banks" finds `shared.banks`.
      separator: '[\s\-.,:=/()]+'

markdown_extensions:
  - admonition
  - md_in_html
  - sane_lists
  - tables
  - pymdownx.superfences
  - pymdownx.highlight:
      guess_lang: false
  - toc:
      permalink: true
      toc_depth: 3
      # The anchors that git hosts give headings.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
