title: PAC-Bayes, Live
author: the PAC-Bayes, Live authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, experiments, pbutils, tests]

execute:
  execute_notebooks: force
  timeout: 300
  stderr_output: warn

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  favicon: book/_static/favicon.svg

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false

sphinx:
  extra_extensions: [sphinx_proof, sphinx_exercise, sphinx-mathjax-offline]
  local_extensions:
    pbbook: book/_ext
  recursive_update: true
  config:
    language: en
    myst_heading_anchors: 3
    nb_execution_show_tb: true
    nb_merge_streams: true
    # The site takes a live figure's self-contained form, and loads no widget manager.
    nb_mime_priority_overrides: [[html, text/html, 0]]
    nb_ipywidgets_js: {}
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []
      use_fullscreen_button: false
