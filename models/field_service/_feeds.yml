sources:
  - name: feeds
    description: Synthetic feeds of a field-service business.
    schema: ops
    tables:
      - name: technicians
        identifier: records_technicians
        description: |
          The region that each technician works in, and since when.

          {{ doc("tieout_feed_technicians") }}
        config:
          meta:
            tieout:
              files: inbox/technicians_*
              table: technicians_fixture
              delivers: changes
              publish: history
              key: [technician_id]
              updated_at: since
        columns:
          - {name: technician_id, data_type: varchar, description: The technician.}
          - {name: region, data_type: varchar, description: The region that they work in.}
          - {name: since, data_type: date, description: Their first day in that region.}

      - name: work_orders
        identifier: records_work_orders
        description: |
          Jobs done for customers. A job is sent again whenever it changes.

          {{ doc("tieout_feed_work_orders") }}
        config:
          meta:
            tieout:
              files: inbox/work_orders_*
              table: work_orders_fixture
              delivers: changes
              publish: fact
              key: [work_order_id]
              updated_at: updated_at
              sequence: ingest_id
              business_date: service_date
              totals: [revenue, direct_cost]
              reject:
                MISSING_CUSTOMER: customer_id is null
                NEGATIVE_REVENUE: revenue < 0
              exclude:
                TEST_ORDER: customer_id = 'TEST'
              lookups: {technicians: [technician_id]}
        columns:
          - {name: ingest_id, data_type: bigint, description: The source's ever-increasing record number.}
          - {name: work_order_id, data_type: varchar, description: The job.}
          - {name: service_date, data_type: date, description: The day of the job.}
          - {name: customer_id, data_type: varchar, description: Who is billed.}
          - {name: technician_id, data_type: varchar, description: Who did the job.}
          - name: status
            data_type: varchar
            description: How the job ended, in lower case.
            config: {meta: {tieout: {fold: lower}}}
          - {name: revenue, data_type: "decimal(18,2)", description: The amount billed.}
          - {name: direct_cost, data_type: "decimal(18,2)", description: Labour and parts.}
          - {name: updated_at, data_type: timestamp, description: When the source last changed the job.}
