"""All that is done with a results folder: open, status, merge, redo, pack and verify."""
