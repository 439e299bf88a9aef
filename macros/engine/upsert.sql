{#-
    The upsert. A model gives the new rows, and the scratch table `replaced` the old rows of the same
    keys. DuckDB makes both changes and then checks them, inside a transaction. Trino has none, so it
    checks first and then makes both in one statement.
-#}

{#- What finds a row again. DuckDB's row ids hold still within a transaction, and new rows get higher ones. -#}
{% macro row_id(prefix='') -%}
    {{ 0 if target.type == 'trino' else prefix ~ 'rowid' }}
{%- endmacro %}


{#- Gives two relations to check: the `written` rows, and the `whole` table as it would be published. -#}
{% macro prepare_upsert(feed, id, is_fresh) %}
    {{ return(adapter.dispatch('prepare_upsert', 'tieout')(feed, id, is_fresh)) }}
{% endmacro %}


{% macro duckdb__prepare_upsert(feed, id, is_fresh) %}
    {% if is_fresh %}
        {{ return({'written': this, 'whole': this}) }}
    {% endif %}
    {% set last_row = tieout.value_of('select _last_row from ' ~ tieout.scratch(feed, 'opening')) %}
    {% do tieout.execute_sql('delete from ' ~ this ~ ' where rowid in (select _row from ' ~ tieout.scratch(feed, 'replaced') ~ ')') %}
    {{ return({'written': '(select * from ' ~ this ~ ' where rowid > ' ~ last_row ~ ')', 'whole': this}) }}
{% endmacro %}


{% macro trino__prepare_upsert(feed, id, is_fresh) %}
    {% set written = tieout.scratch(feed, 'written') %}
    {% set whole -%}
        (
            select * from {{ this }} where {{ id }} is null or {{ id }} not in (select _id from {{ tieout.scratch(feed, 'replaced') }})
            union all
            select * from {{ written }}
        )
    {%- endset %}
    {{ return({'written': written, 'whole': written if is_fresh else whole}) }}
{% endmacro %}


{% macro finish_upsert(feed, id, is_fresh) %}
    {% if tieout.on_trino() %}
        {% do tieout.note_savepoint(feed, 'published') %}
        {% set written = tieout.scratch(feed, 'written') %}
        {% do tieout.execute_sql(tieout.replace_table() ~ ' select * from ' ~ written if is_fresh else tieout.merge_written(feed, id)) %}
    {% endif %}
{% endmacro %}


{% macro merge_written(feed, id) %}
    {% set written = tieout.scratch(feed, 'written') %}
    {% set columns = run_query('select * from ' ~ written ~ ' limit 0').column_names %}
    merge into {{ this }} as old
    using (
        select coalesce(written.{{ id }}, replaced._id) as _id, written.*
        from {{ written }} as written
        full join (select distinct _id from {{ tieout.scratch(feed, 'replaced') }}) as replaced on written.{{ id }} = replaced._id
    ) as new
    on old.{{ id }} = new._id
    when matched and new.{{ id }} is null then delete
    when matched then update set {% for column in columns %}"{{ column }}" = new."{{ column }}"{{ ', ' if not loop.last }}{% endfor %}
    when not matched and new.{{ id }} is not null then
        insert ("{{ columns | join('", "') }}") values (new."{{ columns | join('", new."') }}")
{% endmacro %}
