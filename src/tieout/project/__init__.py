"""A dbt project on disk: where its parts are, and how a feed is added to it."""
