{#- A landed cell as its declared type, or null if its text does not fit. -#}
{% macro read_cell(feed, column, cell=none) -%}
    {%- set cell = cell or 'landed.' ~ column.sql -%}
    {%- if column.type == 'varchar' -%}
        {{ tieout.folded(cell, column.fold) }}
    {%- elif column.type == 'boolean' -%}
        {{ tieout.read_boolean(cell) }}
    {%- elif column.formats -%}
        {%- set readings = [] -%}
        {%- for format in column.formats %}{% do readings.append(tieout.read_formatted(feed, column, cell, format)) %}{% endfor -%}
        {{ 'coalesce(' ~ readings | join(', ') ~ ')' if readings[1:] else readings[0] }}
    {%- elif column.type == 'date' -%}
        {{ tieout.read_date(cell) }}
    {%- elif column.type == 'timestamp' -%}
        {{ tieout.read_timestamp(cell, tieout.literal(feed.timezone)) }}
    {%- else -%}
        {%- set number = tieout.read_number(cell, tieout.scale(column), tieout.literal(feed.decimal_mark), tieout.literal(feed.currency_symbol)) -%}
        {%- if column.type == 'double' -%}
            nullif(nullif(try_cast({{ number }} as double), cast('Infinity' as double)), cast('-Infinity' as double)) + 0
        {%- elif target.type == 'trino' and column.type in ('integer', 'bigint') -%}
            try_cast(try_cast({{ number }} as decimal(19, 0)) as {{ column.type }})
        {%- else -%}
            try_cast({{ number }} as {{ column.type }})
        {%- endif -%}
    {%- endif -%}
{%- endmacro %}


{#-
    For `select ... from`: the value of each column by its name, and what stands for `landed`. Trino
    would plan and compile a reading for every column, so there columns of one kind share it.
-#}
{% macro read_cells(feed) %}
    {% set values, kinds, shared = {}, {}, [] %}
    {% for column in feed.columns %}
        {% set is_shared = target.type == 'trino' and column.type != 'varchar' %}
        {% do kinds.setdefault(tojson([column.type, column.formats]) if is_shared else column.name, []).append(column) %}
    {% endfor %}
    {% for columns in kinds.values() %}
        {% if columns | length == 1 %}
            {% do values.update({columns[0].name: tieout.read_cell(feed, columns[0])}) %}
        {% else %}
            {% set name, cells = '_read_' ~ loop.index, tieout.text_array(columns | map(attribute='sql') | list) %}
            {% do shared.append('transform(' ~ cells ~ ', _cell -> ' ~ tieout.read_cell(feed, columns[0], '_cell') ~ ') as ' ~ name) %}
            {% for column in columns %}{% do values.update({column.name: name ~ '[' ~ loop.index ~ ']'}) %}{% endfor %}
        {% endif %}
    {% endfor %}
    {{ return((values, '(select *, ' ~ shared | join(',\n') ~ ' from landed) as landed' if shared else 'landed')) }}
{% endmacro %}


{#- Text in the letter case that `fold` names, if any. Only DuckDB has a capital for ß. -#}
{% macro folded(text, fold) -%}
    {%- set text = 'replace(' ~ text ~ ", 'ß', 'ẞ')" if fold == 'upper' and target.type == 'trino' else text -%}
    {{ fold ~ '(' ~ text ~ ')' if fold else text }}
{%- endmacro %}


{#- The decimal places that a numeric type holds. Below 1e-323 a double would be zero. -#}
{% macro scale(column) -%}
    {{ 323 if column.type == 'double' else column.type.rstrip(')').partition(',')[2] or 0 }}
{%- endmacro %}


{#-
    The key as one value, from one expression per key column: the column itself where it stands
    alone, or else text. It is null when a part that may not be blank is.
-#}
{% macro key_of(feed, values) -%}
    {%- if values | length == 1 and not feed.key[0].nullable -%}
        {{ values[0] }}
    {%- else -%}
        {%- set parts = [] -%}
        {%- for value in values %}{% do parts.append({'sql': value, 'type': feed.key[loop.index0].type}) %}{% endfor -%}
        case when true {% for column in feed.key if not column.nullable %}and {{ values[feed.key.index(column)] }} is not null {% endfor -%}
        then {{ tieout.pieces(parts) }} end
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


{#- A date or timestamp column as a UTC instant. A date is its first instant in the feed's zone. -#}
{% macro instant(feed, column) -%}
    {%- if column.type == 'date' -%}
        {%- set first = tieout.first_instant('cast(' ~ column.sql ~ ' as timestamp(6))', tieout.literal(feed.timezone)) -%}
        {{ first if feed.timezone == 'UTC' else tieout.in_calendar(first) }}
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
        {{ tieout.local_day(value or feed.business_date.sql, tieout.literal(feed.timezone)) }}
    {%- endif -%}
{%- endmacro %}


{#- The last instant of a date in the feed's zone, in UTC. Trino's intervals end at the millisecond. -#}
{% macro day_end(feed, day) -%}
    {%- set next = tieout.first_instant('cast(' ~ day ~ " as timestamp(6)) + interval '1' day", tieout.literal(feed.timezone)) -%}
    {%- if target.type == 'trino' -%}
        cast(replace(cast({{ next }} - interval '1' second as varchar), '.000000', '.999999') as timestamp(6))
    {%- else -%}
        ({{ next }} - interval 1 microsecond)
    {%- endif -%}
{%- endmacro %}
