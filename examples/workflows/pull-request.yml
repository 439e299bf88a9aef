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
  # The profile is not in git, so `tieout init` writes one for a new warehouse.
  DBT_PROFILES_DIR: .

jobs:
  build:
    # Never the production runner: a pull request's code could reach its disk.
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Install
        run: pip install --requirement requirements.txt
      - name: Prepare
        run: |
          tieout init
          dbt deps
          cp -R samples/. inbox/
      - name: Build
        run: tieout run
      - name: Docs
        run: dbt docs generate --static
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-and-docs
          path: |
            report.html
            target/static_index.html
