{#- Every source table that has `meta.tieout`, as written, or only the one with this `name`. Landing validates them. -#}
{% macro declarations(name=none) %}
    {% set found = [] %}
    {% for source in (graph.get('sources', {}).values() if execute else []) if 'tieout' in source.config.meta and name in (none, source.name) %}
        {% set columns = [] %}
        {% for column in source.columns.values() %}
            {% do columns.append({'name': column.name, 'data_type': column.get('data_type'), 'settings': column.config.meta.get('tieout', {})}) %}
        {% endfor %}
        {% do found.append({'name': source.name, 'path': source.original_file_path, 'settings': source.config.meta.tieout, 'columns': columns}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{#- Sources are unknown while dbt parses, so a blank declaration stands in until it runs. -#}
{% macro declaration(name) %}
    {% set found = tieout.declarations(name) if execute else [{'name': name, 'settings': {}, 'columns': []}] %}
    {{ return(found[0]) if found }}
    {{ exceptions.raise_compiler_error("No source table named " ~ name ~ " has config.meta.tieout. Declare that feed, or delete its models.") }}
{% endmacro %}

{#- A feed as the SQL needs it. `id` is the published table's unique key, and `batch` the stage that says what is being published. -#}
{% macro feed(name) %}
    {% set declared, column, lookups = tieout.declaration(name), {}, {} %}
    {% set settings = declared.settings %}
    {% set updated_at, is_history = tieout.listed(settings.get('updated_at')), settings.get('publish') == 'history' %}
    {% for entry in declared.columns %}
        {% do column.update({entry.name: {
            'name': entry.name, 'sql': '"' ~ entry.name ~ '"', 'type': entry.data_type | lower | replace(' ', ''),
            'fold': entry.settings.get('fold'), 'formats': tieout.listed(entry.settings.get('format')),
            'nullable': entry.settings.get('nullable', false),
            'tracked': entry.settings.get('track', true) and entry.name not in updated_at + [settings.get('sequence')],
        }}) %}
    {% endfor %}
    {% for history, names in settings.get('lookups', {}).items() %}{% do lookups.update({history: tieout.pick(column, names)}) %}{% endfor %}
    {% set key = tieout.pick(column, settings.get('key')) %}
    {{ return({
        'name': name, 'columns': column.values() | list, 'key': key, 'lookups': lookups, 'timezone': settings.get('timezone', 'UTC'),
        'is_history': is_history, 'is_snapshots': settings.get('delivers') == 'snapshots', 'retires': settings.get('on_absent') == 'retire' or 'replaces' in settings,
        'updated_at': tieout.pick(column, updated_at), 'sequence': column.get(settings.get('sequence')),
        'business_date': column.get(settings.get('business_date')), 'totals': tieout.pick(column, settings.get('totals')),
        'currency': column.get(settings.get('currency')) if settings.get('totals') and settings.get('currency') != 'none' else none,
        'key_names': key | map(attribute='sql') | list or ['_key'], 'logged_totals': [] if is_history else tieout.pick(column, settings.get('totals')),
        'key_type': key[0].type if key | length == 1 and not key[0].nullable else 'varchar',
        'id': name ~ '_key' if is_history else '_key', 'batch': 'publishing' if is_history else 'staged',
        'records': tieout.ops('records_' ~ name), 'contested': tieout.contested(name),
    }) }}
{% endmacro %}

{#- A setting that may be one name or a list of them, as a list. -#}
{% macro listed(value) %}{{ return([value] if value is string else value or []) }}{% endmacro %}

{% macro pick(column, names) %}
    {% set picked = [] %}
    {% for name in tieout.listed(names) %}{% do picked.append(column[name]) %}{% endfor %}
    {{ return(picked) }}
{% endmacro %}
