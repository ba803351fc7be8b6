site_name: aeon-ordinal
theme: readthedocs
strict: true
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
exclude_docs: "*.py"
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }  # numpydoc's "a, b : int" names two
            inherited_members: true
            show_bases: false
            show_if_no_docstring: false
            show_root_heading: true
            show_source: false
nav:
  - Quick start: index.md
  - Guides:
      - commands.md
      - tables.md
      - windows.md
      - series.md
      - grades.md
      - classifier.md
      - decisions.md
      - tree.md
      - explanations.md
      - shapelets.md
      - hierarchies.md
      - selection.md
      - trep.md
      - anomalies-and-forecasts.md
      - metrics.md
      - data.md
      - benchmark-runner.md
      - sktime.md
      - saving.md
  - Reference:
      - api.md
      - methods.md
      - limits.md
      - figures.md
      - contributing.md
