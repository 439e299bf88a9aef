{#- fct_<feed>: one row per live key. `lookups` repeats the declaration, as dbt needs it while parsing. -#}
{% macro fact(name, lookups=[]) -%}
{{ tieout.merged_by('_key', name) }}
{%- set feed = tieout.feed(name) -%}
select
    {{ tieout.names(feed.columns, 'staged.', ',\n    ') }},
    {%- for history in lookups %}
    {{ tieout.version_key(history) }} as {{ history }}_key,
    {{ tieout.version_match(history) }} as {{ history }}_match,
    {%- endfor %}
    staged._delivery_id, staged._file_name, staged._line, staged._key
from {{ tieout.input('stg_' ~ name) }} as staged
{%- for history in lookups %}
{{ tieout.join_as_of(feed, history, tieout.input('dim_' ~ history)) }}
{%- endfor %}
{{- exceptions.raise_compiler_error(model.original_file_path ~ " names the lookups " ~ lookups ~ ", but the declaration has "
    ~ feed.lookups | list ~ ". Delete that file and run: tieout init") if execute and feed.lookups | sort != lookups | sort }}
{%- endmacro %}

{#- Joins `staged` to the version in force at its business date, and to the key's first version. -#}
{% macro join_as_of(feed, history, dimension) -%}
{%- if history in feed.lookups -%}
left join {{ dimension }} as {{ history }}_version
    on {{ tieout.lookup_key(feed, history) }} = {{ history }}_version._key
    and {{ tieout.as_of(feed) }} >= {{ history }}_version.effective_from
    and {{ tieout.as_of(feed) }} < {{ history }}_version.effective_to
left join {{ dimension }} as {{ history }}_first
    on {{ tieout.lookup_key(feed, history) }} = {{ history }}_first._key and {{ history }}_first.version_number = 1
{%- endif -%}
{%- endmacro %}

{% macro version_key(history) %}coalesce({{ history }}_version.{{ history }}_key, {{ tieout.unknown_member() }}){% endmacro %}

{% macro version_match(history) -%}
    case when {{ history }}_version._key is not null then 'matched' when {{ history }}_first._key is not null then 'no_version' else 'unknown_key' end
{%- endmacro %}

{#- The history feed's `_key`, made from the fact's columns. No stored key lacks a part that may not be blank. -#}
{% macro lookup_key(feed, history) %}
    {% set key, parts = tieout.feed(history).key, [] %}
    {% for column, theirs in zip(feed.lookups[history], key) %}
        {% do parts.append(dict(theirs, sql=tieout.dialect()[theirs.fold].replace('%s', 'staged.' ~ column.sql) if theirs.fold else 'staged.' ~ column.sql)) %}
    {% endfor %}
    {{ return(parts[0].sql if key | length == 1 and not key[0].nullable else tieout.pieces(parts)) }}
{% endmacro %}

{#- As `lookup:<history>`, the batch of each dimension that the fact has yet to follow. -#}
{% macro lookup_batches(feed, stages) %}
    {% set batches = {} %}
    {% for history in feed.lookups %}
        {% set theirs = tieout.progress(history) %}
        {% set source = theirs.published if 'published' in theirs and theirs.published.rules == theirs.get('landed', {}).get('rules') %}
        {% do batches.update({'lookup:' ~ history: tieout.next_batch(stages.get('lookup:' ~ history), source, false)}) %}
    {% endfor %}
    {{ return(batches) }}
{% endmacro %}

{#- Facts that the history since `from_step` points elsewhere are published again, like any replayed key. -#}
{% macro contest_moved_lookups(feed, history, from_step) %}
    insert into {{ feed.contested }}
    with loads as ({{ tieout.loads(feed, 'staged') }}),
    staged as (
        select staged.* from {{ this }} as staged
        {%- if from_step > 0 %}
        inner join ({{ tieout.touched_since(tieout.part('snap', history), from_step) }}) as changed on {{ tieout.lookup_key(feed, history) }} = changed._key
        where {{ tieout.as_of(feed) }} >= changed._since or {{ history }}_match <> 'matched'
        {%- endif %}
    )
    select staged._key, true, true
    from staged {{ tieout.join_as_of(feed, history, tieout.part('dim', history)) }}
    where (staged.{{ history }}_key <> {{ tieout.version_key(history) }} or staged.{{ history }}_match <> {{ tieout.version_match(history) }})
        and {{ tieout.lacks('select _key from ' ~ feed.contested, 'staged._key') }}
        and {{ tieout.lacks('select _key from ' ~ tieout.arriving(feed), 'staged._key') }}
{% endmacro %}

{#- The rows that a batch decides anew. An uncontested key has a later updated_at or sequence, so its values need not be read. -#}
{% macro replaced_facts(feed) -%}
    with loads as ({{ tieout.loads(feed, 'staged') }}),
    uncontested as (select _key from {{ tieout.arriving(feed) }} where {{ tieout.lacks('select _key from ' ~ feed.contested) }})
    select {{ tieout.dialect().row_id }} as _row, {{ tieout.logged_figures(feed) }}
    from {{ tieout.by_index(this, '_key', 'select _key from ' ~ feed.contested, with_row_id=true) }} as facts where _key in ({{ tieout.few('select _key from ' ~ feed.contested) }})
    union all
    select {{ tieout.dialect().row_id }}, {{ tieout.logged_figures(feed, with_values=not (feed.updated_at or feed.sequence)) }}
    from {{ tieout.by_index(this, '_key', 'select _key from uncontested', with_row_id=true) }} as facts where _key in ({{ tieout.few('select _key from uncontested') }})
{%- endmacro %}
