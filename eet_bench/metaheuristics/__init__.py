"""Built-in optimisers. They work on whole arrays, so as not to swamp a cheap objective."""
