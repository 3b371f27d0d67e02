site_name: eet-bench
site_description: Benchmark and tune metaheuristics, with verdicts that can be trusted
strict: true
use_directory_urls: false  # So that the pages also open from the disk.
exclude_docs: tools/
hooks: [docs/tools/hooks.py]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 2 }

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How to:
      - Analyse existing results: how-to/existing-results.md
      - Use your own problem: how-to/own-problem.md
      - Port a DEAP script: how-to/deap.md
      - Run an external solver: how-to/external-solver.md
      - Tune from an irace scenario: how-to/irace-scenario.md
      - Run a Slurm array: how-to/slurm-array.md
      - Write a multi-objective paper: how-to/multi-objective-paper.md
      - Write a combinatorial paper: how-to/combinatorial-paper.md
      - Compare with published runs: how-to/published-rivals.md
      - Prepare a CEC submission: how-to/cec-submission.md
  - The statistics:
      - why-not-30-runs.md
      - statistics.md
      - confirming.md
      - suites.md
      - races.md
      - anytime.md
      - tuning.md
      - glossary.md
      - benchmarks.md
  - Topics:
      - config.md
      - python.md
      - optimisers.md
      - measures.md
      - fronts.md
      - variants.md
      - instances.md
      - irace.md
      - design.md
      - reading.md
      - paper.md
      - results.md
      - checks.md
      - clusters.md
      - plugins.md
  - Reference:
      - reference/config.md
      - reference/commands.md
      - reference/api.md
  - For maintainers:
      - development.md
      - store.md
