"""Pages and endpoints for LTI 1.3."""
