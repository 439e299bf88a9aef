{#- A feed's currency, to group by. -#}
{% macro currency(feed, prefix='') %}{{ prefix ~ feed.currency.sql if feed.currency else 'cast(null as varchar)' }}{% endmacro %}
{#- The name of a total in one currency, as the maps of the logs have it. Both are SQL. -#}
{% macro measure(total, currency) %}{{ total }} || ' ' || coalesce({{ currency }}, '(no currency)'){% endmacro %}

{#- The `totals` of ops.publish_log in a feed with a currency. A row that changes currency is an update to both. -#}
{% macro figures_by_currency(feed, after, replaced, is_fresh) %}
    {% set postings %}
        {%- for figure, sign in [('opening', ''), ('removed', '-')] if figure == 'opening' or is_fresh %}
        select '{{ figure }}' as _figure, _currency{% for total in feed.totals %}, {{ sign }}{{ total.sql }} as {{ total.sql }}{% endfor %} from {{ tieout.scratch(feed, 'opening') }} union all
        {%- endfor %}
        {%- for own, other, alone, sign in [(after, replaced, 'inserted', ''), (replaced, after, 'removed', '-')] %}
        select case when other._id is null then '{{ alone }}' else 'updated' end, own._currency{% for total in feed.totals %}, {{ sign }}sum(own.{{ total.sql }}){% endfor %}
        from {{ own }} as own left join {{ other }} as other on own._id = other._id group by 1, 2 {{ 'union all' if loop.first }}
        {%- endfor %}
    {% endset %}
    {% set postings, figures = tieout.make_scratch(feed, 'postings', postings), ['opening', 'inserted', 'updated', 'removed', 'closing'] %}
    (select {{ tieout.dialect().figures_of }} from (
        {%- for total in feed.totals %}
        select {{ tieout.measure(tieout.literal(total.name), '_currency') }} as name
            {%- for figure in figures %}, cast(coalesce({{ '-' if figure == 'removed' }}sum({{ total.sql }}){{ " filter (where _figure = '%s')" % figure if not loop.last }}, 0) as decimal(38, 10)) as {{ figure }}{% endfor %}
        from {{ postings }} group by 1 {{ 'union all' if not loop.last }}
        {%- endfor %}
    ) as measures where {{ figures | join(' <> 0 or ') }} <> 0)
{% endmacro %}

{#- The measures whose planned closing figure is not the one that the table really has. -#}
{% macro unbalanced_by_currency(feed) %}
    {% set held %}(
        {%- for total in feed.totals %}
        select {{ tieout.measure(tieout.literal(total.name), feed.currency.sql) }} as name, sum({{ total.sql }}) as closing from {{ this }} group by 1 {{ 'union all' if not loop.last }}
        {%- endfor %}
    ){% endset %}
    {% set planned = '(select name, closing from (select totals from ' ~ tieout.planned(feed) ~ ') as planned cross join ' ~ tieout.dialect().closings ~ ' as measures (name, closing))' %}
    {{ tieout.test_control_total(held, none, planned, ['closing'], ['name'], count_rows=false) }}
{% endmacro %}
