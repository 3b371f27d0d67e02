"""The Experimental layer: add runs until each verdict settles, with alpha held."""
