"""The pages. All are rendered on the server and work without JavaScript."""
