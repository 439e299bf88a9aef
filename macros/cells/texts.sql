{#-
    A value as DuckDB writes it. Stored keys and hashes are made of this text. Give the declared
    `type` where it is known: without it, Trino's SQL is long, and tells the types apart row by row.
-#}
{% macro as_text(sql, type=none) -%}
    {%- set text = 'cast(' ~ sql ~ ' as varchar)' -%}
    {%- if target.type != 'trino' -%}
        {{ text }}
    {%- elif type is none -%}
        case
            when typeof({{ sql }}) = 'double' then {{ tieout.as_text('cast(' ~ text ~ ' as double)', 'double') }}
            when typeof({{ sql }}) = 'date' or typeof({{ sql }}) like 'timestamp%' then {{ tieout.as_text(sql, 'timestamp') }}
            when regexp_like(typeof({{ sql }}), '^decimal\((\d+), ?\1\)') then {{ tieout.as_text(sql, 'decimal(1,1)') }}
            else {{ text }}
        end
    {%- elif type in ('date', 'timestamp') -%}
        regexp_replace({{ text }}, '\.0+\z|(\.\d*[1-9])0+\z', '$1')
    {%- elif type == 'double' -%}
        {#- The fewest digits that identify it, which Java does not always give, written out from 1e-4 to 1e16. -#}
        {% call tieout.let('_double', sql) -%}
        {%- set exact = "cast(truncate(_double / X) as bigint) * decimal 'X' + cast(_double % X as bigint)" | replace('X', (2 ** 62) | string) -%}
        {%- set digits -%}
            element_at(filter(
                transform(sequence(if(abs(_double) < 1e-307, 0, 14), 16), _places -> replace(if(
                    abs(_double) between 1e16 and 1e37,
                    format('%.' || cast(_places as varchar) || 'e', {{ exact }}),
                    format('%.' || cast(_places as varchar) || 'e', _double)
                ), ',', '.')),
                _tried -> try_cast(_tried as double) = _double
            ), 1)
        {%- endset -%}
        {% call tieout.let('_digits', digits) -%}
            if(
                _double = 0 or abs(_double) >= 1e-4 and abs(_double) < 1e16,
                regexp_replace(cast(cast(_digits as decimal(38, 21)) as varchar), '(\.\d+?)0*\z', '$1'),
                regexp_replace(_digits, '\.?0*e', 'e')
            )
        {%- endcall %}
        {%- endcall %}
    {%- elif modules.re.fullmatch('decimal\\((\\d+),\\1\\)', type) -%}
        replace({{ text }}, '0.', '.')
    {%- else -%}
        {{ text }}
    {%- endif -%}
{%- endmacro %}


{#- Several values as one text that no other values give. Each is SQL, or better a column, whose type is known. -#}
{% macro pieces(values) -%}
    {%- set parts = [] -%}
    {%- for value in values -%}
        {%- set sql, type = (value, none) if value is string else (value.sql, value.type) -%}
        {%- do parts.append(tieout.as_text(sql, type) if target.type == 'trino' else tieout.piece(sql)) -%}
    {%- endfor -%}
    {%- if target.type == 'trino' -%}
        array_join(transform({{ tieout.text_array(parts) }}, _text -> {{ tieout.piece('_text') }}), '')
    {%- else -%}
        concat({{ parts | join(', ') or "''" }})
    {%- endif -%}
{%- endmacro %}


{#- One value of a key or a hash. The length keeps ('a-', 'b') apart from ('a', '-b'). -#}
{% macro piece(value, define=false) -%}
    {% call(value) tieout.stored('piece', [value], define) -%}
        coalesce(cast(length(cast({{ value }} as varchar)) as varchar) || ':' || cast({{ value }} as varchar), '-')
    {%- endcall %}
{%- endmacro %}


{#- Texts as a Trino array, however many: one constructor takes at most 254. -#}
{% macro text_array(texts) -%}
    {%- for some in texts | batch(100) -%}
        cast(array[{{ some | join(', ') }}] as array(varchar)){{ ' || ' if not loop.last }}
    {%- else -%}
        cast(array[] as array(varchar))
    {%- endfor -%}
{%- endmacro %}


{#- In lower-case hex digits. -#}
{% macro md5(sql) -%}
    {{ 'lower(to_hex(md5(to_utf8(' ~ sql ~ '))))' if target.type == 'trino' else 'md5(' ~ sql ~ ')' }}
{%- endmacro %}


{#- The MD5 of a text, as a UUID. -#}
{% macro uuid_of(sql) -%}
    cast(md5({{ 'to_utf8(' ~ sql ~ ')' if target.type == 'trino' else sql }}) as uuid)
{%- endmacro %}


{#- Several columns as one value, never null, to compare with `is distinct from`. Nothing is hashed. -#}
{% macro packed(columns) -%}
    {%- if target.type == 'trino' or not columns -%}
        {{ tieout.pieces(columns) }}
    {%- else -%}
        struct_pack({% for column in columns %}_{{ loop.index }} := {{ column.sql }}{{ ', ' if not loop.last }}{% endfor %})
    {%- endif -%}
{%- endmacro %}


{#- Texts as a JSON list. Trino alone writes a character past U+FFFF as two escapes, so those are undone. -#}
{% macro json_list(texts) -%}
    {%- if target.type == 'trino' -%}
        regexp_replace(
            json_format(cast({{ tieout.text_array(texts) }} as json)),
            '(\\\\)|(\\uD[89AB]..\\uD...)',
            _escape -> coalesce(_escape[1], json_extract_scalar('"' || _escape[2] || '"', '$'))
        )
    {%- else -%}
        cast(to_json([{{ texts | join(', ') }}]) as varchar)
    {%- endif -%}
{%- endmacro %}


{#- The text at a position of a JSON list, counted from 1. -#}
{% macro json_item(sql, position) -%}
    {{ 'json_extract_scalar' if target.type == 'trino' else 'json_extract_string' }}({{ sql }}, '$[{{ position - 1 }}]')
{%- endmacro %}
