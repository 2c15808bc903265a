"""Where shards are built. Each executor yields every wanted job with its shard, or with its error."""
