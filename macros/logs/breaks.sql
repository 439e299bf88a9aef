{#- One entry of a feed's `reconcile`, as its model needs it. `other` repeats the declaration, as dbt needs it while parsing. -#}
{% macro reconciliation(name, entry, other) %}
    {% set declared, found = tieout.declaration(name).settings.get('reconcile', {}).get(entry, {}), {'match': [], 'totals': []} %}
    {{ exceptions.raise_compiler_error(model.original_file_path ~ ' no longer fits the declaration of ' ~ name ~ '. Delete it if you have edited it. Run: tieout init') if execute and declared.get('with') != other }}
    {% for part, pairs in found.items() %}
        {% for ours, theirs in declared.get(part, {}).items() %}
            {% set column, quoted = tieout.feed(name).columns | selectattr('name', 'equalto', ours) | first, '"' ~ theirs | replace('"', '""') ~ '"' %}
            {% set theirs = 'cast(' ~ quoted ~ ' as varchar)' if column.type == 'varchar' else quoted %}
            {% do pairs.append(dict(column, theirs=tieout.dialect()[column.fold].replace('%s', theirs) if column.fold else theirs)) %}
        {% endfor %}
    {% endfor %}
    {{ return(dict(found, tolerance=declared.get('tolerance', 0))) }}
{% endmacro %}

{#- An amount that is no number then fails the view's own node, and not the hook that logs the whole build. -#}
{% macro read_through() %}select count(*) from {{ this }}{% endmacro %}

{#- After a build of anything that a model of breaks rests on, though not of that view itself, count them again. ops._progress says which declaration the view follows. -#}
{% macro count_breaks(results) %}
    {% set ran = results | map(attribute='node.unique_id') | list %}
    {% for feed in tieout.declarations() %}{% for name, entry in (feed.settings.get('reconcile') or {}).items() %}
        {% for node in graph.nodes.values() if node.resource_type == 'model' and node.name == 'breaks_' ~ feed.name ~ '_' ~ name %}
            {% set above, own, fingerprint = [node.unique_id], " where stage = '" ~ node.name ~ "'", local_md5(tojson(entry, sort_keys=true)) %}
            {% for id in above %}{% do above.extend(graph.nodes[id].depends_on.get('nodes', []) | reject('in', above) | list if id in graph.nodes else []) %}{% endfor %}
            {% for result in results if result.node.unique_id == node.unique_id and result.status != 'skipped' %}
                {% do run_query('delete from ' ~ tieout.ops('_progress') ~ own) %}
                {% do run_query('insert into ' ~ tieout.ops('_progress') ~ " (feed, stage, rules) values ('" ~ [feed.name, node.name, fingerprint] | join("', '") ~ "')") if result.status == 'success' %}
            {% endfor %}
            {% set stands %}
                select count(*) from {{ tieout.ops('_progress') }} cross join {{ tieout.dialect().tables }} {{ own }} and rules = '{{ fingerprint }}'
                    and lower(table_schema) = {{ tieout.literal(node.schema | lower) }} and lower(table_name) = {{ tieout.literal(node.alias | lower) }}
            {% endset %}
            {% if above | select('in', ran) | list %}
                {% set findings = tieout.ops('_findings') %}
                {% set add = 'insert into ' ~ findings ~ " (feed, stage, is_blocking, kind, records, detail, next_command) select '" ~ feed.name ~ "', '" ~ node.name ~ "', false," %}
                {% set unknown %}delete from {{ findings }}{{ own }}; {{ add }} 'NOT_RECONCILED', null, '{{ node.name }} is not built under its declaration, or cannot be read.', 'tieout run'{% endset %}
                {% set counted %}
                    {{ add }} 'RECONCILIATION_BREAKS', count(*), 'fct_{{ feed.name }} does not tie with {{ name }}.', 'tieout breaks {{ feed.name }} {{ name }}' from {{ node.relation_name }} having count(*) > 0;
                    delete from {{ findings }}{{ own }} and kind = 'NOT_RECONCILED'
                {% endset %}
                {% do (run_query(unknown), run_query(counted) if tieout.value_of(stands)) %}
            {% endif %}
        {% endfor %}
    {% endfor %}{% endfor %}
{% endmacro %}
