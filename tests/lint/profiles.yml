# sqlfluff compiles the models with this profile, so that linting opens no warehouse.
tieout_example:
  target: lint
  outputs:
    lint: {type: duckdb, path: ":memory:", schema: main}
