models:
  - name: revenue_by_month_and_region
    description: One row per month of service and region of the technician on that day.
    config:
      contract: {enforced: true}
      docs: {node_color: "#1b2f6b"}
    data_tests:
      - tieout.no_duplicate_keys: {name: one_row_per_month_and_region, arguments: {key: [service_month, region]}}
    columns:
      - {name: service_month, data_type: date, description: The first day of the month.}
      - name: region
        data_type: varchar
        description: The technician's region, or Unknown.
        constraints: [{type: not_null}]
      - {name: work_orders, data_type: bigint, description: Live work orders.}
      - {name: revenue, data_type: "decimal(38,2)", description: The amount billed.}
      - {name: direct_cost, data_type: "decimal(38,2)", description: Labour and parts.}
      - {name: margin, data_type: "decimal(38,2)", description: Revenue less direct cost.}
      - {name: load_run_id, data_type: varchar, description: The build that last changed the work orders.}
      - {name: load_published_at, data_type: timestamp, description: When it did (UTC).}
