"""Users' result files, read as they are. Where two readings are possible, it asks."""
