{#-
    What `tieout run` and `tieout status` print, as a file that can be read while dbt holds the
    warehouse. This is DuckDB's SQL on both engines: for Trino it runs on local copies of the views.
-#}
{% macro export_state() %}
    copy (
        with log as materialized (
            select * from {{ tieout.ops('load_log') }}
        ),

        last_loads as (
            select feed, arg_max(run_id, finished_at) as run_id
            from log
            where status = 'ok'
            group by feed
        ),

        attempts as (
            select *
            from log
            where run_id = '{{ invocation_id }}' or (feed, run_id) in (select feed, run_id from last_loads)
        ),

        amounts as (
            select loads.feed, counts.outcome, counts.total_name, sum(counts.amount)::varchar as amount
            from attempts as loads
            inner join {{ tieout.ops('load_totals') }} as counts on loads.delivery_id = counts.delivery_id
            where loads.status = 'ok'
            group by all
        ),

        publishes as (
            select * exclude (totals), totals::map(varchar, map(varchar, varchar)) as totals
            from {{ tieout.ops('publish_log') }}
            qualify published_at = max(published_at) over (partition by feed)
        ),

        items as (
            select * replace (amount::varchar as amount) from {{ tieout.ops('open_items') }}
        )

        select
            '{{ invocation_id }}' as run_id,
            (select list(attempts order by started_at, file_name, feed) from attempts) as attempts,
            (select list(delivery_id order by feed, source_order) from {{ tieout.ops('deliveries') }} where status = 'ok') as published,
            (select list(amounts order by feed, outcome, total_name) from amounts) as amounts,
            (select list(publishes order by feed) from publishes) as publishes,
            (select list(items order by is_blocking desc, feed, kind, file_name, detail) from items) as open_items
    ) to {{ tieout.literal(tieout.state_folder() ~ '/state.json') }} (format json, use_tmp_file true)
{% endmacro %}


{#- A step makes it, and SQL cannot. So there is none for `dbt test` in a fresh checkout. -#}
{% macro has_state_folder() %}
    {{ return(tieout.value_of('select count(*) from glob(' ~ tieout.literal(tieout.unglobbed(tieout.state_folder()) ~ '/**') ~ ')')) }}
{% endmacro %}


{% macro unglobbed(path) %}
    {{ return(modules.re.sub('([*?[])', '[\\1]', path)) }}
{% endmacro %}


{#- Where a target keeps its caches. -#}
{% macro state_folder() %}
    {{ return(env_var('TIEOUT_STATE', tieout.project_folder() ~ '/.tieout/' ~ target.name)) }}
{% endmacro %}


{#- dbt stays in the folder where it was started, which need not be this one. -#}
{% macro project_folder() %}
    {{ return(invocation_args_dict.get('project_dir', '.') | string) }}
{% endmacro %}
