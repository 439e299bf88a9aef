{#-
    Functions that read a cell's text exactly or give null. A bare try_cast would round 12.345, read
    1_000, accept `infinity` and drop an offset, so the text is checked first.

    Each is written once. DuckDB stores it, which keeps the compiled models short. On Trino it is
    written out where it is used, because a stored routine there compiles a pattern that depends
    on an argument anew for every row.
-#}
{% macro create_functions() %}
    {% if target.type != 'trino' %}
    {{ tieout.read_boolean('cell', define=true) }}
    {{ tieout.dressed_number('cell', 'scale', 'mark', 'symbol', define=true) }}
    {{ tieout.read_number('cell', 'scale', 'mark', 'symbol', define=true) }}
    {{ tieout.to_local('instant', 'zone', define=true) }}
    {{ tieout.first_instant('clock', 'zone', define=true) }}
    {{ tieout.to_utc('clock', 'zone', define=true) }}
    {{ tieout.read_date('cell', define=true) }}
    {{ tieout.read_timestamp('cell', 'zone', define=true) }}
    {{ tieout.if_plausible('parsed', 'cell', define=true) }}
    {{ tieout.number_hint('cell', 'mark', 'symbol', define=true) }}
    {{ tieout.time_hint('cell', define=true) }}
    {{ tieout.piece('value', define=true) }}
    {% endif %}
{% endmacro %}


{#- A call of the function whose body is the calling block, or with `define` its definition. The block is given the first argument. -#}
{% macro stored(name, arguments, define) -%}
    {%- set body, first = caller, arguments[0] -%}
    {%- if target.type != 'trino' -%}
        {%- set call = tieout.ops(name) ~ '(' ~ arguments | join(', ') ~ ')' -%}
        {{ 'create or replace macro ' ~ call ~ ' as ' ~ body(first) ~ ';' if define else call }}
    {%- elif '(' in first or ' ' in first -%}
        {% call tieout.let('_for_' ~ name, first) %}{{ body('_for_' ~ name) }}{% endcall %}
    {%- else -%}
        {{ body(first) }}
    {%- endif -%}
{%- endmacro %}


{#- The calling block, in which `name` stands for a value that is worked out once. -#}
{% macro let(name, value) -%}
    {%- if target.type == 'trino' -%}
        transform(array[{{ value }}], {{ name }} -> {{ caller() }})[1]
    {%- else -%}
        list_transform([{{ value }}], lambda {{ name }}: {{ caller() }})[1]
    {%- endif -%}
{%- endmacro %}


{#- A pattern as SQL. Trino's classes would take in all of Unicode, and its `$` a final line feed, so end with `\z`. -#}
{% macro pattern(text) -%}
    '{{ text | replace('\\d', '[0-9]') | replace('\\D', '[^0-9]') | replace('\\s', '[ \\t\\n\\f\\r]') if target.type == 'trino' else text }}'
{%- endmacro %}


{% macro matches(text, pattern) -%}
    {{ 'regexp_like' if target.type == 'trino' else 'regexp_matches' }}({{ text }}, {{ tieout.pattern(pattern) }})
{%- endmacro %}


{#-
    The calling block, given the groups of `pattern` by their `names`. The pattern must match all of
    `text`, and no group may hold a `]`. A group that took no part is '', as all are without a match.
-#}
{% macro with_groups(text, pattern, names) -%}
    {%- set body, groups, numbered = caller, {}, [] -%}
    {%- for name in names -%}
        {%- do groups.update({name: '_groups[' ~ loop.index ~ ']' if target.type == 'trino' else '_groups.' ~ name}) -%}
        {%- do numbered.append('$' ~ loop.index) -%}
    {%- endfor -%}
    {%- set found -%}
        {%- if target.type == 'trino' -%}
            split(regexp_replace({{ text }}, {{ tieout.pattern('^' ~ pattern ~ '\\z|^(?s:.*)') }}, '{{ numbered | join(']') }}'), ']')
        {%- else -%}
            regexp_extract({{ text }}, '^{{ pattern }}$', {{ names }})
        {%- endif -%}
    {%- endset -%}
    {% call tieout.let('_groups', found) %}{{ body(groups) }}{% endcall %}
{%- endmacro %}


{#- A pattern that matches this text alone, and needs no quoting in SQL. -#}
{% macro verbatim(text) -%}
    {%- for letter in text -%}
        {{ '\\x%02x' % letter.encode()[0] if letter.isascii() and not letter.isalnum() and letter not in '/:,' else letter }}
    {%- endfor -%}
{%- endmacro %}


{% macro read_boolean(cell, define=false) -%}
    {% call(cell) tieout.stored('read_boolean', [cell], define) -%}
    case
        when lower({{ cell }}) in ('true', 't', 'yes', 'y', '1') then true
        when lower({{ cell }}) in ('false', 'f', 'no', 'n', '0') then false
    end
    {%- endcall %}
{%- endmacro %}
