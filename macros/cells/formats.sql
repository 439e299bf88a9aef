{#- A cell of a date or timestamp column, by one of its strptime patterns. -#}
{% macro read_formatted(feed, column, cell, format) -%}
    {%- set zone, has_offset = tieout.literal(feed.timezone), '%z' in format | lower -%}
    {%- if target.type == 'trino' -%}
        {%- set parsed = tieout.trino_strptime(cell, format, 'feed ' ~ feed.name ~ ', column ' ~ column.name) -%}
    {%- else -%}
        {%- set parsed = 'try_strptime(' ~ cell ~ ', ' ~ tieout.literal(format) ~ ')' -%}
        {%- set parsed = 'make_timestamp_ns(epoch_ns(' ~ parsed ~ '))' if has_offset and '%n' in format else parsed -%}
        {%- set parsed = 'make_timestamp(epoch_us(' ~ parsed ~ '))' -%}
    {%- endif -%}
    {%- set parsed = tieout.if_plausible(tieout.in_calendar(parsed) if has_offset else parsed, cell) -%}
    {%- if column.type == 'date' -%}
        {{ tieout.local_day(parsed, zone) if has_offset else 'cast(' ~ parsed ~ ' as date)' }}
    {%- else -%}
        {{ parsed if has_offset or feed.timezone == 'UTC' else tieout.in_calendar(tieout.to_utc(parsed, zone)) }}
    {%- endif -%}
{%- endmacro %}


{#- What strptime made of a cell, unless it took a word such as `epoch`, or 26 for the year 26. -#}
{% macro if_plausible(parsed, cell, define=false) -%}
    {% call(parsed) tieout.stored('if_plausible', [parsed, cell], define) -%}
    case
        when {{ tieout.matches(cell, '\\d') }}
            and year({{ parsed }}) > 0
            and (year({{ parsed }}) >= 1000 or strpos({{ cell }}, lpad(cast(year({{ parsed }}) as varchar), 4, '0')) > 0)
            then {{ parsed }}
    end
    {%- endcall %}
{%- endmacro %}


{#-
    DuckDB's strptime, as a regular expression: Trino's own parsers take other texts. As there, a
    number takes all the digits that it can, and white space stands for any run of it.
-#}
{% macro trino_strptime(cell, format, where) -%}
    {%- set months = 'january february march april may june july august september october november december'.split() -%}
    {%- set weekdays = 'monday tuesday wednesday thursday friday saturday sunday'.split() -%}
    {%- set spelled = {'c': '%Y-%m-%d %H:%M:%S', 'x': '%Y-%m-%d', 'X': '%H:%M:%S', 'T': '%H:%M:%S', 'h': '%b'} -%}
    {%- set tokens, any_token = [], modules.re.compile('(?s)%-?.|\\s+|.', modules.re.ASCII) -%}
    {%- for token in any_token.findall(format) -%}
        {%- do tokens.extend(any_token.findall(spelled.get(token[1:], token) if token[0] == '%' else token)) -%}
    {%- endfor -%}

    {#- For each directive: what it gives, and its pattern or its words. -#}
    {%- set two = '(?>\\d\\d?)' -%}
    {%- set directives = {
        'Y': ('year', '(?>\\d{1,4})'), 'y': ('year', two),
        'm': ('month', two), 'b': ('month', months), 'B': ('month', months),
        'd': ('day', two), 'j': ('day', '(?>\\d{1,3})'), 'a': ('weekday', weekdays), 'A': ('weekday', weekdays),
        'H': ('hour', '0\\d|1[0-2]|\\d(?!\\d)' if '%p' in tokens else two), 'I': ('hour', '0[1-9]|1[0-2]|[1-9](?!\\d)'),
        'p': ('half', '[AaPp][Mm]'), 'M': ('minute', two), 'S': ('second', two),
        'g': ('fraction', '(?>\\d{1,3})'), 'f': ('fraction', '(?>\\d{1,6})'), 'n': ('fraction', '(?>\\d{1,9})'),
        'z': ('shift', '(?>[+-]\\d\\d(?::\\d\\d(?::\\d\\d)?|\\d\\d)?)'),
    } -%}
    {%- set form, used = [], {} -%}
    {%- for token in tokens -%}
        {%- set letter = token[-1] -%}
        {%- set part, shape = directives.get(letter, (none, none)) -%}
        {%- if token[0] != '%' or token == '%%' -%}
            {%- do form.append('[ \\t-\\r]++' if letter in ' \t\n\v\f\r' else tieout.verbatim(letter)) -%}
        {%- elif not part or part in used or part == 'month' and used.get('day') == 'j' or letter == 'j' and 'month' in used -%}
            {%- do exceptions.raise_compiler_error(
                where ~ ', format: Trino cannot read ' ~ token ~ (' beside the rest of ' if part else ' in ') ~ tojson(format)
                ~ '. Write the pattern with %Y %y %m %b %B %d %j %a %A %H %I %p %M %S %g %f %n %z, each part of the time once,'
                ~ ' or load this feed on DuckDB.'
            ) if execute -%}
        {%- else -%}
            {%- set words = [] -%}
            {%- for word in shape if shape is not string -%}
                {%- set either_case %}{% for c in (word[:3] if letter is lower else word) %}[{{ c | upper }}{{ c }}]{% endfor %}{% endset -%}
                {%- do words.append(either_case) -%}
            {%- endfor -%}
            {%- do form.append('(' ~ (words | join('|') or shape) ~ ')') -%}
            {%- do used.update({part: letter}) -%}
        {%- endif -%}
    {%- endfor -%}

    {% call(t) tieout.with_groups(cell, form | join, used | list) -%}
    {%- set year -%}
        {%- if used.year == 'y' -%}
            cast((cast({{ t.year }} as integer) + 31) % 100 + 1969 as varchar)
        {%- else -%}
            lpad({{ t.year }}, 4, '0')
        {%- endif -%}
    {%- endset -%}
    {%- set day -%}
        {%- if used.day == 'j' -%}
            cast(try(cast(parse_datetime({{ year }} || ' ' || {{ t.day }} || ' Z', 'yyyy D Z') as date)) as varchar)
        {%- elif used.month == 'm' -%}
            {{ year }} || '-' || {{ t.month }} || '-' || {{ t.day }}
        {%- else -%}
            {{ year }} || '-' || cast(strpos('  janfebmaraprmayjunjulaugsepoctnovdec', lower(substr({{ t.month }}, 1, 3))) / 3 as varchar) || '-' || {{ t.day }}
        {%- endif -%}
    {%- endset -%}
    {%- set hour = t.hour or "'0'" -%}
    {%- if t.half -%}
        {%- set hour = 'cast(cast(' ~ hour ~ ' as integer) % 12 + if(lower(' ~ t.half ~ ") = 'pm', 12, 0) as varchar)" -%}
    {%- endif -%}
    {%- set moment -%}
        try_cast(
            {{ day }} || ' ' || {{ hour }} || ':' || {{ t.minute or "'0'" }} || ':' || {{ t.second or "'0'" }}
            {%- if t.fraction %} || '.' || substr({{ t.fraction }}, 1, 6){% endif %} as timestamp(6)
        )
        {%- for unit in ['hour', 'minute', 'second'] if t.shift %}
        - interval '1' {{ unit }} * cast(substr({{ t.shift }}, 1, 1) || '0' || substr(replace({{ t.shift }}, ':'), {{ 2 * loop.index }}, 2) as integer)
        {%- endfor %}
    {%- endset -%}
    {%- if used.fraction == 'n' -%}
        {#- DuckDB counts nanoseconds in 64 bits. -#}
        {%- set span = "timestamp '1677-09-21 00:12:43.145225' and timestamp '2262-04-11 23:47:16.854775'" -%}
        {%- set moment %}{% call tieout.let('_moment', moment) %}if(_moment between {{ span }}, _moment){% endcall %}{% endset -%}
    {%- endif -%}
    case when {{ t.year }} <> '' then {{ moment }} end
    {%- endcall %}
{%- endmacro %}
