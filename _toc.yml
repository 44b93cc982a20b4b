format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/start/explorer
      - file: book/start/first-certificate
  - caption: I. Background
    chapters:
      - file: book/background/pac-bayes-theorem
  - caption: Appendices
    chapters:
      - file: book/appendix/tools
      - file: book/appendix/measurements
      - file: book/appendix/references
