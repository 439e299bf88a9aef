{#- A landed cell as its declared type, or null if its text does not fit. -#}
{% macro read_cell(feed, column) -%}
    {%- set cell = 'landed.' ~ column.sql -%}
    {%- set zone = tieout.literal(feed.timezone) -%}
    {%- if column.type == 'varchar' -%}
        {{ column.fold ~ '(' ~ cell ~ ')' if column.fold else cell }}
    {%- elif column.type == 'boolean' -%}
        {{ tieout.ops('read_boolean') }}({{ cell }})
    {%- elif column.formats -%}
        coalesce({% for format in column.formats %}{{ tieout.read_formatted(column, cell, format, zone) }}{{ ', ' if not loop.last }}{% endfor %})
    {%- elif column.type == 'date' -%}
        {{ tieout.ops('read_date') }}({{ cell }})
    {%- elif column.type == 'timestamp' -%}
        {{ tieout.ops('read_timestamp') }}({{ cell }}, {{ zone }})
    {%- elif column.type == 'double' -%}
        nullif(nullif(try_cast({{ tieout.read_number(feed, column, cell) }} as double), 'inf'), '-inf') + 0
    {%- else -%}
        try_cast({{ tieout.read_number(feed, column, cell) }} as {{ column.type }})
    {%- endif -%}
{%- endmacro %}


{% macro read_number(feed, column, cell) -%}
    {{ tieout.ops('read_number') }}({{ cell }}, {{ tieout.scale(column) }}, '{{ feed.decimal_mark }}', {{ tieout.literal(feed.currency_symbol) }})
{%- endmacro %}


{#- The decimal places that a numeric type holds. Below 1e-323 a double would be zero. -#}
{% macro scale(column) -%}
    {{ 323 if column.type == 'double' else column.type.rstrip(')').partition(',')[2] or 0 }}
{%- endmacro %}


{% macro read_formatted(column, cell, format, zone) -%}
    {%- set has_offset = '%z' in format | lower -%}
    {%- set parsed = 'try_strptime(' ~ cell ~ ', ' ~ tieout.literal(format) ~ ')' -%}
    {%- set parsed = tieout.ops('if_plausible') ~ '(make_timestamp(epoch_us(' ~ parsed ~ ')), ' ~ cell ~ ')' -%}
    {%- if column.type == 'date' -%}
        cast({{ tieout.ops('to_local') ~ '(' ~ parsed ~ ', ' ~ zone ~ ')' if has_offset else parsed }} as date)
    {%- else -%}
        {{ parsed if has_offset else tieout.ops('to_utc') ~ '(' ~ parsed ~ ', ' ~ zone ~ ')' }}
    {%- endif -%}
{%- endmacro %}


{#-
    The key as one value, from one expression per key column: the column itself where it stands
    alone, or else text. It is null when a part that may not be blank is.
-#}
{% macro key_of(feed, values) -%}
    {%- if values | length == 1 and not feed.key[0].nullable -%}
        {{ values[0] }}
    {%- else -%}
        case when true {% for column in feed.key if not column.nullable %}and {{ values[feed.key.index(column)] }} is not null {% endfor -%}
        then {{ tieout.pieces(values) }} end
    {%- endif -%}
{%- endmacro %}


{#- The key of a landed record, or null if it cannot be read. -#}
{% macro read_key(feed) -%}
    {%- set values = [] -%}
    {%- for column in feed.key %}{% do values.append(tieout.read_cell(feed, column)) %}{% endfor -%}
    {%- if feed.key | selectattr('nullable') | list -%}
        case when landed._malformed is null
            {%- for column in feed.key if column.nullable %}
            and (landed.{{ column.sql }} is null or {{ values[feed.key.index(column)] }} is not null)
            {%- endfor %}
            then {{ tieout.key_of(feed, values) }}
        end
    {%- else -%}
        {{ tieout.key_of(feed, values) }}
    {%- endif -%}
{%- endmacro %}


{#- Several values as one text that no other values give. -#}
{% macro pieces(values) -%}
    {%- set piece = tieout.ops('piece') -%}
    concat({% for value in values %}{{ piece }}({{ value }}){{ ', ' if not loop.last }}{% else %}''{% endfor %})
{%- endmacro %}


{#- A date or timestamp column as a UTC instant. A date is its first instant in the feed's zone. -#}
{% macro instant(feed, column) -%}
    {%- if column.type == 'date' -%}
        {{ tieout.ops('first_instant') }}(cast({{ column.sql }} as timestamp), {{ tieout.literal(feed.timezone) }})
    {%- else -%}
        {{ column.sql }}
    {%- endif -%}
{%- endmacro %}


{#- The business date of a typed value, in the feed's zone. -#}
{% macro business_day(feed, value=none) -%}
    {%- if not feed.business_date -%}
        cast(null as date)
    {%- elif feed.business_date.type == 'date' -%}
        {{ value or feed.business_date.sql }}
    {%- else -%}
        cast({{ tieout.ops('to_local') }}({{ value or feed.business_date.sql }}, {{ tieout.literal(feed.timezone) }}) as date)
    {%- endif -%}
{%- endmacro %}


{#- A quick hash of typed columns, never to be stored. DuckDB hashes 0.00 and -0.01 alike in a wide decimal. -#}
{% macro hashed(columns) -%}
    hash('row'
        {%- for column in columns -%}
            , {{ 'cast(' ~ column.sql ~ ' as varchar)' if column.type.startswith('decimal') and column.type[8:].split(',')[0] | int > 18 else column.sql }}
        {%- endfor -%}
    )
{%- endmacro %}
