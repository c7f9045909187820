site_name: speechmani
strict: true
exclude_docs: |
  *.py
  __pycache__
theme:
  name: readthedocs
  highlightjs: false
extra_css: [site.css]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - tutorial.md
  - Tasks:
      - labelling.md
      - correcting.md
      - editor.md
      - aligning.md
      - transcribing.md
      - speakers.md
      - suggest.md
      - measuring.md
      - stimuli.md
      - synthesis.md
      - geometry.md
      - learners.md
      - scale.md
  - Reference:
      - glossary.md
      - commands.md
      - python.md
      - formats.md
      - features.md
      - weights.md
  - Background:
      - method.md
      - niyogi.md
      - recipes.md
      - architecture.md
  - Results:
      - results.md
      - results/labelling.md
      - results/editor.md
      - results/aligning.md
      - results/transcribing.md
      - results/speakers.md
      - results/measuring.md
      - results/suggest.md
      - results/learners.md
      - results/tract.md
      - results/stimuli.md
      - results/geometry.md
      - results/weights.md
      - results/speed.md
