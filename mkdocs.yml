site_name: fliperclass
site_description: Classify TESS and Kepler light curves, and measure the stars that oscillate like the Sun.
strict: true
use_directory_urls: false  # so that the site also opens from disk
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, search.highlight, content.code.copy]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # as GitHub makes anchors
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warn_missing_types: false}
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
nav:
  - Overview: index.md
  - Tutorials:
      - tutorials/README.md
      - A catalogue of giants: tutorials/catalogue.md
      - One star in a notebook: tutorials/notebook.md
      - A vetted target list: tutorials/target-list.md
      - Classes of your own: tutorials/own-classes.md
  - Using it:
      - Inputs: formats.md
      - Filtered data: filtered-data.md
      - The result table: columns.md
      - Plots and vetting: vetting.md
      - pySYD and PBjam: exports.md
      - Many stars: scale.md
      - Your own models: training.md
  - Methods and accuracy:
      - Classification: method.md
      - Model card: model-card.md
      - Detection and numax: seismology.md
      - Δν, state, mass and radius: catalogue.md
      - Periods and frequencies: periods.md
      - The FliPer_Class paper: paper.md
      - The simulator: simulator.md
      - Speed: benchmarks.md
  - Reference:
      - Installing and commands: reference.md
      - Python API: api.md
      - Training data: data.md
      - Architecture: architecture.md
