name: pi-memlint
description: Check agent memory and instructions, and look for secrets and private files in the commits of a pull request.
branding:
  icon: shield
  color: blue

inputs:
  base:
    description: The commit after which warnings count and history is searched. Empty reports every warning, and searches none.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  fail-on:
    description: error, warning or never. Empty leaves it to the configuration.
    default: ""
  sarif-file:
    description: Where to write a SARIF report of the working tree as well.
    default: ""
  working-directory:
    description: The checkout to check.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install pi-memlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/pi-memlint"
        scripts="$RUNNER_TEMP/pi-memlint/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/pi-memlint/Scripts"
        "$scripts/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "PI_MEMLINT=$scripts/pi-memlint" >> "$GITHUB_ENV"

    - name: Check memory
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        status=0
        check() { "$PI_MEMLINT" check ${FAIL_ON:+--fail-on "$FAIL_ON"} "$@" || status=$?; }

        # A checkout has one commit by default; ranges, renames and tags need the rest.
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --unshallow --tags origin "$(git rev-parse HEAD)" '+refs/heads/*:refs/remotes/origin/*'
        fi

        # A branch answers only for the warnings that it brings.
        since=()
        if [ -n "$BASE" ] && git merge-base "$BASE" HEAD >/dev/null 2>&1; then since=(--since "$BASE"); fi
        check --format github ${since[@]+"${since[@]}"}
        # Code scanning compares with the base by itself, and needs every finding for that.
        [ -z "$SARIF_FILE" ] || check --format sarif --output "$SARIF_FILE" --fail-on never
        if git cat-file -e "$BASE^{commit}" 2>/dev/null; then
          check --format github --range "$BASE..HEAD"
        elif [ -n "$BASE" ]; then
          # A new branch or a forced push has no base that this clone knows.
          check --format github --history
        fi
        exit "$status"
