"""Which submissions share code, and all of them as a zip for other tools. Nothing here changes a mark."""
