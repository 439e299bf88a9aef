{% snapshot snap_technicians %}
    {{ tieout.version_log('technicians') }}
{% endsnapshot %}
