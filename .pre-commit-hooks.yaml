- id: errata
  name: errata check
  description: Judge the staged changes by the checks of the rules in .errata/
  entry: errata check --staged --strict
  language: python
  pass_filenames: false
  # A commit that only deletes files has no file names to pass.
  always_run: true
  stages: [pre-commit]
