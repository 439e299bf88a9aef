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

unit_tests:
  - name: an_unmatched_work_order_keeps_its_money
    model: revenue_by_month_and_region
    given:
      - input: ref('fct_work_orders')
        format: csv
        rows: |
          service_date,technicians_key,revenue,direct_cost
          2026-03-02,00000000-0000-0000-0000-000000000001,520.00,210.00
          2026-03-31,00000000-0000-0000-0000-000000000000,300.00,145.00
      - input: ref('dim_technicians')
        format: csv
        rows: |
          technicians_key,region
          00000000-0000-0000-0000-000000000001,North
          00000000-0000-0000-0000-000000000000,
      - input: ref('tieout_publish_log')
        rows: []
    expect:
      rows:
        - {service_month: 2026-03-01, region: North, revenue: 520.00, margin: 310.00}
        - {service_month: 2026-03-01, region: Unknown, revenue: 300.00, margin: 155.00}
