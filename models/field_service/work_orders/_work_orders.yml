sources:
  - name: landed
    schema: ops
    tables:
      - name: records_work_orders
        description: "{{ doc('tieout_records') }}\n\n{{ doc('tieout_feed_work_orders') }}"

models:
  - name: landed_work_orders
    description: '{{ doc("tieout_landed") }}'
    config:
      # A server runs no Python, so there `tieout land` comes before dbt.
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"
      pre_hook: "{{ tieout.start_landing() }}"
      post_hook: "{{ tieout.end_landing() }}"
      docs: {node_color: "#8c6239"}

  - name: stg_work_orders
    description: "{{ doc('tieout_stg') }}\n\n{{ doc('tieout_feed_work_orders') }}"
    columns:
      - {name: ingest_id, description: The source's ever-increasing record number.}
      - {name: work_order_id, description: The job.}
      - {name: service_date, description: The day of the job.}
      - {name: customer_id, description: Who is billed.}
      - {name: technician_id, description: Who did the job.}
      - {name: status, description: 'How the job ended, in lower case.'}
      - {name: revenue, description: The amount billed.}
      - {name: direct_cost, description: Labour and parts.}
      - {name: updated_at, description: When the source last changed the job.}
      - {name: _delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: _file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: _line, description: '{{ doc("tieout_line") }}'}
      - {name: _key, description: '{{ doc("tieout_key") }}'}

  - name: rejected_work_orders
    description: "{{ doc('tieout_rejected') }}\n\n{{ doc('tieout_feed_work_orders') }}"
    config: {docs: {node_color: "#b3402f"}}
    columns:
      - {name: ingest_id, description: The source's ever-increasing record number.}
      - {name: work_order_id, description: The job.}
      - {name: service_date, description: The day of the job.}
      - {name: customer_id, description: Who is billed.}
      - {name: technician_id, description: Who did the job.}
      - {name: status, description: 'How the job ended, in lower case.'}
      - {name: revenue, description: The amount billed.}
      - {name: direct_cost, description: Labour and parts.}
      - {name: updated_at, description: When the source last changed the job.}
      - {name: raw_text, description: '{{ doc("tieout_raw_text") }}'}
      - {name: reject_reason, description: '{{ doc("tieout_reject_reason") }}'}
      - {name: reject_reasons, description: '{{ doc("tieout_reject_reasons") }}'}
      - {name: hint, description: '{{ doc("tieout_hint") }}'}
      - {name: delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: line, description: '{{ doc("tieout_line") }}'}
      - {name: is_resolved, description: '{{ doc("tieout_is_resolved") }}'}

  - name: held_work_orders
    description: "{{ doc('tieout_held') }}\n\n{{ doc('tieout_feed_work_orders') }}"
    config: {docs: {node_color: "#b3402f"}}
    columns:
      - {name: ingest_id, description: The source's ever-increasing record number.}
      - {name: work_order_id, description: The job.}
      - {name: service_date, description: The day of the job.}
      - {name: customer_id, description: Who is billed.}
      - {name: technician_id, description: Who did the job.}
      - {name: status, description: 'How the job ended, in lower case.'}
      - {name: revenue, description: The amount billed.}
      - {name: direct_cost, description: Labour and parts.}
      - {name: updated_at, description: When the source last changed the job.}
      - {name: _delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: _file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: _line, description: '{{ doc("tieout_line") }}'}

  - name: audit_work_orders
    description: "{{ doc('tieout_audit') }}\n\n{{ doc('tieout_feed_work_orders') }}"
    config: {docs: {node_color: "#7a4fa3"}}
    data_tests:
      - tieout.records_accounted_for: {name: records_accounted_for_work_orders, arguments: {feed: "work_orders"}}
    columns:
      - {name: delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: line, description: '{{ doc("tieout_line") }}'}
      - {name: outcome, description: '{{ doc("tieout_outcome") }}'}
      - {name: reason, description: '{{ doc("tieout_reason") }}'}

  - name: fct_work_orders
    description: "{{ doc('tieout_fct') }}\n\n{{ doc('tieout_feed_work_orders') }}"
    config: {docs: {node_color: "#1b2f6b"}}
    data_tests:
      - tieout.control_total: {name: control_total_work_orders, arguments: {feed: "work_orders"}}
      - tieout.no_duplicate_keys: {name: no_duplicate_keys_work_orders, arguments: {feed: "work_orders"}}
      - tieout.keys_agree: {name: keys_agree_work_orders, arguments: {feed: "work_orders"}}
      - tieout.matches_winners: {name: matches_winners_work_orders, arguments: {feed: "work_orders"}}
      - tieout.held_stays_out: {name: held_stays_out_work_orders, arguments: {feed: "work_orders"}}
      - tieout.facts_point_at_versions: {name: facts_point_at_versions_work_orders, arguments: {feed: "work_orders"}}
    columns:
      - {name: ingest_id, description: The source's ever-increasing record number.}
      - {name: work_order_id, description: The job.}
      - {name: service_date, description: The day of the job.}
      - {name: customer_id, description: Who is billed.}
      - {name: technician_id, description: Who did the job.}
      - {name: status, description: 'How the job ended, in lower case.'}
      - {name: revenue, description: The amount billed.}
      - {name: direct_cost, description: Labour and parts.}
      - {name: updated_at, description: When the source last changed the job.}
      - {name: technicians_key, description: '{{ doc("tieout_lookup_key") }}'}
      - {name: technicians_match, description: '{{ doc("tieout_lookup_match") }}'}
      - {name: _delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: _file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: _line, description: '{{ doc("tieout_line") }}'}
      - {name: _key, description: '{{ doc("tieout_key") }}'}
