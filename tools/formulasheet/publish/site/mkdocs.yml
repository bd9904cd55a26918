docs_dir: build/pages
site_dir: build/html  # A builder empties this folder, and its default, site/, holds the lessons.
use_directory_urls: false
copyright: Made with formulasheet, which tests each equation as it is shown.

nav:
  - Sheet: index.md
  - Lessons: lessons.md
  - Evidence: evidence.md
  - Symbols: symbols.md
  - Sources: sources.md

theme:
  name: material
  variant: classic  # Read only by Zensical, the other site builder, to which it means Material's look.
  font: false
  logo: assets/icon.svg
  favicon: assets/icon.svg
  features: [navigation.tabs, navigation.prune]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light }

plugins: [search, offline]

markdown_extensions:
  - attr_list
  - toc: { permalink: true }

extra:
  generator: false
  polyfills:
    - assets/iframe-worker.js  # With "iframe-worker" in a local path, none is fetched from a CDN.
    - assets/search-worker.js

extra_css:
  - assets/sheet.css
  - assets/plots.css
  - assets/lessons.css
  - assets/calculator.css
  - assets/print.css

extra_javascript:
  - assets/sheet.js
  - assets/calculator-math.js
  - assets/calculator.js
