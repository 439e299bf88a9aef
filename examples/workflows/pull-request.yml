# Builds every feed from the sample files in samples/, on a throwaway machine.
# Copy it to .github/workflows/. tieout's docs/jobs.md explains it.
name: Pull request

on: pull_request

permissions:
  contents: read

env:
  DO_NOT_TRACK: "1"
  # This outranks any archive that the project's vars name.
  TIEOUT_ARCHIVE: .tieout/ci-archive
  INBOX: samples
  # The profile is not in git, so `tieout init` writes one for a new DuckDB file.
  DBT_PROFILES_DIR: .

jobs:
  build:
    # It is given none of production's secrets, which a pull request's code could read.
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: .base
          persist-credentials: false
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Install
        run: pip install --requirement requirements.txt
      - name: Prepare
        run: |
          tieout init
          dbt deps
      - name: Build
        run: tieout run
      - name: What the declarations move
        run: tieout check --against .base
      - name: Docs
        run: dbt docs generate --static
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-and-docs
          path: |
            report.html
            target/static_index.html
