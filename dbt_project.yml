name: tieout
version: 0.3.0
profile: tieout_example
require-dbt-version: ">=1.11.0"

# The example is visible to its own profile only, so none of it reaches a project that installs
# this package. Disabling it would not do: its YAML would still apply to models of the same name.
model-paths:
  - models/ops
  - "{{ 'models/field_service' if target.profile_name == 'tieout_example' else 'unused/models' }}"
seed-paths: ["{{ 'seeds' if target.profile_name == 'tieout_example' else 'unused/seeds' }}"]
snapshot-paths:
  - "{{ 'snapshots' if target.profile_name == 'tieout_example' else 'unused/snapshots' }}"
clean-targets: [target]

flags:
  send_anonymous_usage_stats: false

# Feeds need DuckDB, PostgreSQL or Trino. On any other warehouse the package is its generic tests.
sources:
  tieout:
    +enabled: "{{ (target.type in ('duckdb', 'postgres', 'trino')) | as_bool }}"

on-run-end:
  - "{{ tieout.close_run(results) }}"
