-- What a load looks records up by. A key is indexed by its hash, since a B-tree takes no long text.
create index on {{ records }} (hash_array(array[_key]));
create index on {{ records }} (_load_id);
create index on {{ records }} (_load_id) where _outcome <> 'loaded' or _is_future;
create index on {{ records }} (_updated_at) where _updated_at is not null;
create index on {{ records }} (_sequence) where _sequence is not null;
