{#-
    A feed as the SQL needs it. It holds every setting that can alter a published row and no other,
    so its hash, `rules`, tells when a table was built under a different declaration.
-#}
{% macro feed(name) %}
    {% set declared = tieout.declaration(name) %}
    {% set settings = declared.settings %}
    {% set updated_at = tieout.listed(settings.get('updated_at')) %}

    {% set column = {} %}
    {% for entry in declared.columns %}
        {% do column.update({entry.name: {
            'name': entry.name,
            'sql': '"' ~ entry.name ~ '"',
            'type': entry.data_type | lower | replace(' ', ''),
            'fold': entry.settings.get('fold'),
            'formats': tieout.listed(entry.settings.format) if 'format' in entry.settings else [],
            'nullable': entry.settings.get('nullable', false),
            'tracked': entry.settings.get('track', true) and entry.name not in updated_at + [settings.get('sequence')],
        }}) %}
    {% endfor %}

    {% set lookups = {} %}
    {% for history, names in settings.get('lookups', {}).items() %}
        {% do lookups.update({history: tieout.pick(column, names)}) %}
    {% endfor %}

    {% set feed = {
        'name': name,
        'columns': column.values() | list,
        'is_snapshots': settings.get('delivers') == 'snapshots',
        'is_history': settings.get('publish') == 'history',
        'retires': settings.get('on_absent') == 'retire',
        'key': tieout.pick(column, settings.get('key')),
        'updated_at': tieout.pick(column, updated_at),
        'sequence': column.get(settings.get('sequence')),
        'business_date': column.get(settings.get('business_date')),
        'totals': tieout.pick(column, settings.get('totals')),
        'reject': settings.get('reject', {}),
        'exclude': settings.get('exclude', {}),
        'deleted_when': settings.get('deleted_when'),
        'lookups': lookups,
        'last_line_wins': settings.get('ties') == 'last_line',
        'hold_after': settings.get('hold_after', '0h'),
        'timezone': settings.get('timezone', 'UTC'),
        'decimal_mark': settings.get('decimal_mark', '.'),
        'currency_symbol': settings.get('currency_symbol', ''),
    } %}
    {% do feed.update({'rules': local_md5(tojson(feed)), 'has_parts': settings.get('parts', 1) > 1}) %}
    {{ return(feed) }}
{% endmacro %}


{#- The helper column `_key`: the key's own column if that stands alone, or else text. -#}
{% macro key_column(feed, sql='_key') %}
    {{ return({'sql': sql, 'type': feed.key[0].type if feed.key | length == 1 and not feed.key[0].nullable else 'varchar'}) }}
{% endmacro %}


{% macro key_text(feed, sql='_key') -%}
    {{ tieout.as_text(sql, tieout.key_column(feed).type) }}
{%- endmacro %}


{#- A setting that may be one name or a list of them, as a list. -#}
{% macro listed(value) %}
    {{ return([value] if value is string else value or []) }}
{% endmacro %}


{% macro pick(column, names) %}
    {% set picked = [] %}
    {% for name in tieout.listed(names) %}
        {% do picked.append(column[name]) %}
    {% endfor %}
    {{ return(picked) }}
{% endmacro %}
