{#- No docs are generated from words that have fallen behind their declaration, and a build mentions them. See src/tieout/project/words.py. -#}
{% macro insist_on_words() %}
    {% for declared in tieout.declarations() if declared.settings is mapping %}
        {% set pages, given = graph.nodes.values() | selectattr('name', 'in', ['fct_' ~ declared.name, 'dim_' ~ declared.name]), dict(declared.settings, columns=declared.columns) %}
        {% for hash, names in modules.re.findall('(?m)^\\[declared]: #(\\w+),(\\S+)', pages | join('\n', 'description')) %}
            {% set told, message = [], 'The dbt docs in _' ~ declared.name ~ '_words.md are behind the declaration. Run `tieout init`, which renews that file unless you have edited it.' %}
            {% for name in names.split(',') %}{% do told.append(given.get(name)) %}{% endfor %}
            {% do (exceptions.raise_compiler_error(message) if flags.WHICH == 'generate' else log(message, info=true)) if local_md5(tojson(told, sort_keys=true) | replace('\\n', '')) != hash %}
        {% endfor %}
    {% endfor %}
{%- endmacro %}
