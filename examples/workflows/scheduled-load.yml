# Loads whatever has arrived. It fails if a delivery is overdue or quarantined, or a control fails.
# Copy it to .github/workflows/. tieout's docs/jobs.md explains it.
name: Scheduled load

on:
  schedule:
    - cron: "30 7 * * *"
  workflow_dispatch:

permissions:
  contents: read

# One job at a time may hold the warehouse.
concurrency:
  group: tieout-production
  cancel-in-progress: false

env:
  DO_NOT_TRACK: "1"
  # A disk that outlives the job. The warehouse is beside profiles.yml.
  DBT_PROFILES_DIR: /srv/tieout
  # It belongs to that profile's default target. Any other target only reads it.
  TIEOUT_ARCHIVE: /srv/tieout/archive
  INBOX: /srv/tieout/inbox

jobs:
  load:
    runs-on: [self-hosted, tieout]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        # Keeps the caches in .tieout/ and target/.
        with: {clean: false, persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Install
        run: pip install --requirement requirements.txt
      - name: Prepare
        id: prepare
        run: |
          test -d "$INBOX"
          # A link would be made inside an existing inbox/. This removes it, or fails if it holds files.
          test ! -d inbox || find inbox -maxdepth 1 \( -type l -o -type d -o -name .gitkeep \) -delete
          ln -sfn "$INBOX" inbox
          tieout init
          dbt deps
      # A step that fails turns the job red, and the later ones still run.
      - name: Freshness
        if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
        run: dbt source freshness
      - name: Build
        if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
        # For chat or mail, add --alert, and a secret as this step's variable TIEOUT_ALERT_URLS.
        run: tieout run --selector scheduled_load
      - name: Report
        if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
        run: tieout report
      - name: Docs
        if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
        run: dbt docs generate --static
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-and-docs
          path: |
            report.html
            target/static_index.html
