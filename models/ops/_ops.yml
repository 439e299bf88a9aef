sources:
  - name: tieout
    description: What tieout knows of the time.
    schema: ops
    tables:
      - name: schedule
        identifier: _schedule
        description: >
          When each feed becomes overdue. Under `dbt source freshness` it fails while a feed's `due` delivery is missing.
        config:
          tags: [tieout_ops]
          loaded_at_query: "{{ tieout.freshness_query() }}"
          freshness:
            error_after: {count: 1, period: minute}

  - name: landed
    description: What landing leaves in the warehouse.
    schema: ops
    tables:
      - name: loads
        identifier: _stage_loads
        description: >
          A load is one delivery's stored records. One row per load and stage of its feed, which says
          whether it `was_in_force` before that stage's last batch, and `is_in_force` after.
        config: {tags: [tieout_ops]}

models:
  - name: tieout_target
    config: &log {tags: [tieout_ops], docs: {node_color: "#9aa5ab"}}
    description: Which target these logs belong to, and where its feeds' models are. Commands read it.

  - name: tieout_ledgers
    config:
      <<: *log
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"
      pre_hook: "{{ tieout.claim_ledgers() }} {{ tieout.start_landing() }}"
      post_hook: [{sql: "{{ tieout.end_landing() }}"}, {sql: "{{ tieout.drop_this() }}", transaction: false}]
    description: >
      On DuckDB, checks every declaration and makes the tables behind the logs. It is built first, so a
      wrong setting stops the build before anything is landed. On a server `tieout land` has done that.
      It leaves no table of its own.

  - name: tieout_state
    config: *log
    description: What `tieout run` and `tieout status` print, as one row. Each build leaves a copy beside the warehouse.

  - name: tieout_feeds
    config: *log
    description: One row per declared feed.
    columns:
      - {name: feed, description: The name of the source table.}
      - {name: delivers, description: "`changes` or `snapshots`."}
      - {name: publish, description: "`fact` or `history`."}
      - {name: declaration, description: "The declaration as written, in JSON."}
      - {name: version, description: The release of tieout that checked it.}

  - name: tieout_deliveries
    config: *log
    description: The manifest. One row per delivery.
    columns:
      - {name: feed, description: The feed.}
      - {name: delivery_id, description: "Derived from the feed, the file names and their bytes."}
      - {name: file_name, description: "As delivered. Parts are joined with ` + `."}
      - {name: source_date, description: "The date in the name, or else of the arrival, in the feed's zone."}
      - {name: arrived_at, description: When it was archived (UTC).}
      - {name: sha256, description: "Of the file or, for parts, of their sorted hashes."}
      - {name: bytes, description: Its size as delivered.}
      - {name: status, description: "`ok`, `quarantined`, `duplicate`, `replaced`, `discarded`, or `failed` until a build has published it."}
      - {name: reason, description: The first guard that quarantined it.}
      - {name: detail, description: The figures behind that verdict.}
      - {name: line_count, description: Physical lines.}
      - {name: row_count, description: "Records, counted by the reader and not by SQL."}
      - {name: distinct_keys, description: Keys that could be read.}
      - {name: totals, description: "Each total's exact sum, taken by the reader and not by SQL."}
      - {name: first_business_date, description: The earliest business date of any record.}
      - {name: last_business_date, description: The latest business date of any record.}
      - {name: guards, description: "What each guard that applies found: passed, failed or not evaluated."}
      - {name: decision, description: "The latest `release` or `discard`."}
      - {name: decided_by, description: Who decided.}
      - {name: decided_at, description: When (UTC).}
      - {name: decision_reason, description: Why.}
      - {name: source_order, description: "Its place by start, file name and arrival."}
      - {name: start_at, description: Its start (UTC).}
      - {name: archived_as, description: Its name in the feed's folder of the archive.}

  - name: tieout_windows
    config: *log
    description: One row per delivery that was read from a table by `updated_at`. Times are UTC.
    columns:
      - {name: feed, description: The feed.}
      - {name: delivery_id, description: The delivery.}
      - {name: kind, description: "`initial`, `changes` or `rebase`."}
      - {name: window_start, description: The first instant in the window. Null stands for the beginning.}
      - {name: window_end, description: The first instant after the window.}
      - {name: read_from, description: "Null, unless the window is a later batch of its run."}
      - {name: status, description: The delivery's status.}
      - {name: row_count, description: "Its records, with those of the next three columns."}
      - {name: rows_late, description: Rows before the start that were found new or changed.}
      - {name: rows_undated, description: Rows without a readable `updated_at`.}
      - {name: keys_gone, description: Keys that the table had lost.}

  - name: tieout_corrections
    config: *log
    description: One row per cell that `tieout correct` has changed, as of the last landing. Withdrawn ones are left out.
    columns:
      - {name: feed, description: The feed.}
      - {name: delivery_id, description: The delivery.}
      - {name: file_name, description: The file that has the record.}
      - {name: line, description: The line on which the record starts.}
      - {name: column_name, description: The declared column.}
      - {name: as_sent, description: The sender's text. Null for a blank or a malformed record.}
      - {name: as_corrected, description: The text that is read in its place.}
      - {name: corrected_by, description: Who last corrected the record.}
      - {name: corrected_at, description: "When, in UTC."}
      - {name: reason, description: Why.}
      - {name: status, description: The delivery's status. A correction counts only while that is `ok`.}

  - name: tieout_load_log
    config: *log
    description: >
      One row per attempt at a delivery, and one for each run that failed or had nothing new.
      Only the attempt in force of an ok delivery shows `ok`, so sums over `ok` are right.
    columns:
      - {name: feed, description: The feed.}
      - {name: delivery_id, description: Null on a row about the run itself.}
      - {name: file_name, description: The delivery's name.}
      - name: status
        description: >
          A delivery's status, or `reloaded` (a later attempt is in force), `pending` (landed, but
          not yet published) or `nothing_new`.
      - {name: reason, description: The guard or the error.}
      - {name: rows_in, description: Records in the delivery.}
      - {name: rows_loaded, description: Clean records.}
      - {name: rows_rejected, description: Records that are invalid or break a rule.}
      - {name: rows_duplicate, description: Copies of an earlier record.}
      - {name: rows_superseded, description: Records outranked within the delivery.}
      - {name: rows_held, description: Records dated after the delivery.}
      - {name: rows_excluded, description: Records left out on purpose.}
      - {name: started_at, description: UTC.}
      - {name: finished_at, description: UTC.}
      - {name: run_id, description: dbt's invocation id.}

  - name: tieout_load_totals
    config: *log
    description: The money of each ok delivery. One row per total, currency and outcome that occurs.
    columns:
      - {name: feed, description: The feed.}
      - {name: delivery_id, description: The delivery.}
      - {name: total_name, description: The column.}
      - {name: currency, description: Null unless the feed declares `currency` and the records name one.}
      - {name: outcome, description: The outcome of the records that are summed.}
      - {name: amount, description: The exact sum. Null if no amount is known.}
      - {name: unknown_amounts, description: Records whose amount is blank or invalid.}

  - name: tieout_publish_log
    config: *log
    description: >
      One row per build that had work for a fact or dimension. A dimension's rows are its versions,
      without the Unknown member. A full refresh removes every row and inserts every row.
    columns:
      - {name: feed, description: The feed.}
      - {name: published_at, description: UTC.}
      - {name: rows_before, description: Rows in the table before.}
      - {name: rows_inserted, description: New rows.}
      - {name: rows_updated, description: "Rows whose values, lookups or range changed."}
      - {name: rows_unchanged, description: Keys that came in and changed nothing.}
      - {name: rows_removed, description: Rows that are gone.}
      - {name: rows_after, description: Rows in the table after.}
      - {name: totals, description: "For a fact, by total and currency: opening + inserted + updated - removed = closing."}
      - {name: controls_checked, description: "`whole table` or `touched keys`."}
      - {name: run_id, description: dbt's invocation id.}

  - name: tieout_open_items
    config: *log
    description: >
      What needs a person. A finding about one delivery is listed until the feed is a week further on
      than when that was loaded. Withdrawn rows and unresolved rejects are listed while they last.
    columns:
      - {name: feed, description: "Null for a file that matches no feed, or a failed node that is no feed's."}
      - {name: kind, description: "A guard's reason, a failure, or a finding."}
      - {name: is_blocking, description: Whether builds fail until it is dealt with.}
      - {name: delivery_id, description: The delivery concerned.}
      - {name: file_name, description: Its name.}
      - {name: records, description: How many records or keys are involved.}
      - {name: amount, description: "The money involved, in the feed's first total."}
      - {name: currency, description: "That of the amount. An item that involves several has a row for each."}
      - {name: detail, description: What happened.}
      - {name: next_command, description: What to run next.}
