"""Pages for webhooks and deliveries."""
