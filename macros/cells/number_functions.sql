{#-
    The number in a form that casts exactly, or null if it is no number or needs more than `scale`
    places. docs/reading.md lists the forms that senders write.
-#}
{% macro read_number(cell, scale, mark, symbol, define=false) -%}
    {% call(cell) tieout.stored('read_number', [cell, scale, mark, symbol], define) -%}
    {%- set plain -%}
        ^-?\d{1,38}' || if({{ scale }} > 0, '([' || {{ mark }} || ']\d{1,' || cast(least({{ scale }}, 38) as varchar) || '})?', '') || '\z
    {%- endset -%}
    case
        when {{ tieout.matches(cell, plain) }} then if({{ mark }} = '.', {{ cell }}, replace({{ cell }}, {{ mark }}, '.'))
        when {{ cell }} is not null then {{ tieout.dressed_number(cell, scale, mark, symbol) }}
    end
    {%- endcall %}
{%- endmacro %}


{% macro dressed_number(cell, scale, mark, symbol, define=false) -%}
    {% call(cell) tieout.stored('_dressed_number', [cell, scale, mark, symbol], define) -%}
    {%- set grouped = {
        "'.'": '\\d+|[1-9]\\d{0,2}(?:,\\d{3})+|[1-9]\\d?(?:,\\d\\d)+,\\d{3}',
        "','": '\\d+|[1-9]\\d{0,2}(?:(?:\\.\\d{3})+|(?: \\d{3})+)',
    } -%}
    {#- The stored function learns the mark and the symbol when it is called. -#}
    {%- if define -%}
        {%- set whole = "' || if(mark = '.', '" ~ grouped.values() | join("', '") ~ "') || '" -%}
        {%- set point, currency = "' || mark || '", "' || regexp_escape(symbol) || '" -%}
    {%- else -%}
        {%- set whole, point, currency = grouped[mark], mark[1], tieout.verbatim(symbol[1:-1] | replace("''", "'")) -%}
    {%- endif -%}
    {%- set form -%}
        ([(+-]?)({{ currency }} ?)?([(+-]?)({{ whole }})?(?:[{{ point }}](\d*))?(?:[eE]([+-]?\d{1,3}))?( ?{{ currency }})?(\)?)
    {%- endset -%}
    {%- set text = 'translate(' ~ cell ~ ", chr(160) || chr(8239) || chr(8722), '  -')" -%}
    {% call(n) tieout.with_groups(text, form, ['lead', 'before', 'sign', 'whole', 'fraction', 'exponent', 'after', 'close']) -%}
    {%- set digits = 'rtrim(translate(' ~ n.whole ~ ", '., ', '') || " ~ n.fraction ~ ", '0')" -%}
    {%- set place = '(length(translate(' ~ n.whole ~ ", '., ', '')) + if(" ~ n.exponent ~ " = '', 0, cast(" ~ n.exponent ~ ' as integer)))' -%}
    case
        when {{ n.whole }} || {{ n.fraction }} = '' or length({{ cell }}) > 100 then null
        when {{ n.lead }} <> '' and {{ n.sign }} <> '' then null
        when ({{ n.lead }} || {{ n.sign }} = '(') <> ({{ n.close }} = ')') then null
        when {{ n.before }} <> '' and {{ n.after }} <> '' or {{ symbol }} = '' and {{ n.before }} || {{ n.after }} <> '' then null
        when {{ digits }} = '' then '0'
        when length({{ digits }}) - {{ place }} <= {{ scale }}
            then if({{ n.lead }} || {{ n.sign }} in ('-', '('), '-', '') || {{ tieout.place_point(digits, place) }}
    end
    {%- endcall %}
    {%- endcall %}
{%- endmacro %}


{#- The digits with a decimal point after `place` of them. Only Trino's casts read an exponent exactly. -#}
{% macro place_point(digits, place) -%}
    {%- if target.type == 'trino' -%}
        '0.' || {{ digits }} || 'e' || cast({{ place }} as varchar)
    {%- else -%}
        case
            when {{ place }} <= 0 then '0.' || repeat('0', -{{ place }}) || {{ digits }}
            when {{ place }} >= length({{ digits }}) then rpad({{ digits }}, cast({{ place }} as integer), '0')
            else left({{ digits }}, {{ place }}) || '.' || substr({{ digits }}, {{ place }} + 1)
        end
    {%- endif -%}
{%- endmacro %}
