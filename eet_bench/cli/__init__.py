"""Commands, progress and prompts: the only place that prints. Heavy imports wait for a command."""
