# Loads whatever has arrived. It fails if a delivery is overdue or quarantined, or a control fails.
# Copy it to .github/workflows/. tieout's docs/jobs.md explains it.
name: Scheduled load

on:
  schedule:
    - cron: "30 7 * * *"
  workflow_dispatch:

permissions:
  contents: read

# tieout refuses a second run on one warehouse. This has it wait instead.
concurrency:
  group: tieout-production
  cancel-in-progress: false

jobs:
  load:
    runs-on: ubuntu-latest
    # It holds the secrets. Limit it to your main branch.
    environment: production
    timeout-minutes: 120
    env:
      DO_NOT_TRACK: "1"
      # The feeds' `files` start with {{ env_var('INBOX', 'inbox') }}.
      INBOX: s3://acme-feeds/in
      TIEOUT_ARCHIVE: s3://acme-evidence/tieout/prod
      AWS_REGION: ${{ vars.AWS_REGION }}
      AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      # The profile is not in git. `tieout init` writes one that reads these.
      DBT_PROFILES_DIR: .
      PGHOST: ${{ vars.PGHOST }}
      PGDATABASE: ${{ vars.PGDATABASE }}
      PGUSER: ${{ vars.PGUSER }}
      DBT_ENV_SECRET_PGPASSWORD: ${{ secrets.PGPASSWORD }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Install
        run: pip install --requirement requirements.txt
      - name: Prepare
        id: prepare
        run: |
          tieout init --warehouse postgres --target prod
          dbt deps
      # A step that fails turns the job red, and the later ones still run.
      - name: Build
        if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
        # For chat or mail, add --alert, and a secret as this step's variable TIEOUT_ALERT_URLS.
        run: tieout run --selector scheduled_load
      # After the build, since dbt does not see files that wait in a store.
      - name: Freshness
        if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
        run: dbt source freshness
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
