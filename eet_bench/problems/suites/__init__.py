"""The problems that a prefix names: the standard suites, and formats of instance files."""
