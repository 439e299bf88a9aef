sources:
  - name: landed
    schema: ops
    tables:
      - name: records_technicians
        description: "{{ doc('tieout_records') }}\n\n{{ doc('tieout_feed_technicians') }}"

models:
  - name: landed_technicians
    description: '{{ doc("tieout_landed") }}'
    config:
      # A server runs no Python, so there `tieout land` comes before dbt.
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"
      pre_hook: "{{ tieout.start_landing() }}"
      post_hook: "{{ tieout.end_landing() }}"
      docs: {node_color: "#8c6239"}

  - name: stg_technicians
    description: "{{ doc('tieout_stg') }}\n\n{{ doc('tieout_feed_technicians') }}"
    columns:
      - {name: technician_id, description: The technician.}
      - {name: region, description: The region that they work in.}
      - {name: since, description: Their first day in that region.}
      - {name: _delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: _file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: _line, description: '{{ doc("tieout_line") }}'}
      - {name: _key, description: '{{ doc("tieout_key") }}'}
      - {name: _version_time, description: '{{ doc("tieout_version_time") }}'}
      - {name: _is_deleted, description: '{{ doc("tieout_is_deleted") }}'}
      - {name: _is_restated, description: '{{ doc("tieout_is_restated") }}'}

  - name: rejected_technicians
    description: "{{ doc('tieout_rejected') }}\n\n{{ doc('tieout_feed_technicians') }}"
    config: {docs: {node_color: "#b3402f"}}
    columns:
      - {name: technician_id, description: The technician.}
      - {name: region, description: The region that they work in.}
      - {name: since, description: Their first day in that region.}
      - {name: raw_text, description: '{{ doc("tieout_raw_text") }}'}
      - {name: reject_reason, description: '{{ doc("tieout_reject_reason") }}'}
      - {name: reject_reasons, description: '{{ doc("tieout_reject_reasons") }}'}
      - {name: hint, description: '{{ doc("tieout_hint") }}'}
      - {name: delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: line, description: '{{ doc("tieout_line") }}'}
      - {name: is_resolved, description: '{{ doc("tieout_is_resolved") }}'}

  - name: held_technicians
    description: "{{ doc('tieout_held') }}\n\n{{ doc('tieout_feed_technicians') }}"
    config: {docs: {node_color: "#b3402f"}}
    columns:
      - {name: technician_id, description: The technician.}
      - {name: region, description: The region that they work in.}
      - {name: since, description: Their first day in that region.}
      - {name: _delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: _file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: _line, description: '{{ doc("tieout_line") }}'}

  - name: audit_technicians
    description: "{{ doc('tieout_audit') }}\n\n{{ doc('tieout_feed_technicians') }}"
    config: {docs: {node_color: "#7a4fa3"}}
    data_tests:
      - tieout.records_accounted_for: {name: records_accounted_for_technicians, arguments: {feed: "technicians"}}
    columns:
      - {name: delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: line, description: '{{ doc("tieout_line") }}'}
      - {name: outcome, description: '{{ doc("tieout_outcome") }}'}
      - {name: reason, description: '{{ doc("tieout_reason") }}'}

  - name: dim_technicians
    description: "{{ doc('tieout_dim') }}\n\n{{ doc('tieout_feed_technicians') }}"
    config: {docs: {node_color: "#1b2f6b"}}
    data_tests:
      - tieout.control_total: {name: control_total_technicians, arguments: {feed: "technicians"}}
      - tieout.no_duplicate_keys: {name: no_duplicate_keys_technicians, arguments: {feed: "technicians"}}
      - tieout.keys_agree: {name: keys_agree_technicians, arguments: {feed: "technicians"}}
      - tieout.matches_winners: {name: matches_winners_technicians, arguments: {feed: "technicians"}}
      - tieout.held_stays_out: {name: held_stays_out_technicians, arguments: {feed: "technicians"}}
      - tieout.one_current_version: {name: one_current_version_technicians, arguments: {feed: "technicians"}}
      - tieout.no_overlapping_versions: {name: no_overlapping_versions_technicians, arguments: {feed: "technicians"}}
      - tieout.matches_history: {name: matches_history_technicians, arguments: {feed: "technicians"}}
    columns:
      - {name: technicians_key, description: '{{ doc("tieout_surrogate_key") }}'}
      - {name: technician_id, description: The technician.}
      - {name: region, description: The region that they work in.}
      - {name: since, description: Their first day in that region.}
      - {name: version_number, description: '{{ doc("tieout_version_number") }}'}
      - {name: effective_from, description: '{{ doc("tieout_effective_from") }}'}
      - {name: effective_to, description: '{{ doc("tieout_effective_to") }}'}
      - {name: is_current, description: '{{ doc("tieout_is_current") }}'}
      - {name: _delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: _file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: _line, description: '{{ doc("tieout_line") }}'}
      - {name: _key, description: '{{ doc("tieout_key") }}'}
      - {name: _next_from, description: '{{ doc("tieout_next_from") }}'}

snapshots:
  - name: snap_technicians
    description: "{{ doc('tieout_snap') }}\n\n{{ doc('tieout_feed_technicians') }}"
    columns:
      - {name: technician_id, description: The technician.}
      - {name: region, description: The region that they work in.}
      - {name: since, description: Their first day in that region.}
      - {name: _delivery_id, description: '{{ doc("tieout_delivery_id") }}'}
      - {name: _file_name, description: '{{ doc("tieout_file_name") }}'}
      - {name: _line, description: '{{ doc("tieout_line") }}'}
      - {name: _key, description: '{{ doc("tieout_key") }}'}
      - {name: _version_time, description: '{{ doc("tieout_version_time") }}'}
      - {name: _is_deleted, description: '{{ doc("tieout_is_deleted") }}'}
      - {name: _is_restated, description: '{{ doc("tieout_is_restated") }}'}
      - {name: _version_id, description: '{{ doc("tieout_version_id") }}'}
      - {name: _is_withdrawn, description: '{{ doc("tieout_is_withdrawn") }}'}
      - {name: _content, description: '{{ doc("tieout_content") }}'}
      - {name: _step, description: '{{ doc("tieout_step") }}'}
      - {name: _believed_at, description: '{{ doc("tieout_believed_at") }}'}
      - {name: dbt_scd_id, description: '{{ doc("tieout_dbt_scd_id") }}'}
      - {name: dbt_updated_at, description: '{{ doc("tieout_believed_at") }}'}
      - {name: dbt_valid_from, description: '{{ doc("tieout_believed_at") }}'}
      - {name: dbt_valid_to, description: '{{ doc("tieout_believed_until") }}'}
