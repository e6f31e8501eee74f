site_name: Editwright
site_description: Build image-editing benchmarks, and score models on them.
strict: true
use_directory_urls: false
exclude_docs: "*.py"
theme:
  name: material
  font: false  # The pages fetch nothing from elsewhere.
  features: [content.code.copy, navigation.sections, navigation.footer]
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.venv/api]
          options:
            heading_level: 3
            members_order: source
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            filters: ["!^_"]
            separate_signature: true
            show_signature_annotations: true
            signature_crossrefs: true
            show_attribute_values: false
            line_length: 90
            docstring_section_style: list
nav:
  - Start:
      - index.md
      - tutorial.md
      - python.md
      - glossary.md
  - Build a benchmark:
      - curating.md
      - tasks.md
      - rendered-tasks.md
      - collecting.md
      - picking.md
      - board.md
      - drafting.md
      - importing.md
      - piloting.md
      - reviewing.md
      - annotating.md
      - annotating.zh.md
      - faces.md
      - releasing.md
  - Score and train:
      - evaluating.md
      - generating.md
      - rendering.md
      - benchmarks.md
      - scoring.md
      - exact.md
      - validating.md
      - training.md
  - Reference:
      - reference/commands.md
      - reference/api.md
      - settings.md
      - formats.md
      - measurements.md
      - architecture.md
