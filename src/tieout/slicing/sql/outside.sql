-- Keys that a re-delivery lacks, and that lay in no slice that it covers.
select count(distinct earlier._key) as key_count
from {{ earlier }} as earlier
anti join {{ own }} as own on earlier._key = own._key
{%- if is_by_day %}
anti join {{ spans }} as spans on earlier._slice between spans.first_day and spans.last_day
{%- else %}
anti join {{ own }} as held on earlier._slice = held._slice
{%- endif %}
