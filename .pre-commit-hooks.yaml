# pre-commit passes no ignored files and skips commits that only delete, hence `always_run`.
# It hides what a passing hook prints, hence `verbose`: warnings have to be seen.
- id: pi-memlint
  name: pi-memlint
  description: Check agent memory in the commit being made, and the private memory beside it.
  entry: pi-memlint check --staged
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: pi-memlint-push
  name: pi-memlint (push)
  description: Look for secrets and private memory in every commit being pushed.
  entry: pi-memlint check --pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: pi-memlint-all
  name: pi-memlint (working tree)
  description: Check all agent memory on disk, with nothing lowered or folded.
  entry: pi-memlint check
  language: python
  stages: [manual]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
