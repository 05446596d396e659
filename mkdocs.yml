site_name: sitegen
site_description: Turn a folder of ML training runs into a searchable static site
use_directory_urls: false

theme:
  name: material
  font: false
  favicon: demo/assets/sitegen/icon.svg
  icon:
    logo: material/chart-timeline-variant
  features: [navigation.tabs, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: black
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

plugins:
  - search
  - sitegen: {runs: examples/runs, prefix: demo, title: Example runs, media: true}

nav:
  - Manual:
      - Getting started: index.md
      - Your job:
          - A paper's benchmark: studies.md
          - Choosing a checkpoint: checkpoints.md
          - Tables, figures and citations: citing.md
          - Pull requests: pull-requests.md
          - Publishing: publishing.md
          - Archiving: archiving.md
      - What is read:
          - Formats: formats.md
          - Printed logs: printed-logs.md
          - Trackio and Optuna: trackers.md
          - Samples and media: media.md
          - Zips, clusters and buckets: remote.md
      - The site:
          - A run's page: reports.md
          - Comparing runs: comparing.md
          - Writing and previewing: writing.md
          - Headlines, scores and findings: findings.md
      - Reference:
          - Commands and settings: settings.md
          - Privacy: privacy.md
          - Limits: limits.md
          - Performance: performance.md
          - Architecture: architecture.md
  - Demo:
      - Runs: demo/index.md
      - A write-up: write-up.md
