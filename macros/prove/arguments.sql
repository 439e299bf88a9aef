{#- Stop with the name of a generic test's missing argument, rather than with broken SQL. -#}
{% macro needs(test_name, arguments) %}
    {% for name, value in arguments.items() if execute and not value %}
        {{ exceptions.raise_compiler_error(
            "tieout." ~ test_name ~ " needs `" ~ name ~ "`. Add it under the test's `arguments`."
        ) }}
    {% endfor %}
    {{ return('') }}
{% endmacro %}
