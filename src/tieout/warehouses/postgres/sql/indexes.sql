-- What a load looks records up by. A hash index takes a key of any length.
create index on {{ records }} using hash (_key);
create index on {{ records }} (_load_id);
create index on {{ records }} (_load_id) where _outcome <> 'loaded' or _is_future;
create index on {{ records }} (_updated_at) where _updated_at is not null;
create index on {{ records }} (_sequence) where _sequence is not null;
