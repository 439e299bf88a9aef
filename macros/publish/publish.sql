{#-
    Around the write of a fact or dimension. `open_publish` notes the opening figures and the rows
    that this build replaces. `close_publish` works out what changed from the rows that were really
    written, runs the gates, and logs last.
-#}
{% macro open_publish(feed, intent, replaced) %}
    {% set existing = load_relation(this) %}
    {% set totals = tieout.logged_totals(feed) %}
    {% set had = adapter.get_columns_in_relation(this) | map(attribute='name') | map('lower') | list if existing and totals else [] %}
    {% set opening %}
        select
            {{ tieout.row_count(feed) if existing else 0 }} as _rows,
            {{ 'coalesce(max(' ~ tieout.row_id() ~ '), -1)' if existing else -1 }} as _last_row
            {%- for total in totals %},
            coalesce(sum({{ 'try_cast(' ~ total.sql ~ ' as ' ~ total.type ~ ')' if total.name | lower in had else 0 }}), 0) as {{ total.sql }}
            {%- endfor %}
        from {{ this if existing else '(select 1 as one)' }}
    {% endset %}
    {% do tieout.make_scratch(feed, 'opening', opening) %}
    {% do tieout.make_scratch(feed, 'replaced', replaced) if intent.from_step > 0 %}
{% endmacro %}


{% macro close_publish(feed, intent) %}
    {% set is_fresh = intent.from_step == 0 %}
    {% set id = feed.name ~ '_key' if feed.is_history else '_key' %}
    {% set rows = tieout.prepare_upsert(feed, id, is_fresh) %}
    {% set after = '(select ' ~ tieout.logged_figures(feed) ~ ' from ' ~ rows.written ~ ' as written where _key is not null)' %}
    {% do tieout.make_scratch(feed, 'replaced', 'select * from ' ~ after ~ ' limit 0') if is_fresh %}
    {% set movements = tieout.make_scratch(feed, 'movements', tieout.movements(feed, intent, after, rows.whole)) %}

    {% set is_whole = tieout.checks_whole(feed) %}
    {% if not is_whole %}
        {% do log(this.identifier ~ ' is large, so this load checks the keys that it touched. `dbt test` checks everything.', info=true) %}
    {% endif %}
    {% do (tieout.dimension_gates if feed.is_history else tieout.fact_gates)(feed, rows.whole if is_whole else rows.written, is_whole) %}
    {% do tieout.gate('control_total', tieout.unbalanced(feed, movements)) %}

    {% do tieout.finish_upsert(feed, id, is_fresh) %}
    {% do tieout.execute_sql(tieout.standing_findings(feed)) %}
    {% do tieout.dimension_findings(feed, intent, after) if feed.is_history else tieout.fact_findings(feed, intent) %}
    {% do tieout.execute_sql(tieout.name_ties(feed)) %}
    {% do tieout.execute_sql(tieout.log_publish(feed, intent, movements, is_whole)) %}
    {% do tieout.drop_scratch(feed, ['opening', 'replaced', 'movements']) %}
{% endmacro %}


{#- Ends the stage, whether it had work or not. `close`, `explain` and `diff` read the view. -#}
{% macro finish_publish(feed, rows) %}
    {% set deciding = tieout.marked_view('ops._deciding_' ~ feed.name, tieout.all_deciding(feed), feed.rules) %}
    {% do tieout.execute_sql('create or replace view ' ~ tieout.ops('_deciding_' ~ feed.name) ~ ' as ' ~ deciding) if deciding %}
    {% do tieout.write_progress(feed, rows) %}
    {% do tieout.drop_scratch(feed, ['written']) %}
{% endmacro %}


{#- Findings that describe the feed as it stands are made anew by each publish. -#}
{% macro standing_findings(feed) %}
    delete from {{ tieout.ops('_findings') }} where feed = '{{ feed.name }}' and stage = 'published' and delivery_id is null;
    {% if feed.updated_at %}
        insert into {{ tieout.ops('_findings') }}
        select
            '{{ feed.name }}', 'published', 'HELD_RECORDS', false, null, count(*), sum({{ tieout.first_total(feed) }}),
            'Records are dated after the newest delivery, the first at ' || {{ tieout.as_text('min(_updated_at)', 'timestamp') }} || ' UTC. They wait for that time.',
            'tieout rows {{ feed.name }} --held'
        from ({{ tieout.waiting_records(feed, tieout.part('records', feed.name), 'published:next') }})
        having count(*) > 0;
    {% endif %}
{% endmacro %}
